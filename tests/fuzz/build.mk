# make fuzz                     every target for ten minutes under libFuzzer, then the API's requests
# make fuzz-urls FUZZ_SECONDS=5  one of tests/fuzz/targets
# make fuzz-api FUZZ_SEED=7      the requests alone
# The same targets and requests run briefly in make test. See docs/testing.md.

FUZZ_SECONDS ?= 600
FUZZ_REQUESTS ?= 200000
FUZZ_TARGETS := $(patsubst tests/fuzz/targets/%.c,fuzz-%,$(wildcard tests/fuzz/targets/*.c))
FUZZ_BUILD := $(BUILD)/fuzz

FUZZ_OBJECTS := $(call objects,$(wildcard tests/fuzz/targets/*.c) \
                               $(addprefix tests/fuzz/,fuzz.c mutate.c script.c served.c))
FUZZED = $(FUZZ_OBJECTS) $(TEST_SUPPORT) $(filter-out %/server/main.o,$(SERVER_OBJECTS)) \
         $(BUILD)/libsaveslot.a
LINK_FUZZED = $(LINK_TEST) $(shell pkg-config --libs $(SERVER_LIBRARIES)) $(CLIENT_LIBS) -lm

$(BUILD)/obj/tests/fuzz/%.o: INCLUDES += $(CLIENT_INCLUDES) \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(SERVER_LIBRARIES)))

TEST_PROGRAMS += $(if $(COVERAGE),,$(BUILD)/tests/fuzz)

$(BUILD)/tests/fuzz: $(call objects,$(addprefix tests/fuzz/,main.c requests.c slices.c)) $(FUZZED)
	$(LINK_FUZZED)

$(BUILD)/tests/campaign: $(call objects,tests/fuzz/campaign.c) $(FUZZED)
	$(LINK_FUZZED) -fsanitize=fuzzer

.PHONY: fuzz fuzz-api fuzz-build $(FUZZ_TARGETS)

fuzz: $(FUZZ_TARGETS) fuzz-api

# The server that a target starts is the one beside it, and only lends its database.
fuzz-build:
	@scripts/packages.sh install build run test fuzz
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/saveslotd
	@$(MAKE) $(PARALLEL) --silent BUILD=$(FUZZ_BUILD) CC=clang WERROR= \
	    SANITIZE=address,undefined,fuzzer-no-link CFLAGS='-O1 -g -fno-omit-frame-pointer' \
	    $(FUZZ_BUILD)/tests/campaign
	@ln -sf ../saveslotd $(FUZZ_BUILD)/saveslotd

$(FUZZ_TARGETS): fuzz-%: fuzz-build
	@tests/fuzz/campaign.sh $(FUZZ_BUILD) $* $(FUZZ_SECONDS)

fuzz-api:
	@FUZZ_REQUESTS=$(FUZZ_REQUESTS) CK_TIMEOUT_MULTIPLIER=100 $(MAKE) --no-print-directory \
	    test-sanitized PROGRAM=fuzz ONLY=requests
