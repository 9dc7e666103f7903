# The benchmark. See docs/performance.md, or make bench ARGS=--help.

BENCH_LIBRARIES := libsodium libpq
BENCH_OBJECTS := $(call objects,$(wildcard tests/bench/*.c))

$(BENCH_OBJECTS): INCLUDES = $(shell pkg-config --cflags $(BENCH_LIBRARIES))

$(BUILD)/bench: $(BENCH_OBJECTS)
	$(LINK) $^ $(shell pkg-config --libs $(BENCH_LIBRARIES)) -o $@

.PHONY: bench
bench: run-packages
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/bench $(BUILD)/saveslotd
	@$(BUILD)/bench --saveslotd $(BUILD)/saveslotd $(ARGS)
