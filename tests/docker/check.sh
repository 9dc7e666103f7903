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

# Usage: eventually COMMAND...  Tries for a minute and a half.
eventually() {
    for _ in $(seq 180); do
        "$@" 2>/dev/null && return
        sleep 0.5
    done
    "$@"
}
