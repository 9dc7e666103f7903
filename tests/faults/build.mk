# make test runs a seeded slice of these. make test-faults runs them in full, and those in slow/.

LEDGER_OBJECTS := $(call objects,$(addprefix tests/faults/,audit.c write_log.c ledger.c postmaster.c) \
                                 tests/api/steps.c tests/api/deltas.c common/delta.c)
TEST_PROGRAMS += $(BUILD)/tests/faults

$(BUILD)/tests/faults: $(call objects,$(wildcard tests/faults/*.c)) $(LEDGER_OBJECTS) $(TEST_SUPPORT)
	$(LINK_TEST)

$(BUILD)/tests/slow-faults: $(call objects,$(wildcard tests/faults/slow/*.c) tests/faults/main.c \
                                           tests/faults/outages.c) $(LEDGER_OBJECTS) $(TEST_SUPPORT)
	$(LINK_TEST)

$(BUILD)/tests/cluster $(BUILD)/tests/disaster: $(LEDGER_OBJECTS)

CAMPAIGN = CK_TIMEOUT_MULTIPLIER=100 $(MAKE) --no-print-directory

.PHONY: test-faults test-crashes test-client-kills test-round-trips test-bad-day
test-faults: test-crashes test-client-kills test-round-trips test-bad-day

# In ten runs, since a test frees nothing until it ends.
test-crashes:
	@for seed in $$(seq 10); do \
	    CRASH_SEED=$$seed CRASH_ROUNDS=100 $(CAMPAIGN) test-plain PROGRAM=faults ONLY=crashes || exit; \
	done

test-client-kills:
	@SAVE_KILLS=1000 $(CAMPAIGN) test-plain PROGRAM=sync ONLY=kills

test-round-trips:
	@EVERY_ROUND_TRIP=1 $(CAMPAIGN) test-sanitized PROGRAM=faults ONLY=round_trips

# Its small disks need root, or user namespaces.
test-bad-day:
	@$(CAMPAIGN) test-plain PROGRAM=faults ONLY=unavailable
	@$(CAMPAIGN) test-plain PROGRAM=slow-faults
