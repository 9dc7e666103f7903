# These are outside make test: they take minutes, and need Docker or root. See docs/deployment.md.

SUITE ?= bookworm
FRESH_USERS ?= root player

.PHONY: test-docker test-fresh test-deb test-upgrade test-upgrade-checkout test-upgrade-package

test-docker:
	@SUITE=$(SUITE) tests/docker/compose-test.sh

test-fresh:
	@tests/docker/fresh-test.sh $(SUITE) '$(FRESH_USERS)' $(FRESH_GOAL)

test-deb: deb
	@tests/docker/deb-test.sh $(BUILD)/deb/saveslot_$(VERSION)_*.deb

test-upgrade: test-upgrade-checkout test-upgrade-package

test-upgrade-checkout:
	@tests/docker/upgrade-test.sh checkout

test-upgrade-package: deb
	@tests/docker/upgrade-test.sh package $(BUILD)/deb/saveslot_$(VERSION)_*.deb
