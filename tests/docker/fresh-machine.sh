#!/bin/bash
# Usage, inside fresh-test.sh's container: fresh-machine.sh USER [GOAL]
# Does what a newcomer does, with the commands of the README's first screen: clone, make run, paste
# the example, Ctrl-C, and start again.
set -eu
# shellcheck source=tests/docker/check.sh
. /given/check.sh

user=$1
goal=$2

if [ "$(id -un)" != "$user" ] || ! command -v git >/dev/null; then
    apt-get -qq update
    apt-get -qq install --no-install-recommends git make procps >/dev/null 2>&1
    if [ "$user" != root ]; then
        apt-get -qq install --no-install-recommends sudo >/dev/null 2>&1
        useradd --create-home "$user"
        echo "$user ALL=(ALL) NOPASSWD: ALL" >"/etc/sudoers.d/$user"
    fi
    exec su --login "$user" -c "/given/fresh-machine.sh $user '$goal'"
fi

git -c advice.detachedHead=false -c init.defaultBranch=main clone --quiet /given/saveslot.bundle ~/saveslot
cd ~/saveslot
log=~/log
address=127.0.0.1:8080

show_logs() {
    tail -n 60 "$log"
    grep -E '^== .*FAILED|:[FE]:' "$log" || true
}

readme() {
    code_blocks README.md saveslot "$1"
}

# Usage: readme_line GOAL
readme_line() {
    readme 1 | grep "^make $1 " || echo "echo 'The README has no make $1.'; false"
}

make_names_what_is_missing() {
    ! make >"$log" 2>&1 && grep -q libmicrohttpd-dev "$log" && grep -q 'make run' "$log"
}

make_run_starts() {
    : >"$log" # or the last start's line may be read before the job has emptied it
    # With job control, the job has a process group of its own and heeds SIGINT, as in a terminal.
    set -m
    bash -c "$(readme_line run)" >"$log" 2>&1 &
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

readme_example_saves_and_loads() {
    bash -e -o pipefail -c "$(readme 2)" | tee -a "$log" | tail -n 1 | grep -q 'level 3$'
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
    NODE_EXTRA_CA_CERTS=/given/ca-certificates.crt bash -c "$(readme_line "$goal")" >"$log" 2>&1 &&
        grep '^== ' "$log"
}

check "plain make names what is missing" make_names_what_is_missing
check "make run installs, builds and starts" make_run_starts
check "it said what it installed, and added no service" installed_no_service
check "the printed example saves and loads" example_saves_and_loads
check "so does the README's" readme_example_saves_and_loads
check "Ctrl-C stops everything" ctrl_c_stops_everything
check "make run starts again" make_run_starts
check "the save is still there" save_is_still_there
check "Ctrl-C stops it again" ctrl_c_stops_everything
[ -z "$goal" ] || check "make $goal passes" goal_passes
report
