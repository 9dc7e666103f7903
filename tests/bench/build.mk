# The benchmark. See docs/performance.md, or make bench ARGS=--help.

BENCH_OBJECTS := $(call objects,$(wildcard tests/bench/*.c))

$(BENCH_OBJECTS): TEST_LIBRARIES := libpq
$(BENCH_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/bench: $(BENCH_OBJECTS) $(BUILD)/libsaveslot.a
	$(LINK) $^ $(CLIENT_LIBS) $(shell pkg-config --libs libpq gnutls) -o $@

.PHONY: bench
bench:
	@scripts/packages.sh install build run bench
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/bench $(BUILD)/saveslotd $(BUILD)/saveslot
	@$(BUILD)/bench --saveslotd $(BUILD)/saveslotd --saveslot $(BUILD)/saveslot \
	    --tools $(abspath build/s3-tools) $(ARGS)

# Benchmarks with a folder of their own.
include $(wildcard tests/bench/*/build.mk)
