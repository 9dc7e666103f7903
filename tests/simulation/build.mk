# The deterministic simulation. search.h lists the variables that control it.

SIMULATION_OBJECTS := $(call objects,$(wildcard tests/simulation/*.c))
TEST_PROGRAMS += $(BUILD)/tests/simulation
# What any other simulation can be built on.
SIMULATION_SEARCH := $(call objects,tests/simulation/search.c tests/simulation/world.c)

$(SIMULATION_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/simulation: $(SIMULATION_OBJECTS) $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS)

SIMULATION_SEEDS ?= 5000
SIMULATION_JOBS ?= $(shell nproc)
# The stores and the database are kept in memory, which takes about 200 MiB.
SIMULATION_TMPDIR ?= /dev/shm

.PHONY: simulate
simulate: test-packages $(BUILD)/tests/simulation $(BUILD)/saveslotd
	SIMULATION_SEEDS=$(SIMULATION_SEEDS) SIMULATION_JOBS=$(SIMULATION_JOBS) TMPDIR=$(SIMULATION_TMPDIR) \
	    CK_TIMEOUT_MULTIPLIER=20 $(BUILD)/tests/simulation devices_converge_and_lose_nothing
