#!/bin/bash
# run.sh PROGRAM... runs test programs two at a time, each with the words of $ONLY as arguments.
# A program's output collects in PROGRAM.log, and is shown whole when it ends.
set -u
read -ra only <<<"${ONLY-}"
[ $# -gt 1 ] || exec "$1" "${only[@]}"

declare -A programs starts
failed=

finish_one() {
    local pid
    wait -n -p pid "${!programs[@]}" || failed+=" ${programs[$pid]}"
    echo "== ${programs[$pid]} ($((SECONDS - starts[$pid])) s)"
    cat "${programs[$pid]}.log"
    unset "programs[$pid]"
}

# Background jobs ignore Ctrl-C.
trap 'kill "${!programs[@]}"; exit 130' INT TERM

for program; do
    [ ${#programs[@]} -lt 2 ] || finish_one
    env --default-signal "$program" "${only[@]}" >"$program.log" 2>&1 &
    programs[$!]=$program
    starts[$!]=$SECONDS
done
while [ ${#programs[@]} -gt 0 ]; do
    finish_one
done
[ -z "$failed" ] || { echo "Failed:$failed"; exit 1; }
