#!/bin/sh
# Usage: fresh-test.sh SUITE 'USER...' [GOAL]
# Runs fresh-machine.sh on the last commit, in a clean Debian container for each user.
# The container shares this machine's network, so the README's port, 8080, must be free.
set -eu
cd "$(dirname "$0")/../.."
. tests/docker/podman.sh

image=$(debian_stand_in "$1")
work=$(mktemp -d)
machine=
trap '[ -z "$machine" ] || podman stop --ignore "$machine" >/dev/null; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$work"
git bundle create --quiet "$work/saveslot.bundle" HEAD
cp tests/docker/check.sh tests/docker/fresh-machine.sh "$work"
# So that npm trusts the certificates that this machine trusts, such as a company proxy's.
cp /etc/ssl/certs/ca-certificates.crt "$work"

for user in $2; do
    echo "== Debian $1, as $user"
    machine=saveslot-fresh-$1-$user
    podman run --detach --replace --name "$machine" --network host --shm-size 256m --stop-signal KILL \
        "$image" sh -c 'sleep infinity & wait' >/dev/null
    podman cp "$work" "$machine:/given"
    podman exec "$machine" /given/fresh-machine.sh "$user" "${3:-}" || {
        echo "It is kept until the next run: podman start $machine; podman exec -it $machine su - $user"
        exit 1
    }
    podman rm --force "$machine" >/dev/null
done
