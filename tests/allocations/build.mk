# Fails the client's allocations one at a time. `make test` tries a few of each call's, and
# `make test-allocations` tries them all, under ASan.

ALLOCATION_TEST_OBJECTS := $(call objects,$(wildcard tests/allocations/*.c))
TEST_PROGRAMS += $(BUILD)/tests/allocations

$(ALLOCATION_TEST_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/allocations: $(ALLOCATION_TEST_OBJECTS) $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS)

.PHONY: test-faults test-allocations
test-faults: test-allocations
test-allocations:
	@ALLOCATION_TRIALS=0 CK_TIMEOUT_MULTIPLIER=100 \
	    $(MAKE) --no-print-directory test-sanitized PROGRAM=allocations
