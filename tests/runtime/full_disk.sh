#!/bin/sh
# Usage, as root: unshare --mount full_disk.sh SAVESLOTD
# Fills a 400 MiB disk through a server with default settings, which must refuse in time and recover.
set -eu

saveslotd=$1
work=$(mktemp -d)
disk=$work/disk
mkdir "$disk"
mount -t tmpfs -o size=400m tmpfs "$disk"
head -c 100M /dev/zero > "$disk/ballast"
"$saveslotd" --listen 127.0.0.1:0 --data "$disk/data" > "$work/out" 2> "$work/log" &
server=$!
trap 'kill $server; wait $server; umount "$disk"; rm -r "$work"' EXIT

fail() {
    echo "FAILED: $*"
    tail "$work/log" "$disk/data/postgres.log"
    exit 1
}

eventually() {
    for _ in $(seq 100); do
        "$@" && return
        sleep 0.1
    done
    fail "never true: $*"
}

sign_in() {
    curl -fsS "$url/v1/sessions" -d '{"device_key": "0123456789abcdef0123456789abcdef"}' | cut -d'"' -f4
}

# Usage: answers STATUS PATH [CURL_OPTION...]
answers() {
    wanted=$1 path=$2
    shift 2
    status=$(curl -s -o "$work/body" -w '%{http_code}' -H "Authorization: Bearer $token" "$@" "$url$path")
    [ "$status" = "$wanted" ]
}

# Usage: saves SLOT SIZE
saves() {
    head -c "$2" /dev/urandom > "$work/save"
    answers 201 "/v1/slots/$1" -T "$work/save"
}

fill() {
    for size in 8M 200K; do
        while saves "slot$count" $size; do count=$((count + 1)); done
        [ "$status" = 507 ] || fail "a write got $status"
    done
    echo "Refused after $count saves, with $(df -h --output=avail "$disk" | tail -1) free"
}

eventually grep -q curl "$work/out"
url=$(sed -n 's/.*listening on //p' "$work/out")
token=$(sign_in)
count=0
fill

token=$(sign_in)
answers 200 /v1/slots/slot0 || fail "a load got $status"
# A body of unknown length must not fill the disk by way of the spool.
head -c 200M /dev/zero | answers 507 /v1/slots/endless -T - || true
answers 404 /v1/slots/endless || fail "an endless body was stored"
sleep 1.5
for slot in slot1 slot2; do
    answers 204 "/v1/slots/$slot?base=1&purge=true" -X DELETE || fail "a delete got $status"
done
eventually saves after-deletes 4M
fill

rm "$disk/ballast"
eventually saves after-making-room 8M
"$saveslotd" check --data "$disk/data"
! grep -i 'no space' "$disk/data/postgres.log" || fail "PostgreSQL ran out of space"
echo "Passed"
