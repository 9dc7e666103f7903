# What cold content saves and costs, with MinIO as the bucket. It needs root and micromamba, and room
# for one and a quarter times GIB in /var/tmp.
#
# make bench-cold GIB=1 SAVES=DIR ROUND_SECONDS=4
# GIB=0 leaves out the room and the loads, and ROUND_SECONDS=0 the cost to saves.

COLD_BENCH_OBJECTS := $(call objects,$(wildcard tests/bench/cold/*.c) \
    $(addprefix tests/bench/,bench.c body.c corpus.c corpus_generate.c device.c driver.c http.c \
                             operations.c operations_saveslot.c) \
    tests/disaster/buckets.c tests/disaster/site.c tests/faults/postmaster.c tests/api/steps.c \
    tests/api/deltas.c)

$(BUILD)/tests/bench-cold: $(COLD_BENCH_OBJECTS) $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS) $(shell pkg-config --libs gnutls)

.PHONY: bench-cold
bench-cold: disaster-tools
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/saveslotd $(BUILD)/tests/bench-cold
	@TMPDIR=/var/tmp $(ON_LOOPBACK) $(BUILD)/tests/bench-cold $(SAVES)
