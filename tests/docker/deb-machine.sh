#!/bin/bash
# Run inside deb-test.sh's container: installs the package, uses it, and removes it.
set -eu -o pipefail
# shellcheck source=tests/docker/check.sh
. /given/check.sh

cd
export DEBIAN_FRONTEND=noninteractive
url=http://127.0.0.1:8080
token=/etc/saveslot/admin-token

show_logs() {
    tail -n 20 log /var/lib/saveslot/postgres.log || true
    journalctl --no-pager --lines 30 --unit saveslot
}

property() {
    systemctl show --value --property "$1" saveslot
}

apt_get() {
    apt-get --yes --no-install-recommends "$@" >>log 2>&1
}

installs() {
    apt_get install /given/saveslot.deb && curl -fsS $url/readyz -o /dev/null &&
        systemctl --quiet is-enabled saveslot
}

unit_is_sound() {
    systemd-analyze verify saveslot.service 2>&1 | (! grep .) &&
        systemd-analyze security --threshold=20 saveslot | tail -n 1
}

is_confined() {
    local server
    server=$(property MainPID)
    [ "$(ps -o user= "$server")" = saveslot ] && grep -q '^Seccomp:.2' "/proc/$server/status" &&
        findmnt --task "$server" --noheadings --output OPTIONS / | grep -q '^ro,'
}

token_works_and_is_secret() {
    SAVESLOT_ADMIN_TOKEN_FILE=$token saveslot admin game ls >>log &&
        ! journalctl | grep -Ff $token - log && ! sudo -u nobody test -r $token
}

has_manuals() {
    man saveslotd | grep -e --trusted-proxy >/dev/null && man saveslot | grep -e --on-conflict >/dev/null
}

save() {
    head -c 3000000 /dev/urandom >"$1" && saveslot put quick "$1" >>log
}

loads() {
    saveslot get quick | cmp - save
}

saves_and_goes_back() {
    saveslot login >>log && save save && save later && saveslot restore quick 1 >>log && loads
}

# The upload takes three seconds, and the stop comes in its first.
stop_drains() {
    local player upload
    player=$(curl -fsS $url/v1/sessions -d "{\"device_key\": \"$(printf %032d 1)\"}" | cut -d'"' -f4)
    curl -fsS --limit-rate 1M -T save -H "Authorization: Bearer $player" $url/v1/slots/slow >>log &
    upload=$!
    sleep 0.7
    kill -0 $upload && systemctl stop saveslot && wait $upload && [ "$(property Result)" = success ] &&
        tail -n 1 /var/lib/saveslot/postgres.log | grep -q 'is shut down' && systemctl start saveslot &&
        curl -fsS -H "Authorization: Bearer $player" $url/v1/slots/slow | cmp - save
}

survives_a_kill() {
    kill -KILL "$(property MainPID)" && eventually loads && [ "$(property NRestarts)" = 1 ]
}

# Usage: keeps_saves APT-COMMAND...
keeps_saves() {
    apt_get "$@" saveslot && ! pgrep saveslotd && [ ! -e /usr/bin/saveslotd ] && installs && loads
}

eventually systemctl --quiet is-active multi-user.target
check "it installs, and is ready when that ends" installs
check "systemd finds the unit sound and confined" unit_is_sound
check "the server runs in its sandbox" is_confined
check "the admin token works, and is in no log" token_works_and_is_secret
check "it has manual pages" has_manuals
check "a player saves, loads and goes back in history" saves_and_goes_back
check "a stop lets an upload finish" stop_drains
check "it comes back from kill -9" survives_a_kill
check "removing it keeps the saves" keeps_saves remove
check "purging it and its dependencies keeps the saves" keeps_saves autopurge
report
