TEST_PROGRAMS += $(BUILD)/tests/runtime

$(BUILD)/tests/runtime: $(call objects,$(wildcard tests/runtime/*.c) tests/api/steps.c \
                                       tests/faults/postmaster.c) $(TEST_SUPPORT)
	$(LINK_TEST)
