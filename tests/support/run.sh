#!/bin/sh
# Usage: run.sh NAME COMMAND...
# Runs a test beside others. Its output collects in NAME.log, and is shown whole when it ends.
set -u

name=$1
shift
mkdir -p "$(dirname "$name")"
start=$(date +%s)
outcome=passed
"$@" >"$name.log" 2>&1 || outcome=FAILED
echo "== $name $outcome in $(($(date +%s) - start)) s" | flock "$0" cat - "$name.log"
[ $outcome = passed ]
