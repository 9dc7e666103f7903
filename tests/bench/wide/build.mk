# make bench-wide [ARGS='all small large http library sync cli']: every endpoint, client call and command.
# `small` is a quick check that none is missing.

WIDE_BENCH_OBJECTS := $(call objects,$(wildcard tests/bench/wide/*.c))

$(WIDE_BENCH_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/bench-wide: $(WIDE_BENCH_OBJECTS) $(call objects,tests/client/steps.c) \
                           $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS)

.PHONY: bench-wide
bench-wide: test-system-packages
	@$(MAKE) $(PARALLEL) --silent all $(BUILD)/tests/bench-wide
	@$(BUILD)/tests/bench-wide $(ARGS)
