# The LÖVE example, and its linter.

.PHONY: test-love
test-love: test-packages $(BUILD)/saveslotd $(BUILD)/libsaveslot.so
	@scripts/packages.sh install love
	@luacheck --quiet --std luajit+love -- client-c/examples/love tests/love
	@SAVESLOTD=$(BUILD)/saveslotd LD_LIBRARY_PATH=$(abspath $(BUILD)) node --test tests/love/love.test.js
