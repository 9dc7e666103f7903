# `saveslot sync` and `run` on the folders that real games and emulators have.

FOLDERS_SUPPORT := $(TEST_SUPPORT) $(call objects,tests/client/steps.c tests/client/between.c \
                   tests/games/pair.c) \
                   $(BUILD)/libsaveslot.a
TEST_PROGRAMS += $(BUILD)/tests/folders

$(BUILD)/obj/tests/folders/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/folders: $(call objects,$(wildcard tests/folders/*.c)) $(FOLDERS_SUPPORT) \
                        | $(BUILD)/saveslot
	$(LINK_TEST) $(CLIENT_LIBS)

$(BUILD)/tests/folders-long: $(call objects,$(wildcard tests/folders/long/*.c) tests/folders/main.c \
                             tests/folders/steps.c tests/released/tracer.c tests/released/fixtures.c \
                             tests/simulation/search.c tests/simulation/world.c) $(FOLDERS_SUPPORT) \
                             | $(BUILD)/saveslot
	$(LINK_TEST) $(CLIENT_LIBS)

.PHONY: test-folders simulate-folders bench-folders test-recipes
test-folders: $(BUILD)/tests/folders-long all
	KILL_STRIDE=1 CK_TIMEOUT_MULTIPLIER=4 $< waiting upgrade simulation

simulate-folders: $(BUILD)/tests/folders-long all
	SIMULATION_SEEDS=$(or $(SEEDS),500) TMPDIR=$(SIMULATION_TMPDIR) CK_TIMEOUT_MULTIPLIER=20 $< simulation

bench-folders: $(BUILD)/tests/folders-long all
	@scripts/packages.sh install versions
	CK_TIMEOUT_MULTIPLIER=4 $< speed

test-recipes: all
	@scripts/packages.sh install recipes
	unshare --net $(if $(filter 0,$(shell id -u)),,--map-current-user --keep-caps) \
	    tests/folders/recipes.sh $(abspath $(BUILD))
