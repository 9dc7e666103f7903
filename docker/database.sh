#!/bin/sh
# Starts PostgreSQL as its image does. With SAVESLOT_SHIP_TO, it archives its log by the script that
# the service "backup" keeps in its folder, and has a socket there for pgBackRest.
set -eu

[ $# -gt 0 ] || set -- postgres
if [ -n "${SAVESLOT_SHIP_TO:-}" ]; then
    set -- "$@" --archive_mode=on --archive_timeout=30s \
        '--archive_command=[ ! -e shipping/unbroken ] || sh shipping/pgbackrest.sh push %p' \
        "--unix_socket_directories=/var/run/postgresql,$PGDATA"
elif [ ! -e "$PGDATA/recovery.signal" ]; then
    rm -rf "$PGDATA/shipping"
fi
# By the folder's inode, the database notices that its volume has been copied.
exec docker-entrypoint.sh "$@" "--saveslot.folder=$(stat -c %i "$PGDATA")"
