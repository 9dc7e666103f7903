# The plain pass on conda-forge's newest PostgreSQL, or on one version: POSTGRESQL=16.
# It needs micromamba and root, and takes PROGRAM and ONLY as test-plain does.

.PHONY: test-postgresql
test-postgresql: test-packages
	@unshare --mount tests/postgresql/with.sh $(BUILD) '$(POSTGRESQL)' $(MAKE) --no-print-directory test-plain

# Restores between each pair of 15, 17 and 18, and upgrade-postgresql under kills. The same needs.
$(BUILD)/tests/versions: $(call objects,tests/postgresql/versions.c tests/api/steps.c) $(TEST_SUPPORT)
	$(LINK_TEST)

.PHONY: test-postgresql-versions
test-postgresql-versions: $(BUILD)/tests/versions $(BUILD)/saveslotd
	@scripts/packages.sh install versions
	@CK_TIMEOUT_MULTIPLIER=10 unshare --mount tests/postgresql/versions.sh $(BUILD) $< $(ONLY)
