#!/bin/sh
# Usage: freeze.sh PROGRAMS FIXTURES
# Makes the fixtures of a release with that release's own server, tool and library, which are in the
# folder PROGRAMS. A release's fixtures are made once, and never again.
set -eu

programs=$(realpath "$1")
mkdir "$2"
out=$(realpath "$2")
work=$(mktemp -d /tmp/saveslot-freeze-XXXXXX)
chmod 755 "$work"
cd "$work"
export SAVESLOT_ADMIN_TOKEN=ssa_only-for-tests-0123456789abcdefghijklmnopqrstuvwxyz
export SAVESLOT_GAME=dungeon SAVESLOT_HOME="$work/tool/home"
seal='sixteen bytes or more'

start_server() {
    : >announced
    "$programs/saveslotd" --data data --listen "127.0.0.1:${port:-0}" --rate-limit off >announced 2>>log &
    server=$!
    until grep -q listening announced; do kill -0 "$server" && sleep 0.1; done
    port=$(sed -n 's/.*listening on http:..127.0.0.1:\([0-9]*\).*/\1/p' announced)
    export SAVESLOT_SERVER="http://127.0.0.1:$port"
}
stop_server() { kill "$server" && wait "$server"; }
trap 'stop_server; rm -rf "$work"' EXIT

tool() { "$programs/saveslot" "$@" >>log; }
elsewhere() { SAVESLOT_HOME="$work/elsewhere" "$programs/saveslot" "$@" >>log; }
game() {
    case $1 in sealed*) key=$seal ;; *) key= ;; esac
    "$programs/game" "$1" "$2" "$1" ${key:+"$key"}
}
# Both take a store, and then commands for game.c.
online() { (shift && printf '%s\n' "$@") | game "$1" "$SAVESLOT_SERVER"; }
offline() { (shift && printf '%s\n' "$@") | game "$1" ''; }

publish_game() {
    cat >game.json <<'END'
{"name": "Dungeon", "settings": {"music": true, "language": "en"},
 "stats": {"kills": {"increment_only": true}, "best": {"total": "max"}},
 "achievements": {"boss": {"name": "Boss"}, "ending": {"name": "The end"},
                  "slayer": {"name": "Slayer", "when": [{"stat": "kills", "at_least": 5}]}},
 "leaderboards": {"slayers": {"stat": "kills"}, "daily": {"stat": "kills", "reset": "daily"}}}
END
    tool admin game apply game.json
    mkdir village
    printf 'a new hero' >village/save
    printf 'old rules' >village/rules
    tool admin template put village village --format 2 --shared rules
    printf 'new rules' >village/rules
    tool admin template put village village --format 2
    tool admin key add back-end
}

# Leaves a store with each kind of slot, which a second device has also played.
play_online() {
    online "$1" sync 'play synced one' sync 'play synced two' 'play unsent one' 'play deleted one' \
        'play gone one' 'play conflict one' 'play chosen one' 'play behind one' 'play unanswered one' \
        'run living one' 'run dying one' 'run dead one' 'run died-elsewhere one' sync \
        'run living two' 'delete dead' 'delete gone' 'start village village' \
        'add gold 1' 'add kills:wizard 3' 'add kills:rogue 4' 'max best 500' 'set chapter 2' \
        'unlock boss' 'note bestiary rat' 'setting language "fr"' 'device-setting screen "wide"' sync
    online "$1-other" "join $(online "$1" pair)" sync
    offline "$1" 'play conflict here' 'play chosen here' 'run rivals this run'
    online "$1-other" 'play conflict there' 'play chosen there' 'run rivals that run' sync
    online "$1" sync
}

# The server does what the command asks, and the store never hears so.
lose_reply() {
    { echo sync && sleep 2 && kill "$server" && sleep 2 && printf '%s\ntry\n' "$2"; } |
        game "$1" "$SAVESLOT_SERVER"
    wait "$server"
    start_server
    cp -r "$1" "$1-twin"
    online "$1-twin" try
}

play_apart() {
    online "$1-other" sync 'play behind two' 'delete died-elsewhere' 'add gold 1000' sync
    offline "$1" 'play unsent two' 'play unsent three' 'play new one' 'delete deleted' \
        'choose chosen here' 'run living three' 'delete dying' 'add gold 100' 'add kills:wizard 2' \
        'max best 700' 'set chapter 3' 'unlock ending' 'note bestiary troll' 'setting music false'
}

# Folders that are in step, changed here, changed elsewhere, in conflict, and a run.
use_tool() {
    tool login --device desk
    elsewhere login --code "$("$programs/saveslot" pair --json | sed -n 's/.*code": *"\([^"]*\)".*/\1/p')"
    for slot in synced changed behind both run; do
        mkdir -p "tool/$slot/maps"
        seq 1 300 >"tool/$slot/maps/cave"
        printf one >"tool/$slot/save"
        case $slot in run) flag=--permadeath ;; *) flag= ;; esac
        tool sync "$slot" "tool/$slot" $flag
    done
    for slot in behind both; do
        elsewhere sync "$slot" "$slot"
        printf there >"$slot/save"
        elsewhere sync "$slot" "$slot"
    done
    printf here | tee tool/changed/save tool/run/save >tool/both/save
    tool sync both tool/both --keep both 2>>log

    # Content in each of its forms: whole, packed as deltas, and in pieces.
    for turn in 1 2 3 4; do
        { seq 1 2000 && echo "turn $turn"; } | tool put packed - --label "turn $turn"
    done
    tool pin packed 1
    yes 'a long corridor' | head -c 2500000 | elsewhere put pieces -
    "$programs/saveslotd" maintain --data data 2>>log
}

# Adds a line to answers.txt: the player, the path, and what the server answered.
record() {
    answer=$(curl -fsS "$SAVESLOT_SERVER$2" -H "Authorization: Bearer $SAVESLOT_ADMIN_TOKEN" -H "Save-Player: $1")
    printf '%s %s %s\n' "$1" "$2" "$(printf %s "$answer" | tr -d '\n')" >>"$out/answers.txt"
}

record_player() {
    for path in me stats achievements journals settings leaderboards/slayers templates 'slots?deleted=true'; do
        record "$1" "/v1/$path"
    done
    for slot in $(printf %s "$answer" | grep -o '"slot": *"[^"]*"' | cut -d '"' -f 4); do
        record "$1" "/v1/slots/$slot/versions"
    done
}

start_server
publish_game
# The plain store has two accounts: a guest with a save, and ann, who is signed in.
online registrar 'register ann correct horse'
online plain 'play visitor one' sync
visitor=$(offline plain player)
online plain 'sign-in ann correct horse'
play_online plain
play_online sealed
lose_reply plain 'add gold 10'
lose_reply sealed 'play unanswered two'
play_apart plain
play_apart sealed
use_tool

for player in "$visitor" "$(offline plain player)" "$(offline sealed player)" \
    "$(sed -n 's/.*"player_id": "\(.*\)".*/\1/p' tool/home/accounts/*)"; do
    record_player "$player"
done
"$programs/saveslotd" backup "$out/backup.dump" --data data 2>>log
cp -r plain sealed tool "$out"
printf '%s\n' "$(date -u +%FT%TZ)" "$SAVESLOT_SERVER" "$work/tool" >"$out/origin.txt"

# What the release itself shows of each store: as it is, and once it has synced.
for store in plain sealed; do
    offline "$store" show >"$out/$store.txt"
    online "$store" sync show >"$out/$store-synced.txt"
done
