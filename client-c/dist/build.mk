# make dist, or make dist-PLATFORM: self-contained libraries in build/dist. See docs/building.md.

DIST_PLATFORMS := linux-x86_64 linux-arm64 windows-x86_64 macos-arm64
DIST_TARGETS := $(addprefix dist-,$(DIST_PLATFORMS))
# The compiler, the sources and the built dependencies are kept here, and outlive `make clean`.
export DIST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/saveslot

.PHONY: dist dist-packages $(DIST_TARGETS)
dist: $(DIST_TARGETS)

dist-packages:
	@scripts/packages.sh install dist
	@mkdir -p '$(DIST_CACHE)'

# One at a time, since they share the cache and each uses every core.
$(DIST_TARGETS): dist-%: dist-packages
	@flock '$(DIST_CACHE)/lock' client-c/dist/build.sh $* $(BUILD)
