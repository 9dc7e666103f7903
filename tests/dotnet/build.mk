# The C# packages, built with this machine's library alone and installed into a new project.

DOTNET_PACKAGES := $(BUILD)/tests/dotnet-packages
WITH_DOTNET = . client-c/bindings/dotnet/toolchain.sh && export PACKAGES=$(DOTNET_PACKAGES) &&

.PHONY: test-dotnet bench-dotnet dotnet-test-packages

dotnet-test-packages: dist-linux-x86_64
	@scripts/packages.sh install mono
	@rm -rf $(DOTNET_PACKAGES)
	@client-c/bindings/dotnet/pack.sh $(BUILD)/dist $(DOTNET_PACKAGES) $(VERSION) linux-x86_64

test-dotnet: $(STORY_NEEDS) dotnet-test-packages
	@$(WITH_DOTNET) dotnet format whitespace --folder --verify-no-changes --include client-c/bindings/dotnet/ tests/dotnet/
	@$(WITH_DOTNET) $(NODE_TEST) tests/dotnet/dotnet.test.js

bench-dotnet: $(STORY_NEEDS) dotnet-test-packages
	@$(WITH_DOTNET) SAVESLOTD=$(BUILD)/saveslotd node tests/dotnet/bench.js
