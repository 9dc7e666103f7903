# The syncing client. The files in local/ need no server, proxy or child process.

SYNC_TEST_OBJECTS := $(call objects,$(wildcard tests/sync/*.c tests/sync/local/*.c))
TEST_PROGRAMS += $(BUILD)/tests/sync

$(SYNC_TEST_OBJECTS): INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/sync: $(SYNC_TEST_OBJECTS) $(TEST_SUPPORT) $(BUILD)/libsaveslot.a
	$(LINK_TEST) $(CLIENT_LIBS)

# The server that the tests start is the one beside them, and it is not what is under test here.
.PHONY: test-threads
test-threads: $(BUILD)/saveslotd
	@mkdir -p $(BUILD)/tsan && ln -sf ../saveslotd $(BUILD)/tsan/saveslotd
	@TSAN_OPTIONS=halt_on_error=1 $(MAKE) $(TEST_PARALLEL) BUILD=$(BUILD)/tsan SANITIZE=thread \
	    CFLAGS='-O1 -g' PROGRAM= ONLY='threads races accounts conflicts' UNDER_TEST= \
	    $(BUILD)/tsan/tests/sync.run
