# The Godot add-on, and its sample.

.PHONY: dist-godot
dist: dist-godot
dist-godot: $(DIST_TARGETS)
	@client-c/bindings/godot/pack.sh $(BUILD)/dist $(BUILD)/dist/godot $(VERSION) $(DIST_PLATFORMS)
