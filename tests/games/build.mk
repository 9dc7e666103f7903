# What a game's developer meets: the fields helper, `sync` and `run`, the examples and the docs.

GAMES_TEST_OBJECTS := $(call objects,$(wildcard tests/games/*.c))
TEST_PROGRAMS += $(BUILD)/tests/games

$(BUILD)/obj/tests/games/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/games: $(GAMES_TEST_OBJECTS) $(TEST_SUPPORT) \
                      $(call objects,tests/client/steps.c tests/client/between.c) \
                      $(BUILD)/libsaveslot.a | $(BUILD)/saveslot
	$(LINK_TEST) $(CLIENT_LIBS)

# make examples: build/examples/hello and build/examples/burrow
EXAMPLES := $(BUILD)/examples/hello $(BUILD)/examples/burrow

.PHONY: examples
examples: $(EXAMPLES)
$(BUILD)/tests/games: | $(EXAMPLES)

$(EXAMPLES): $(BUILD)/libsaveslot.a
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(BUILD)/libsaveslot.a $(CLIENT_LIBS) -o $@
$(BUILD)/examples/hello: $(call objects,client-c/examples/hello.c)
$(BUILD)/examples/burrow: $(call objects,$(wildcard client-c/examples/burrow/*.c))

.PHONY: test-cmake
test-cmake: test-packages
	@tests/support/run.sh $(BUILD)/tests/cmake tests/games/cmake-test.sh

$(call objects,tests/games/recipes.c): INCLUDES += -I$(BUILD)/snippets
$(call objects,tests/games/recipes.c): $(patsubst %,$(BUILD)/snippets/docs/%.inc,fields recipes)

# Each line keeps its number, and all but the C is blank.
$(BUILD)/snippets/%.inc: %.md
	@mkdir -p $(@D)
	sed -e '/^```c$$/,/^```$$/!s/.*//' -e 's/^```.*//' $< > $@
