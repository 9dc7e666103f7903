# The story that every binding plays. make test plays it in C.

$(BUILD)/obj/tests/bindings/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/player: $(call objects,tests/bindings/player.c) $(BUILD)/libsaveslot.a
	@mkdir -p $(@D)
	$(LINK) $^ $(CLIENT_LIBS) -o $@

# What a binding's own test needs, and the command that runs it.
STORY_NEEDS := test-packages $(BUILD)/saveslotd $(BUILD)/tests/player
NODE_TEST := SAVESLOTD=$(BUILD)/saveslotd C_PLAYER=$(BUILD)/tests/player node --test

.PHONY: test-story
OTHER_TESTS += test-story
test-story: $(STORY_NEEDS)
	@ONLY= tests/support/run.sh $(BUILD)/tests/story env $(NODE_TEST) tests/bindings/c.test.js
