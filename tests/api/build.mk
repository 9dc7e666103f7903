TEST_PROGRAMS += $(BUILD)/tests/api

$(BUILD)/tests/api: $(call objects,$(wildcard tests/api/*.c) common/delta.c) $(TEST_SUPPORT)
	$(LINK_TEST)
