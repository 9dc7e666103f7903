TEST_PROGRAMS += $(BUILD)/tests/client

$(BUILD)/obj/tests/client/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/client: $(call objects,$(wildcard tests/client/*.c)) $(TEST_SUPPORT) \
                       $(BUILD)/libsaveslot.a | $(BUILD)/saveslot
	$(LINK_TEST) $(CLIENT_LIBS)
