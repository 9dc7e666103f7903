# The console's pages, and a rollback, with a million players. For fewer: ARGS='--players 100000'.
# ARGS=--pages-only leaves out the rollback, which takes most of the time.

.PHONY: bench-operators
bench-operators: test-packages
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/saveslotd
	@SAVESLOTD=$(BUILD)/saveslotd node tests/bench/operators/main.js $(ARGS)

# How long the schema's migration takes, from the last release. For fewer: PLAYERS=100000.
PLAYERS ?= 1000000
.PHONY: bench-migration
bench-migration:
	@scripts/packages.sh install build run
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/saveslotd $(RELEASE_BUILD)/saveslotd
	@tests/bench/operators/migration.sh $(RELEASE_BUILD)/saveslotd $(BUILD)/saveslotd \
	    $(dir $(RELEASE_BUILD))seeded $(PLAYERS)
