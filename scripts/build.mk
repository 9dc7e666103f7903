# Set-up, running, installing and linting.

.PHONY: check-packages run-packages test-packages lint-packages test-system-packages
.PHONY: run install format lint lint-format lint-c lint-shell lint-js tidy

# As many jobs as cores, unless the caller chose a number.
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

check-packages:
	@scripts/packages.sh check build

run-packages:
	@scripts/packages.sh install build run
	@scripts/keep-postgresql.sh

test-system-packages:
	@scripts/packages.sh install build run test

test-packages: test-system-packages $(if $(wildcard tests/package-lock.json),tests/node_modules/.package-lock.json)

lint-packages: test-packages
	@scripts/packages.sh install lint

tests/node_modules/.package-lock.json: tests/package-lock.json | test-system-packages
	npm ci --prefix tests --no-audit --no-fund
	@touch $@

NODE_TOOLS := tests/node_modules/.bin
REDOCLY := REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true $(NODE_TOOLS)/redocly

# A newer compiler's new warning must not stop someone who only wants a server. And an upgrade of
# the system may have taken away a library that the last build linked to.
run: run-packages
	@echo "Building saveslot"
	@! ldd $(BUILD)/saveslotd $(BUILD)/saveslot 2>&1 | grep -q '=> not found' || rm -rf $(BUILD)/obj
	@$(MAKE) $(PARALLEL) --silent WERROR= all
	@exec $(BUILD)/saveslotd $(ARGS)

install: install-server install-client

sources = $(shell find * .ci \( -path build -o -name node_modules \) -prune -o -type f \( $(1) \) -print)
C_FILES = $(call sources,-name '*.[ch]' -o -name '*.cpp')

format: lint-packages
	clang-format -i $(C_FILES)

lint: lint-packages
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-format lint-shell lint-js lint-c lint-windows

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck --external-sources $(call sources,-name '*.sh' -o -path .ci/run)

lint-js:
	@$(NODE_TOOLS)/eslint --config tests/eslint.config.js .
	@$(NODE_TOOLS)/tsc --project server/console
	@$(NODE_TOOLS)/tsc --project client-c/bindings/web
	@$(REDOCLY) lint --config tests/redocly.yaml openapi.yaml

# clang-tidy rides on the compile rule, which knows each file's flags and headers. So only what
# changed is checked again. For a few files: make lint-c TIDY_FILES='server/main.c'
TIDY_FILES = $(filter-out $(NOT_FOR_THIS_PLATFORM),$(filter %.c,$(C_FILES)))
lint-c:
	@$(MAKE) --silent BUILD=$(BUILD)/lint CFLAGS=-O0 TIDY='clang-tidy --quiet' \
	    TIDY_FILES='$(TIDY_FILES)' tidy

ifdef TIDY
tidy: $(call objects,$(TIDY_FILES))
endif
