#!/bin/bash
# Usage: migration.sh RELEASED_SAVESLOTD SAVESLOTD CACHE PLAYERS
# Times the first start of today's server on a database that the last release filled. That database
# is kept in CACHE, and each run works on a copy.
set -eu -o pipefail

released=$1 current=$2 seeded=$3/$4 players=$4
mkdir -p "$3"
work=$(mktemp -d "/var/tmp/saveslot-migration.XXXXXX")
chmod 711 "$work"
server=
trap '[ -z "$server" ] || stop; rm -rf "$work"' EXIT
export SAVESLOT_ADMIN_TOKEN=ssa_only-for-benchmarks-0123456789abcdef

start() {
    "$1" --data "$work/data" --listen 127.0.0.1:0 --jobs off >"$work/out" &
    server=$!
    until url=$(sed -n 's/.*listening on //p' "$work/out" | grep .); do
        kill -0 "$server"
        sleep 0.01
    done
}

stop() {
    kill "$server" && wait "$server"
    server=
}

sql() {
    psql -XqAt -v ON_ERROR_STOP=1 -h "$work/data/postgres" -U saveslot saveslot "$@"
}

# Usage: call TOKEN PATH [CURL_OPTION...]
call() {
    curl -fsS --noproxy '*' -H "Authorization: Bearer $1" "$url$2" "${@:3}"
}

seed() {
    local token
    start "$released"
    call "$SAVESLOT_ADMIN_TOKEN" /v1/admin/games/default -T docs/dungeon.json -o /dev/null
    token=$(curl -fsS --noproxy '*' "$url/v1/sessions" -d "{\"device_key\": \"$(printf %032d 1)\"}" | cut -d'"' -f4)
    for _ in 1 2; do
        head -c 200 /dev/urandom |
            call "$token" "/v1/slots/campaign?on_conflict=overwrite&build=1.4.2" -X PUT --data-binary @- -o /dev/null
    done
    # The seed is of the release's schema, so it comes from the release too.
    sql --set "players=$players" --set game=default --set bad_build=1.4.3 \
        --set "model=$(sql -c 'SELECT id FROM saveslot.players')" \
        --file "$(dirname "$released")/../tests/bench/operators/seed.sql"
    stop
    rm -rf "$seeded.new"
    mv "$work/data" "$seeded.new" && mv "$seeded.new" "$seeded"
}

# Usage: time_start LABEL
time_start() {
    local started=$EPOCHREALTIME
    start "$current"
    awk -v label="$1" "BEGIN { printf \"%s: %.2f s\n\", label, $EPOCHREALTIME - $started }"
}

if [ ! -d "$seeded" ]; then
    echo "Seeding $players players, once" >&2
    seed
fi
cp -a "$seeded" "$work/data"
sync --file-system "$work/data"
size_before=$(du -sm "$work/data/postgres/base" | cut -f1)

time_start "The first start, with the migration"
[ "$(sql -c 'SELECT max(version) FROM saveslot.schema_version')" -gt 1 ]
[ "$(sql -c 'SELECT count(*) FROM saveslot.players')" -gt "$players" ]
stop
time_start "The next start"
echo "$players players: $size_before MiB before, $(du -sm "$work/data/postgres/base" | cut -f1) MiB after"
