# Outside make test: it keeps both cores busy for most of a minute. See docs/deployment.md.

$(BUILD)/tests/cluster: $(call objects,$(wildcard tests/cluster/*.c)) $(TEST_SUPPORT)
	$(LINK_TEST)

.PHONY: test-cluster
test-cluster:
	@scripts/packages.sh install cluster
	@CK_TIMEOUT_MULTIPLIER=3 $(MAKE) --no-print-directory test-plain PROGRAM=cluster
