TEST_PROGRAMS += $(BUILD)/tests/runtime

$(BUILD)/tests/runtime: $(call objects,$(wildcard tests/runtime/*.c) tests/api/steps.c) \
                        $(TEST_SUPPORT)
	$(LINK_TEST)

# Outside the default run, since mounting a small disk needs root.
.PHONY: test-full-disk
test-full-disk: $(BUILD)/saveslotd
	unshare --mount tests/runtime/full_disk.sh $<
