# These are outside make test: they take minutes, and need Docker or root. See docs/deployment.md.

SUITE ?= bookworm
FRESH_USERS ?= root player

.PHONY: test-docker test-fresh test-deb

test-docker:
	@tests/docker/compose-test.sh

test-fresh:
	@tests/docker/fresh-test.sh $(SUITE) '$(FRESH_USERS)' $(FRESH_GOAL)

test-deb: deb
	@tests/docker/deb-test.sh $(BUILD)/deb/saveslot_$(VERSION)_*.deb
