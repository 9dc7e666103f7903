# The plain pass on conda-forge's newest PostgreSQL, or on one version: POSTGRESQL=16.
# It needs micromamba and root, and takes PROGRAM and ONLY as test-plain does.

.PHONY: test-postgresql
test-postgresql: test-packages
	@unshare --mount tests/postgresql/with.sh $(BUILD) '$(POSTGRESQL)' $(MAKE) --no-print-directory test-plain
