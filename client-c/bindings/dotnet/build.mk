# The NuGet package and the Unity package.

.PHONY: dist-dotnet
dist: dist-dotnet
dist-dotnet: $(DIST_TARGETS)
	@client-c/bindings/dotnet/pack.sh $(BUILD)/dist $(BUILD)/dist/dotnet $(VERSION) $(DIST_PLATFORMS)
