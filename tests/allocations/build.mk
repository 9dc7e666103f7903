# Fails the client's allocations one at a time. `make test` tries a few of each call's, and
# `make test-allocations` tries them in turn, under ASan.

ALLOCATION_TEST_OBJECTS := $(call objects,$(wildcard tests/allocations/*.c))
TEST_PROGRAMS += $(BUILD)/tests/allocations

$(ALLOCATION_TEST_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/allocations: $(ALLOCATION_TEST_OBJECTS) $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS)

.PHONY: test-faults test-allocations
test-faults: test-allocations
# The quick pass builds it. Then the scenarios run side by side.
ALLOCATION_SCENARIOS = $(shell sed -n 's/^TEST(\([a-z_]*\)).*/\1/p' tests/allocations/*.c)
test-allocations:
	@$(MAKE) --no-print-directory test-sanitized PROGRAM=allocations
	@printf '%s\n' $(or $(ONLY),$(ALLOCATION_SCENARIOS)) | \
	    ALLOCATION_TRIALS=0 CK_TIMEOUT_MULTIPLIER=100 xargs -P 4 -n 1 $(BUILD)/asan/tests/allocations
