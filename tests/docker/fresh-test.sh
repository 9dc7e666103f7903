#!/bin/sh
# Usage: fresh-test.sh SUITE 'USER...' [GOAL]
# Runs fresh-machine.sh on the last commit, in a clean Debian container for each user.
set -eu
cd "$(dirname "$0")/../.."
. tests/docker/podman.sh

image=$(debian_stand_in "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
git bundle create --quiet "$work/saveslot.bundle" HEAD
cp tests/docker/check.sh tests/docker/fresh-machine.sh "$work"
# So that npm trusts the certificates that this machine trusts, such as a company proxy's.
cp /etc/ssl/certs/ca-certificates.crt "$work"

for user in $2; do
    echo "== Debian $1, as $user"
    podman run --rm --network host --shm-size 256m --volume "$work:/given:ro" "$image" \
        sh -c '/given/fresh-machine.sh "$@"; exit' sh "$user" "${3:-}"
done
