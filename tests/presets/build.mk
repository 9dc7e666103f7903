# The providers whose addresses are built in. The program runs in a network namespace that has only
# loopback, which needs root or user namespaces, so make test leaves it out.

$(BUILD)/tests/presets: $(call objects,$(wildcard tests/presets/*.c) common/delta.c \
                                       $(addprefix tests/api/,issuer.c steps.c deltas.c)) $(TEST_SUPPORT)
	$(LINK_TEST)

.PHONY: test-presets
test-presets: test-packages $(BUILD)/tests/presets $(BUILD)/saveslotd
	$(BUILD)/tests/presets
