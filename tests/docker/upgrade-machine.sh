#!/bin/bash
# Usage, inside upgrade-test.sh's container: upgrade-machine.sh STEP
set -eu -o pipefail
# shellcheck source=tests/docker/check.sh
. /given/check.sh

cd
export DEBIAN_FRONTEND=noninteractive
log=~/log
url=http://127.0.0.1:8080
data=/var/lib/saveslot

show_logs() {
    tail -n 40 "$log" ~/server.log $data/postgres.log || true
}

apt_get() {
    apt-get --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
        -o Dpkg::Options::=--force-confold "$@" >>"$log" 2>&1
}

saves() {
    head -c 3000000 /dev/urandom >~/save
    curl -fsS "$url/v1/sessions" -d "{\"device_key\": \"$(printf %032d 1)\"}" | cut -d'"' -f4 >~/token &&
        curl -fsS -T ~/save -H "Authorization: Bearer $(<~/token)" "$url/v1/slots/quick" >>"$log"
}

# Usage: loads_from VERSION
loads_from() {
    curl -fsS -H "Authorization: Bearer $(<~/token)" "$url/v1/slots/quick" | cmp - ~/save &&
        [ "$(<$data/postgres/PG_VERSION)" = "$1" ]
}

download_debian_13() {
    sed -i s/bookworm/trixie/g /etc/apt/sources.list
    apt_get update && apt_get --download-only full-upgrade
}

becomes_debian_13() {
    apt_get full-upgrade --autoremove && apt_get autopurge && grep -q trixie /etc/os-release &&
        [ -x /usr/lib/postgresql/17/bin/postgres ]
}

make_run_starts() {
    : >~/server.log
    make run CFLAGS=-O0 ARGS='--listen 127.0.0.1:0' >~/server.log 2>&1 &
    job=$!
    until grep -q curl.-s ~/server.log; do
        kill -0 "$job" || return
        sleep 1
    done
    url=$(sed -n 's/.*listening on //p' ~/server.log)
}

make_run_stops() {
    kill "$job"
    wait "$job" || true
}

moves_by_one_command() {
    grep -q 'saveslotd upgrade-postgresql' ~/server.log && make_run_stops &&
        build/saveslotd upgrade-postgresql
}

from_a_checkout() {
    mkdir saveslot && cd saveslot && tar -xf /given/checkout.tar
    apt_get update && apt_get install make
    check "make run starts on Debian 12" make_run_starts
    check "a player saves" saves
    make_run_stops
    check "Debian 13 is downloaded" download_debian_13
    check "the system is upgraded, and all that is unused removed" becomes_debian_13
    check "make run starts again" make_run_starts
    check "the save loads from PostgreSQL 15" loads_from 15
    check "the command that it suggests moves the saves" moves_by_one_command
    check "PostgreSQL 15 is removed" apt_get autopurge postgresql-15
    check "make run starts without it" make_run_starts
    check "the save loads from PostgreSQL 17" loads_from 17
    make_run_stops
    report
}

download_the_package() {
    cat /given/hosts >/etc/hosts
    cat /given/resolv.conf >/etc/resolv.conf
    apt_get update && apt_get --download-only install /given/saveslot.deb
}

use_the_package() {
    eventually systemctl --quiet is-active multi-user.target
    check "the package installs on Debian 12" apt_get install /given/saveslot.deb
    check "a player saves" saves
    # While it has a cluster of its own, Debian holds on to that version by itself.
    check "Debian's own cluster is dropped" pg_dropcluster --stop 15 main
}

follows_the_runbook() {
    code_blocks /given/operations.md 'Move to a new major version of PostgreSQL' 1 | bash -e
}

upgrade_under_the_package() {
    check "the system is upgraded, and all that is unused removed" becomes_debian_13
    check "the service restarts" systemctl restart saveslot
    check "the save loads from PostgreSQL 15" loads_from 15
    check "the runbook moves the saves" follows_the_runbook
    check "PostgreSQL 15 is removed" apt_get autopurge postgresql-15
    check "the service restarts without it" systemctl restart saveslot
    check "the save loads from PostgreSQL 17" loads_from 17
    report
}

"$1"
