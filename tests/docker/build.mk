# Outside make test, since it builds images and needs Docker, or root for podman.

.PHONY: test-docker
test-docker:
	@tests/docker/compose-test.sh
