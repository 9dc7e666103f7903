# The continuous backup and cold content, against MinIO and Garage. Outside make test: they need root
# and micromamba. They run with no network but loopback.
#
# make test-disaster   everything, in minutes. ONLY chooses suites or tests
# make test-buckets    a quick slice: cold content on both servers

S3_SERVERS ?= $(abspath build/s3-servers)/bin
ON_LOOPBACK = S3_SERVERS=$(S3_SERVERS) unshare --net sh -c 'ip link set lo up && exec "$$@"' sh
MOVER_TESTS := killed_movers_lose_nothing_on_minio killed_movers_lose_nothing_on_garage

$(BUILD)/obj/tests/disaster/%.o: INCLUDES += $(CLIENT_INCLUDES)

$(BUILD)/tests/disaster: $(call objects,$(wildcard tests/disaster/*.c)) $(TEST_SUPPORT) | $(BUILD)/libsaveslot.a
	$(LINK_TEST) $| $(CLIENT_LIBS)

$(S3_SERVERS)/garage:
	micromamba create --quiet --yes --prefix $(dir $(@D)) --override-channels --channel conda-forge minio-server garage

.PHONY: disaster-tools test-disaster test-buckets
disaster-tools: $(S3_SERVERS)/garage
	@scripts/packages.sh install build run test disaster

# The suites mostly wait, so they run side by side.
test-disaster: disaster-tools
	@$(MAKE) $(PARALLEL) --silent $(BUILD)/tests/disaster $(BUILD)/saveslotd
	@printf '%s\n' $(or $(ONLY),losses mistakes outages $(MOVER_TESTS)) | \
	    CK_TIMEOUT_MULTIPLIER=10 xargs -P 5 -n 1 env $(ON_LOOPBACK) $(BUILD)/tests/disaster

test-buckets:
	@MOVER_KILLS=20 $(MAKE) --no-print-directory test-disaster ONLY='$(MOVER_TESTS)'
