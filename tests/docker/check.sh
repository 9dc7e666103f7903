# shellcheck shell=sh
# Sourced by a test script, which defines show_logs.

passed=0

# Usage: check PROMISE COMMAND...  The first failure ends the script.
check() {
    promise=$1
    shift
    if ! "$@"; then
        show_logs
        printf 'FAILED: %s\n%d passed, 1 failed\n' "$promise" "$passed"
        exit 1
    fi
    echo "ok: $promise"
    passed=$((passed + 1))
}

report() {
    echo "$passed passed, 0 failed"
}

# Usage: code_blocks PAGE HEADING [N]. Prints the code in a section of the manual, or its Nth block.
code_blocks() {
    awk -v heading="$2" -v wanted="${3:-}" '
        !fenced && /^#+ / { sub(/^#+ /, ""); inside = $0 == heading }
        /^```/ { fenced = !fenced; shown = fenced && inside && (++block == wanted || !wanted); next }
        shown' "$1" | grep .
}

# Usage: eventually COMMAND...  Tries for a minute and a half.
eventually() {
    for _ in $(seq 180); do
        "$@" 2>/dev/null && return
        sleep 0.5
    done
    "$@"
}
