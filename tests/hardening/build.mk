# The hardening flags reach the programs and the library that are installed.

.PHONY: test-hardening
OTHER_TESTS += test-hardening
test-hardening: $(BUILD)/saveslotd $(BUILD)/saveslot $(BUILD)/libsaveslot.so
	@ONLY= tests/support/run.sh $(BUILD)/tests/hardening tests/hardening/check.sh $^
