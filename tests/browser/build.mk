# Tests in Chromium, on Node.js's test runner: make test-plain PROGRAM=browser [ONLY=pattern].
# They aren't repeated under the sanitizers, where the API's tests cover the same C.

TEST_PROGRAMS += $(if $(SANITIZE),,$(BUILD)/tests/browser)

$(BUILD)/tests/browser: tests/browser/run.sh
	install -D $< $@

.PHONY: console-screenshot
console-screenshot: test-packages $(BUILD)/saveslotd
	SAVESLOTD=$(BUILD)/saveslotd node tests/browser/console/screenshot.js docs/console.png
