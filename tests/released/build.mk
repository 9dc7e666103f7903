# What each release stored must open whole today. The fixtures are in a folder named for the release.

RELEASE := 0.1.0
RELEASE_COMMIT := 8c719af
RELEASE_BUILD := build/released/$(RELEASE)/build

TEST_PROGRAMS += $(BUILD)/tests/released
$(BUILD)/obj/tests/released/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/released: $(call objects,$(filter-out %/game.c,$(wildcard tests/released/*.c))) \
                         $(TEST_SUPPORT) | $(BUILD)/tests/released-game $(BUILD)/saveslot
	$(LINK_TEST) $(CLIENT_LIBS)

$(BUILD)/tests/released-game: $(call objects,tests/released/game.c) $(BUILD)/libsaveslot.a
	@mkdir -p $(@D)
	$(LINK) $^ $(CLIENT_LIBS) -o $@

# The release's own programs, from the repository's history.
$(dir $(RELEASE_BUILD))Makefile:
	@git cat-file -e $(RELEASE_COMMIT) || { echo 'This needs a clone with its history.' >&2; exit 1; }
	mkdir -p $(@D) && git archive $(RELEASE_COMMIT) | tar -x -C $(@D)

$(addprefix $(RELEASE_BUILD)/,saveslot saveslotd): $(dir $(RELEASE_BUILD))Makefile
	$(MAKE) -C $(<D) BUILD=build SANITIZE= WERROR= build/$(@F)

$(RELEASE_BUILD)/game: tests/released/game.c $(RELEASE_BUILD)/saveslot
	$(CC) -I$(@D)/../client-c/include $< $(@D)/libsaveslot.a $(CLIENT_LIBS) -pthread -o $@

# The same tests with the release's library and tool in place of today's; then with a migration
# killed at every point, not at a sample; and then an upgrade of the release's running server.
.PHONY: test-released released-fixtures
test-released: $(RELEASE_BUILD)/game $(RELEASE_BUILD)/saveslotd $(BUILD)/tests/released all
	CLIENTS=$(abspath $(RELEASE_BUILD)) $(BUILD)/tests/released stores tool
	KILL_STRIDE=1 CK_TIMEOUT_MULTIPLIER=10 $(BUILD)/tests/released kills
	tests/released/upgrade.sh $(RELEASE_BUILD) $(BUILD)

released-fixtures: $(RELEASE_BUILD)/game $(RELEASE_BUILD)/saveslotd
	tests/released/freeze.sh $(RELEASE_BUILD) tests/released/$(RELEASE)
