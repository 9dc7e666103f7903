# shellcheck shell=sh
# How pgBackRest is run, as the cluster's owner. shipping.c puts the settings above this line.
# Usage: push PATH | fetch NAME PATH | push-timelines | restore OPTION... | a pgBackRest command

# PostgreSQL deletes no log that is still to be shipped, so too much of it must be given up.
is_too_far_behind() {
    waiting=$(find pg_wal/archive_status -name '*.ready' | wc -l)
    [ "$waiting" -gt "${MAX_WAITING:?}" ] && return
    [ "$waiting" -gt 4 ] && [ "$(df -k --output=avail . | tail -n 1)" -lt "${SPARE_KIB:?}" ]
}

# PostgreSQL can't end, or start again, while a push waits for a destination that is down.
is_postgres_waiting() {
    ! kill -0 "$(head -n 1 postmaster.pid)" ||
        { grep -q '^stopping' postmaster.pid && [ -z "$(find postmaster.pid -newermt '-15 seconds')" ]; }
} 2>/dev/null

push() {
    ! is_postgres_waiting || return
    nice pgbackrest archive-push "$1" &
    pusher=$! looks=0
    trap 'kill $pusher' QUIT TERM
    while kill -0 $pusher 2>/dev/null; do
        sleep 0.05
        looks=$((looks + 1))
        if [ $((looks % 20)) = 0 ] && { is_postgres_waiting || is_too_far_behind; }; then
            kill $pusher
        fi
    done
    wait $pusher
}

case $1 in
push)
    if ! grep -q " $(stat -c %i .)\$" shipping/unbroken; then
        echo "saveslot: this folder is a copy, so its log is not shipped" >&2
        rm shipping/unbroken && sync shipping
    elif is_too_far_behind; then
        echo "saveslot: too much of the log is waiting, so it is dropped until the next full backup" >&2
        rm shipping/unbroken && sync shipping
    else
        push "$2" && touch shipping/pushed || exit 1
    fi
    ;;
fetch)
    # PostgreSQL takes any status up to 125 for the end of the log, but only 1 means that.
    pgbackrest archive-get "$2" "$3"
    status=$?
    exit $((status > 1 ? 126 : status))
    ;;
push-timelines)
    # So that a later recovery doesn't take the same number for its own timeline.
    for history in "$PGBACKREST_PG1_PATH"/pg_wal/*.history; do
        [ ! -e "$history" ] || pgbackrest archive-push "$history" || exit
    done
    ;;
restore)
    # The cluster's folder must be empty, so the locks go elsewhere.
    PGBACKREST_LOCK_PATH=$(mktemp -d) || exit
    trap 'rm -rf "$PGBACKREST_LOCK_PATH"' EXIT
    pgbackrest "$@" --spool-path="$PGBACKREST_LOCK_PATH"
    ;;
*)
    exec pgbackrest "$@"
    ;;
esac
