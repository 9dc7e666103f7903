# The syncing client. The files in local/ need no server, proxy or child process.

SYNC_TEST_OBJECTS := $(call objects,$(wildcard tests/sync/*.c tests/sync/local/*.c))
TEST_PROGRAMS += $(BUILD)/tests/sync

$(SYNC_TEST_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

# Wrapping time() lets a test set the clock of a device.
$(BUILD)/tests/sync: $(SYNC_TEST_OBJECTS) $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS) -Wl,--wrap=time

# The server that the tests start is the one beside them, and it is not what is under test here.
.PHONY: test-threads
test: test-threads
test-threads: test-packages
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/saveslotd
	@$(MAKE) $(PARALLEL) --silent BUILD=$(BUILD)/tsan SANITIZE=thread CFLAGS='-O1 -g' \
	    $(BUILD)/tsan/tests/sync
	@ln -sf ../saveslotd $(BUILD)/tsan/saveslotd
	@echo "== $(BUILD)/tsan/tests/sync"
	@TSAN_OPTIONS=halt_on_error=1 $(BUILD)/tsan/tests/sync $(SYNC_THREAD_SUITES)

SYNC_THREAD_SUITES := threads simulation accounts conflicts
