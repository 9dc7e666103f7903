# The continuous backup, against MinIO. Outside make test: it takes minutes, and needs root and
# micromamba. It runs with no network but loopback, and takes ONLY as test-plain does.

MINIO := build/minio

$(BUILD)/obj/tests/disaster/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/disaster: $(call objects,$(wildcard tests/disaster/*.c)) $(TEST_SUPPORT) | $(BUILD)/libsaveslot.a
	$(LINK_TEST) $| $(CLIENT_LIBS)

$(MINIO)/bin/minio:
	micromamba create --quiet --yes --prefix $(abspath $(MINIO)) --override-channels --channel conda-forge minio-server

.PHONY: test-disaster
test-disaster: $(BUILD)/tests/disaster $(BUILD)/saveslotd $(MINIO)/bin/minio
	@scripts/packages.sh install run disaster
	@MINIO=$(abspath $(MINIO))/bin/minio CK_TIMEOUT_MULTIPLIER=10 \
	    unshare --net sh -c 'ip link set lo up && exec "$$@"' sh $< $(ONLY)
