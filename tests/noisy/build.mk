# make test runs this at a hundredth of the limits. ROUTES=a,b runs the rows that have either.
TEST_PROGRAMS += $(BUILD)/tests/noisy

$(BUILD)/tests/noisy: $(call objects,$(wildcard tests/noisy/*.c) tests/overload/gauges.c \
                                     tests/api/steps.c tests/api/deltas.c common/delta.c) $(TEST_SUPPORT)
	$(LINK_TEST)

.PHONY: test-noisy
test-faults: test-noisy

# Needs 10 GiB of disk.
test-noisy: $(BUILD)/tests/noisy $(BUILD)/saveslotd
	FULL_SIZE=1 CK_TIMEOUT_MULTIPLIER=30 $<
