#!/bin/bash
# Usage: upgrade.sh RELEASE_BUILD BUILD
# Upgrades a running server of the last release as CHANGELOG.md says, while that release's game
# plays on. Every save and update must then be there once, for old programs and new.
set -eu -o pipefail

old=$(realpath "$1") new=$(realpath "$2") document=$(realpath docs/dungeon.json)
work=$(mktemp -d)
chmod 711 "$work"
cd "$work"
server=
trap 'touch enough; [ -z "$server" ] || stop; wait; rm -rf "$work"' EXIT
export SAVESLOT_ADMIN_TOKEN=ssa_only-for-tests-0123456789abcdef SAVESLOT_HOME=$work/home SAVESLOT_GAME=dungeon

# Usage: start BUILD ADDRESS [FOLDER]
start() {
    : >announced
    "$1/saveslotd" --data "$work/${3:-data}" --listen "$2" >announced 2>>server.log &
    server=$!
    until SAVESLOT_SERVER=$(sed -n 's/.*listening on //p' announced | grep .); do
        kill -0 "$server" || { cat server.log >&2 && exit 1; }
        sleep 0.05
    done
    export SAVESLOT_SERVER
}

stop() {
    kill "$server" && wait "$server"
    server=
}

# The game's commands: a save and a kill each turn, until there is a file called "enough".
turns() {
    local turn=0
    until [ -e enough ]; do
        turn=$((turn + 1))
        printf 'play quick turn %d\nadd kills 1\n' $turn
        echo $turn >turns
        sleep 0.02
    done
    printf 'sync\npair\n'
}

# Usage: expect PROGRAM STORE COMMANDS
expect() {
    local shown
    shown=$(printf '%b\nsync\nshow\n' "$3" | "$1" "$2" "$SAVESLOT_SERVER" "$2")
    grep -q "^quick: label=turn $(cat turns) " <<<"$shown" && grep -q " kills=$(cat turns) " <<<"$shown" &&
        ! grep -qE 'unsent|theirs' <<<"$shown" && return
    printf 'After %s turns, %s shows:\n%s\n' "$(cat turns)" "$1" "$shown" >&2
    exit 1
}

# A server that is left running must not work on tables that it doesn't know.
start "$old" 127.0.0.1:0 shared
"$new/saveslotd" check --data "$work/shared" >/dev/null
[ "$(curl -so /dev/null -w '%{http_code}' -d '{"device_key": "0123456789abcdef0123456789abcdef"}' \
    "$SAVESLOT_SERVER/v1/sessions")" = 503 ]
stop

start "$old" 127.0.0.1:0
"$old/saveslot" admin game apply "$document" >/dev/null
"$old/saveslot" login >/dev/null
mkdir folder && echo before >folder/save
"$old/saveslot" sync folder folder >/dev/null
{ echo sync && turns; } | "$old/game" pc "$SAVESLOT_SERVER" pc >code &
game=$!
sleep 2

"$old/saveslotd" backup before-upgrade.backup --data "$work/data" >/dev/null
stop
start "$new" "${SAVESLOT_SERVER#http://}"

sleep 2
touch enough
wait $game
expect "$new/tests/released-game" phone "join $(cat code)"
expect "$old/game" pc ''
expect "$new/tests/released-game" pc ''
for build in "$old" "$new"; do
    echo "$build" >folder/save
    "$build/saveslot" sync folder folder >/dev/null
    [ "$("$build/saveslot" get folder --file save)" = "$build" ]
done
"$new/saveslotd" check --data "$work/data"
echo "The upgrade kept all $(cat turns) turns."
