# make test                        every program under ASan and UBSan, and the browser's plain
# make test-plain, test-sanitized  every program in one of the two ways
# ... PROGRAM=api ONLY="slots"     one program; only some of its suites or tests
#
# A folder under tests/ adds a Check program like this:
#   TEST_PROGRAMS += $(BUILD)/tests/NAME
#   $(BUILD)/tests/NAME: $(call objects,...) $(TEST_SUPPORT)
#   	$(LINK_TEST)
# and any other target that `make test` should run with OTHER_TESTS += test-NAME.

TEST_LIBRARIES := check libcurl jansson libpq libsodium libzstd
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
LINK_TEST = mkdir -p $(@D) && $(LINK) $^ $(shell pkg-config --libs $(TEST_LIBRARIES)) -o $@

$(BUILD)/obj/tests/%.o: INCLUDES += $(shell pkg-config --cflags $(TEST_LIBRARIES))

# Each run is a job of make's, so tests start while others still compile. They spend part of their
# time waiting, so it takes twice as many jobs as cores to keep the cores busy.
TEST_PARALLEL = --no-print-directory --silent --keep-going \
                $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell echo $$((2 * $$(nproc)))))
chosen_runs = $(addsuffix .run,$(if $(PROGRAM),$(BUILD)/tests/$(PROGRAM),$(TEST_PROGRAMS)))
plain_runs = $(if $(PROGRAM),$(chosen_runs),$(BUILD)/tests/browser.run)
UNDER_TEST := all

.PHONY: test test-plain test-sanitized

test: test-packages
	@$(MAKE) $(TEST_PARALLEL) test-sanitized $(plain_runs) $(OTHER_TESTS)

test-plain: test-packages
	@$(MAKE) $(TEST_PARALLEL) $(chosen_runs)

test-sanitized:
	@$(MAKE) --no-print-directory test-plain BUILD=$(BUILD)/asan SANITIZE=address,undefined \
	    CFLAGS='-O1 -g -fno-omit-frame-pointer'

# A program that was chosen by name shows its output as it goes.
$(BUILD)/tests/%.run: $(BUILD)/tests/% $(UNDER_TEST)
	$(if $(PROGRAM),,tests/support/run.sh $<) $< $(foreach name,$(ONLY),'$(name)')
