# Outside make test: it downloads the dependencies' Windows builds. See docs/building.md.

NOT_FOR_THIS_PLATFORM += $(wildcard tests/windows/*.c)

.PHONY: test-windows
test-windows:
	@scripts/packages.sh install build run windows
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/saveslotd $(BUILD)/examples/hello
	@WARNINGS='$(WARNINGS)' tests/windows/windows-test.sh $(BUILD) $(ONLY)
