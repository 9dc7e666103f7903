# What make test-dist runs under Wine. See docs/building.md.

WINDOWS_SOURCES := $(wildcard tests/windows/*.c)
NOT_FOR_THIS_PLATFORM += $(WINDOWS_SOURCES)

# MinGW's headers come first. The portable libraries' are then taken from this system.
.PHONY: lint-windows
lint-windows:
	@clang-tidy --quiet $(WINDOWS_SOURCES) -- $(LANGUAGE) -fno-caret-diagnostics \
	    --target=x86_64-w64-mingw32 --sysroot=/usr -Iclient-c/include -isystem tests/windows/shims \
	    -include posix.h -idirafter /usr/include -idirafter /usr/include/$(PROCESSOR)-linux-gnu
