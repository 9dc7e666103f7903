# make test-dist, or test-dist-PLATFORM: checks what make dist wrote. ONLY chooses suites or tests.
# It is outside make test, since it downloads compilers and sources. See docs/building.md.

DIST_TESTS := $(addprefix test-dist-,$(DIST_PLATFORMS))

.PHONY: test-dist $(DIST_TESTS)
test-dist: $(DIST_TESTS)

$(DIST_TESTS): test-dist-%: dist-%
	@tests/dist/check.sh $* $(BUILD)
	@$(if $(filter linux-%,$*),$(MAKE) $(PARALLEL) --silent test-packages all)
	@$(if $(filter linux-%,$*),+tests/dist/linux-test.sh $* $(BUILD) $(ONLY))
	@$(if $(filter windows-%,$*),$(MAKE) $(PARALLEL) --silent test-packages $(BUILD)/saveslotd examples)
	@$(if $(filter windows-%,$*),tests/windows/windows-test.sh $(BUILD) $(ONLY))

# The client's tests on the shared library DIST_LIBRARY. The archive after it only supplies the
# inner functions that some tests call.
$(BUILD)/obj/tests/dist/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/client.dist: $(call objects,$(wildcard tests/client/*.c tests/dist/*.c))
$(BUILD)/tests/sync.dist: $(call objects,$(wildcard tests/sync/*.c tests/sync/local/*.c))
$(BUILD)/tests/%.dist: $(TEST_SUPPORT) $(BUILD)/libsaveslot.a $(DIST_LIBRARY)
	mkdir -p $(@D) && $(LINK) $(filter %.o,$^) $(DIST_LIBRARY) $(BUILD)/libsaveslot.a $(CLIENT_LIBS) \
	    $(shell pkg-config --libs $(TEST_LIBRARIES)) -lm -Wl,-rpath,$(dir $(DIST_LIBRARY)) -o $@
