# make test runs these small. The full sizes are for docs/reliability.md.
TEST_PROGRAMS += $(BUILD)/tests/overload

OVERLOAD_OBJECTS := $(call objects,$(wildcard tests/overload/*.c) tests/api/steps.c \
                                   tests/api/deltas.c common/delta.c) $(TEST_SUPPORT)

$(BUILD)/tests/overload: $(filter-out %/overload/alone.o,$(OVERLOAD_OBJECTS))
	$(LINK_TEST)

$(BUILD)/tests/overload-full: $(OVERLOAD_OBJECTS)
	$(LINK_TEST)

.PHONY: test-faults test-overload test-soak
test-faults: test-overload test-soak

# Needs root, for the memory cap, and 30 GiB of disk.
test-overload: $(BUILD)/tests/overload-full $(BUILD)/saveslotd
	FULL_SIZE=1 CK_TIMEOUT_MULTIPLIER=20 tests/overload/capped.sh $< $(or $(ONLY),alone floods)

test-soak: $(BUILD)/tests/overload-full $(BUILD)/saveslotd
	FULL_SIZE=1 CK_TIMEOUT_MULTIPLIER=30 $< soak
