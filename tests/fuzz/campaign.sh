#!/bin/sh
# campaign.sh BUILD TARGET SECONDS runs one target under libFuzzer, and sums the run up in a line.
# Its corpus, its log and any input that fails are kept in BUILD/TARGET.
set -eu

folder=$1/$2
mkdir -p "$folder/corpus"
if ! FUZZ_TARGET=$2 FUZZ_CORPUS=$folder/corpus "$1/tests/campaign" -max_total_time="$3" \
    -max_len=8192 -timeout=60 -print_final_stats=1 -artifact_prefix="$folder/" "$folder/corpus" \
    >"$folder/log" 2>&1; then
    grep -v '^#[0-9]' "$folder/log" | tail -n 60
    echo "== $2 FAILED. To repeat it: FUZZ_TARGET=$2 $1/tests/campaign $folder/crash-..."
    exit 1
fi
times >>"$folder/log"
awk -v name="$2" '
    $2 == "DONE" { runs = substr($1, 2); edges = $4 }
    END {
        split($0, time, /[ms] ?/)
        printf "== %s: %s runs, %s edges, %d CPU seconds\n", name, runs, edges,
               60 * (time[1] + time[3]) + time[2] + time[4]
    }' "$folder/log"
