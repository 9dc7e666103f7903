#!/bin/sh
# Usage: deb-test.sh PACKAGE
# Lints the package, then uses it in a clean Debian container that has booted systemd.
set -eu
cd "$(dirname "$0")/../.."
scripts/packages.sh install lintian
. tests/docker/podman.sh

lintian --allow-root --fail-on error,warning "$1"

work=$(mktemp -d)
machine=saveslot-test-$$
trap 'podman rm --force --ignore "$machine" >/dev/null; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$work"
dpkg-deb --extract "$1" "$work/contents"
tests/hardening/check.sh "$work"/contents/usr/bin/*
cp "$1" "$work/saveslot.deb"
cp tests/docker/check.sh tests/docker/deb-machine.sh tests/docker/runbook.sh docs/operations.md "$work"

# The dependencies are downloaded on this machine's network. The test itself has none but loopback.
image=$(stand_in systemd)
podman run --rm --network host --volume "$work:/given" "$image" sh -c '
    apt-get -qq update && apt-get -qq install --download-only --no-install-recommends /given/saveslot.deb &&
    cp -r /var/cache/apt/archives /var/lib/apt/lists /given'
# Without SYS_ADMIN, systemd would leave out the unit's sandbox.
podman run --detach --name "$machine" --network none --systemd always --cap-add SYS_ADMIN \
    --shm-size 256m --volume "$work:/given:ro" --volume "$work/archives:/var/cache/apt/archives" \
    --volume "$work/lists:/var/lib/apt/lists" "$image" >/dev/null
podman exec "$machine" /given/deb-machine.sh
podman exec "$machine" /given/runbook.sh
