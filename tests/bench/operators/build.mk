# The console's pages, and a rollback, with a million players. For fewer: ARGS='--players 100000'.

.PHONY: bench-operators
bench-operators: test-packages
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/saveslotd
	@SAVESLOTD=$(BUILD)/saveslotd node tests/bench/operators/main.js $(ARGS)
