# The Godot add-on. Godot 4 comes from Debian's unstable suite, which moves, so .ci/run leaves it out.

WITH_GODOT = GODOT_FOLDER='$(DIST_CACHE)/godot' PACKAGES=$(BUILD)/tests/godot-packages \
             PICTURES='$(abspath $(BUILD))/tests/godot-pictures'

.PHONY: test-godot bench-godot godot-test-packages

godot-test-packages: dist-linux-x86_64
	@scripts/packages.sh install godot
	@tests/godot/install.sh '$(DIST_CACHE)/godot'
	@client-c/bindings/godot/pack.sh $(BUILD)/dist $(BUILD)/tests/godot-packages $(VERSION) linux-x86_64

test-godot: $(STORY_NEEDS) godot-test-packages
	@$(WITH_GODOT) $(NODE_TEST) tests/godot/godot.test.js

bench-godot: $(STORY_NEEDS) godot-test-packages
	@$(WITH_GODOT) SAVESLOTD=$(BUILD)/saveslotd node tests/godot/bench.js
