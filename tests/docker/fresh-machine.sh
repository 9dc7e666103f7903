#!/bin/bash
# Usage, inside fresh-test.sh's container: fresh-machine.sh USER [GOAL]
# Does what a newcomer does: clone, make run, paste the example, Ctrl-C, and start again.
set -eu
# shellcheck source=tests/docker/check.sh
. /given/check.sh

user=$1
goal=$2

if [ "$(id -un)" != "$user" ] || ! command -v git >/dev/null; then
    apt-get -qq update
    apt-get -qq install --no-install-recommends git make procps sudo >/dev/null 2>&1
    if [ "$user" != root ]; then
        useradd --create-home "$user"
        echo "$user ALL=(ALL) NOPASSWD: ALL" >"/etc/sudoers.d/$user"
    fi
    exec su --login "$user" -c "/given/fresh-machine.sh $user '$goal'"
fi

git -c advice.detachedHead=false -c init.defaultBranch=main clone --quiet /given/saveslot.bundle ~/saveslot
cd ~/saveslot
log=~/log
# The network is the host's, where the default port may be taken.
address=127.0.0.1:$((20000 + RANDOM % 10000))

show_logs() {
    tail -n 60 "$log"
}

make_names_what_is_missing() {
    ! make >"$log" 2>&1 && grep -q libmicrohttpd-dev "$log" && grep -q 'make run' "$log"
}

make_run_starts() {
    # With job control, the job has a process group of its own and heeds SIGINT, as in a terminal.
    set -m
    make run ARGS="--listen $address" >"$log" 2>&1 &
    job=$!
    set +m
    until grep -q "listening on http://$address" "$log"; do
        kill -0 "$job" || return
        sleep 1
    done
    sleep 1
}

installed_no_service() {
    grep -q '^Installing what is missing' "$log" && [ -z "$(pg_lsclusters --no-header)" ] &&
        [ ! -e /usr/sbin/policy-rc.d ]
}

example_saves_and_loads() {
    sed -n 's/^  //p' <(sed '1,/listening on/d' "$log") >~/example.sh
    bash -e -o pipefail -c '. ~/example.sh; echo "$TOKEN" >~/token' >>"$log" 2>&1 && load ~/first
}

load() {
    curl -fsS -H "Authorization: Bearer $(<~/token)" "http://$address/v1/slots/quick" -o "$1"
}

ctrl_c_stops_everything() {
    local lines
    lines=$(wc -l <"$log")
    kill -INT -- "-$job"
    wait "$job" || true
    ! pgrep --runstates D,R,S saveslotd && ! pgrep --runstates D,R,S postgres &&
        ! tail -n "+$((lines + 1))" "$log" | grep -iE 'error|fatal|\*\*\*'
}

save_is_still_there() {
    load ~/second && [ -s ~/second ] && cmp ~/first ~/second
}

goal_passes() {
    NODE_EXTRA_CA_CERTS=/given/ca-certificates.crt make "$goal" >"$log" 2>&1
}

check "plain make names what is missing" make_names_what_is_missing
check "make run installs, builds and starts" make_run_starts
check "it said what it installed, and added no service" installed_no_service
check "the printed example saves and loads" example_saves_and_loads
check "Ctrl-C stops everything" ctrl_c_stops_everything
check "make run starts again" make_run_starts
check "the save is still there" save_is_still_there
check "Ctrl-C stops it again" ctrl_c_stops_everything
[ -z "$goal" ] || check "make $goal passes" goal_passes
report
