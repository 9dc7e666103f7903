# Each folder's build.mk holds its own rules; this file holds what they share.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local

CFLAGS ?= -O2 -g -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
WERROR ?= -Werror
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
            -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings $(WERROR)
LANGUAGE := -std=c11 -D_GNU_SOURCE -DSAVESLOT_VERSION='"$(VERSION)"' -I.
# For example: make BUILD=build/asan SANITIZE=address,undefined
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -U_FORTIFY_SOURCE)

# A folder adds its own flags by setting INCLUDES on its objects.
COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZER) -pthread \
          -fPIC -fvisibility=hidden -fstack-protector-strong -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZER) -pthread -Wl,-z,relro,-z,now $(LDFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# What must finish before anything compiles: tests install their packages, and a plain build
# says what it lacks.
GOALS := $(or $(MAKECMDGOALS),all)
SETUP := $(if $(filter test test-packages,$(GOALS)),test-packages, \
         $(if $(filter all install,$(GOALS)),check-packages))

.PHONY: all clean
.DELETE_ON_ERROR:
all:

$(BUILD)/obj/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	$(if $(TIDY),$(TIDY) $< -- $(LANGUAGE) $(INCLUDES) -fno-caret-diagnostics)
	$(COMPILE) -c $< -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard */build.mk tests/*/build.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
