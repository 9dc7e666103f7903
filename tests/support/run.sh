#!/bin/sh
# run.sh PROGRAM... runs test programs two at a time, each with the words of $ONLY as arguments.
# A program's output collects in PROGRAM.log, and is shown whole when it ends.
set -uf

run_one() {
    start=$(date +%s)
    outcome=passed
    # shellcheck disable=SC2086 # ONLY is a list of words.
    "$1" ${ONLY-} >"$1.log" 2>&1 || outcome=FAILED
    echo "== $1 $outcome in $(($(date +%s) - start)) s" | flock "$0" cat - "$1.log"
    [ $outcome = passed ]
}

if [ "$1" = --one ]; then
    run_one "$2"
elif [ $# -eq 1 ]; then
    # shellcheck disable=SC2086
    exec "$1" ${ONLY-}
else
    printf '%s\n' "$@" | xargs -P2 -n1 "$0" --one || { echo "Failed: see FAILED above"; exit 1; }
fi
