# make test                        every program, plain and then under ASan and UBSan
# make test-plain, test-sanitized  one of the two
# ... PROGRAM=api ONLY="slots"     one program; only some of its suites or tests
#
# A folder under tests/ adds a Check program like this:
#   TEST_PROGRAMS += $(BUILD)/tests/NAME
#   $(BUILD)/tests/NAME: $(call objects,...) $(TEST_SUPPORT)
#   	$(LINK_TEST)

TEST_LIBRARIES := check libcurl jansson libpq libsodium libzstd
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
LINK_TEST = mkdir -p $(@D) && $(LINK) $^ $(shell pkg-config --libs $(TEST_LIBRARIES)) -o $@

$(BUILD)/obj/tests/%.o: INCLUDES += $(shell pkg-config --cflags $(TEST_LIBRARIES))

chosen_tests = $(if $(PROGRAM),$(BUILD)/tests/$(PROGRAM),$(TEST_PROGRAMS))

.PHONY: test test-plain test-sanitized

test: test-plain
	@$(MAKE) --no-print-directory test-sanitized

test-plain: test-packages
	@$(MAKE) $(PARALLEL) --silent all $(chosen_tests)
	@ONLY='$(ONLY)' tests/support/run.sh $(chosen_tests)

test-sanitized:
	@$(MAKE) --no-print-directory test-plain BUILD=$(BUILD)/asan SANITIZE=address,undefined \
	    CFLAGS='-O1 -g -fno-omit-frame-pointer'
