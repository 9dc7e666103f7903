#!/bin/sh
# Usage, in a mount namespace of its own: versions.sh BUILD COMMAND...
# Runs a command with /usr/lib/postgresql holding only conda-15, conda-17 and conda-18, from
# conda-forge. They are kept in BUILD for next time.
set -eu

mkdir -p "$1/postgresql-versions"
mount --bind "$1/postgresql-versions" /usr/lib/postgresql
shift
for version in 15 17 18; do
    prefix=/usr/lib/postgresql/conda-$version
    [ -e $prefix ] ||
        micromamba create --quiet --yes --prefix $prefix --override-channels --channel conda-forge postgresql=$version
done
exec "$@"
