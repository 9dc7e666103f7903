#!/bin/sh
# Saves can be read only by the major version of PostgreSQL that made them. Debian installs that as
# a dependency, which an upgrade of the system would leave for "apt autoremove" to take away.
set -eu

servers=$(apt-mark showauto 2>/dev/null | grep -Ex 'postgresql-[0-9]+' | xargs)
[ -n "$servers" ] || exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Telling apt to keep $servers through upgrades of the system${as_root:+, with sudo}"
# shellcheck disable=SC2086 # One word a package.
$as_root apt-mark manual $servers >/dev/null ||
    echo "That failed. Before you upgrade the system, run as root: apt-mark manual $servers" >&2
