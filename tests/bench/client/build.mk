# What the syncing client costs a game. A plain `make bench` runs it too.
# PART=frames, slots, files or memory runs only those rows.

CLIENT_BENCH_OBJECTS := $(call objects,$(wildcard tests/bench/client/*.c))

$(CLIENT_BENCH_OBJECTS): TEST_LIBRARIES := libpq
$(CLIENT_BENCH_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/bench-client: $(CLIENT_BENCH_OBJECTS) \
                       $(call objects,tests/bench/bench.c tests/bench/server.c) $(BUILD)/libsaveslot.a
	$(LINK) $^ $(CLIENT_LIBS) $(shell pkg-config --libs libpq) -o $@

.PHONY: bench-client
bench: $(if $(ARGS),,bench-client)
bench-client:
	@scripts/packages.sh install build run
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/bench-client $(BUILD)/saveslotd
	@$(BUILD)/bench-client $(BUILD)/saveslotd $(PART)
