# How soon a save can be loaded after launch, on a slow link. It stores 1 GiB.

LAUNCH_BENCH_OBJECTS := $(call objects,tests/bench/launch/main.c)

$(LAUNCH_BENCH_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/bench-launch: $(LAUNCH_BENCH_OBJECTS) $(call objects,tests/bench/wide/link.c) \
                             $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS)

.PHONY: bench-launch
bench-launch: test-system-packages
	@$(MAKE) $(PARALLEL) --silent all $(BUILD)/tests/bench-launch
	@$(BUILD)/tests/bench-launch
