# Tests in Chromium, on Node.js's test runner: make test-plain PROGRAM=browser [ONLY=pattern].
# They aren't repeated under the sanitizers, where the API's tests cover the same C.

TEST_PROGRAMS += $(if $(SANITIZE),,$(BUILD)/tests/browser)

$(BUILD)/tests/browser: tests/browser/run.sh
	install -D $< $@

# The console's tests behind nginx with HTTPS, and its main paths in Firefox.
.PHONY: test-console-https test-console-firefox firefox-packages
firefox-packages:
	@scripts/packages.sh install firefox
test-console-firefox: firefox-packages
test-console-firefox: ONLY ?= every screen loads|keyboard alone|pinned and restored|either side can stay|64-bit|stored as typed|shown once|markup in any name|template is published|one file replaces
test-console-https test-console-firefox: test-console-%: test-packages $(BUILD)/saveslotd
	CONSOLE_SETUP=$* SAVESLOTD=$(BUILD)/saveslotd node --test --test-reporter=spec \
	    $(if $(ONLY),'--test-name-pattern=$(ONLY)') tests/browser/console.test.js

.PHONY: console-screenshot
console-screenshot: test-packages $(BUILD)/saveslotd
	SAVESLOTD=$(BUILD)/saveslotd node tests/browser/console/screenshot.js docs/console.png
