#!/bin/sh
# Usage: upgrade-test.sh checkout | upgrade-test.sh package PACKAGE
# Upgrades a Debian 12 container that holds saves to Debian 13, with upgrade-machine.sh.
set -eu
cd "$(dirname "$0")/../.."
. tests/docker/podman.sh

work=$(mktemp -d)
machine=saveslot-upgrade-$$
trap 'podman rm --force --ignore "$machine" >/dev/null; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$work"
cp tests/docker/check.sh tests/docker/upgrade-machine.sh docs/operations.md /etc/hosts /etc/resolv.conf "$work"

step() {
    podman exec "$machine" /given/upgrade-machine.sh "$@"
}

# A step in the container's files, but on this machine's network.
online_step() {
    nsenter --target "$(podman inspect --format '{{.State.Pid}}' "$machine")" --mount --pid \
        env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root /given/upgrade-machine.sh "$@"
}

if [ "$1" = checkout ]; then
    git ls-files --cached --others --exclude-standard | tar -cf "$work/checkout.tar" --ignore-failed-read -T -
    podman run --detach --name "$machine" --network host --shm-size 256m --stop-signal KILL \
        --volume "$work:/given:ro" "$(debian_stand_in bookworm)" sh -c 'sleep infinity & wait' >/dev/null
    step from_a_checkout
else
    cp "$2" "$work/saveslot.deb"
    # Its services listen on fixed ports, so it has a network of its own.
    podman run --detach --name "$machine" --network none --systemd always --cap-add SYS_ADMIN \
        --shm-size 256m --volume "$work:/given:ro" "$(stand_in systemd)" >/dev/null
    online_step download_the_package
    step use_the_package
    online_step download_debian_13
    step upgrade_under_the_package
fi
