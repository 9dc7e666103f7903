#!/bin/sh
# capped.sh COMMAND... runs a command with a new control group that caps memory at 512 MiB, and then
# removes the group. The command is not in it: CAPPED_GROUP and HOME_GROUP let it go in and out.
set -eu

own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
if [ -n "$own" ]; then
    HOME_GROUP=/sys/fs/cgroup/memory$own
    CAPPED_GROUP=$HOME_GROUP/saveslot-test-$$
    cap=memory.limit_in_bytes
else
    # In version 2, a group that has processes can't have capped children.
    HOME_GROUP=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
    CAPPED_GROUP=$(dirname "$HOME_GROUP")/saveslot-test-$$
    cap=memory.max
fi
export HOME_GROUP CAPPED_GROUP

mkdir "$CAPPED_GROUP"
trap 'rmdir "$CAPPED_GROUP"' EXIT
trap exit INT TERM
echo $((512 * 1024 * 1024)) >"$CAPPED_GROUP/$cap"
"$@"
