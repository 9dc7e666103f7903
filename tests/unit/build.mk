TEST_PROGRAMS += $(BUILD)/tests/unit

$(BUILD)/tests/unit: $(call objects,$(wildcard tests/unit/*.c common/*.c)) $(TEST_SUPPORT)
	$(LINK_TEST)
