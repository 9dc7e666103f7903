#!/bin/sh
# Usage: backup.sh [health]
# Keeps a backup of each of the last days in the current folder. It looks every minute for today's,
# so a night that was missed is made up for. "health" succeeds if there is a recent one.
set -eu

hour=${BACKUP_HOUR:-3}
kept=${BACKUP_KEEP:-7}
nightly='nightly-????-??-??.backup'
spare_kib=1048576

newest_first() {
    find . -maxdepth 1 -name "$nightly" | sort -r
}

# The folder may share its disk with the database, which stops when that is full.
has_room() {
    last_kib=$(newest_first | head -n 1 | xargs -r du -k | cut -f1)
    needed_kib=$((${last_kib:-0} + spare_kib))
    [ "$(df -k --output=avail . | tail -n 1)" -gt "$needed_kib" ] && return
    echo "No backup was made: it needs $((needed_kib / 1024)) MiB free in the backup folder." >&2
    return 1
}

# Old backups go by count, and only once a new one is whole, so failures never use them up.
back_up() {
    find . -maxdepth 1 -name "$nightly.partial-*" -delete
    has_room && saveslotd backup "$1" || return
    echo "Wrote $1"
    newest_first | tail -n "+$((kept + 1))" | xargs -r rm -v
}

if [ "${1:-}" = health ]; then
    [ -n "$(find . -maxdepth 1 -name "$nightly" -mmin "-$((26 * 60))")" ]
    exit
fi

if ! echo "$hour $kept" | grep -Eqx '([01]?[0-9]|2[0-3]) [1-9][0-9]*'; then
    echo "BACKUP_HOUR takes 0 to 23, and BACKUP_KEEP 1 or more, not \"$hour\" and \"$kept\"." >&2
    exit 2
fi

# The shell heeds a signal only between commands, or in `wait`.
trap exit INT TERM
retry_seconds=5
while true; do
    today=nightly-$(date --utc --date="$hour hours ago" +%F).backup
    { [ -e "$today" ] || back_up "$today"; } &
    if wait $!; then
        retry_seconds=5
        sleep 60 &
    else
        sleep "$retry_seconds" &
        retry_seconds=$((retry_seconds < 1800 ? retry_seconds * 2 : 3600))
    fi
    wait $!
done
