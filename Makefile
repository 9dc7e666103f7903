# Each folder's build.mk holds its own rules; this file holds what they share.

VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local

CFLAGS ?= -O2 -g
WERROR ?= -Werror
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
            -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings $(WERROR)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DSAVESLOT_VERSION='"$(VERSION)"' -I.
# For example: make BUILD=build/asan SANITIZE=address,undefined
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -U_FORTIFY_SOURCE)

# These stand apart from CFLAGS and LDFLAGS, so that setting those loses none of them.
GUARD_BRANCHES_x86_64 := -fcf-protection
GUARD_BRANCHES_aarch64 := -mbranch-protection=standard
PROCESSOR := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
# glibc can check the sizes of buffers only in optimised code.
FORTIFY = $(if $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS)))),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
HARDENING = -fstack-protector-strong -fstack-clash-protection $(GUARD_BRANCHES_$(PROCESSOR)) \
            $(FORTIFY) -Werror=format-security
LINK_HARDENING = $(if $(filter %.so,$@),,-pie) -Wl,-z,relro,-z,now,-z,noexecstack

# A folder adds its own flags by setting INCLUDES on its objects.
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(HARDENING) $(SANITIZER) \
          -pthread -fPIC -fvisibility=hidden -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZER) -pthread $(LINK_HARDENING) $(LDFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# What must finish before anything compiles: tests install their packages, and a plain build
# says what it lacks.
GOALS := $(or $(MAKECMDGOALS),all)
SETUP := $(if $(filter test test-threads test-packages,$(GOALS)),test-packages, \
         $(if $(filter all install,$(GOALS)),check-packages))

.PHONY: all clean
.DELETE_ON_ERROR:
all:

$(BUILD)/obj/%.o: %.c Makefile | $(SETUP)
	@mkdir -p $(@D)
	$(if $(TIDY),$(TIDY) $< -- $(LANGUAGE) $(INCLUDES) -fno-caret-diagnostics)
	$(COMPILE) -c $< -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard */build.mk tests/*/build.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
