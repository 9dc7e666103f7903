#!/bin/sh
# Usage, in a mount namespace of its own: with.sh BUILD VERSION COMMAND...
# Runs a command as if a PostgreSQL from conda-forge were the only one on this Debian machine. An
# empty VERSION is the newest. It is kept in BUILD for next time.
set -eu

installed=$1/postgresql-${2:-newest}
package=postgresql${2:+=$2}
shift 2
mkdir -p "$installed"
mount --bind "$installed" /usr/lib/postgresql

# Installed through the mount, since conda writes the path into the programs.
prefix=/usr/lib/postgresql/conda
[ -e $prefix ] || micromamba create --quiet --yes --prefix $prefix --override-channels --channel conda-forge "$package"
version=$($prefix/bin/postgres --version | tee /dev/stderr | sed 's/^[^0-9]*//; s/[^0-9].*//')
ln -sfn conda "/usr/lib/postgresql/$version"

# Only the clients go on the PATH, as the environment has its own openssl and zstd too.
clients=/usr/lib/postgresql/clients
mkdir -p $clients
ln -sf $prefix/bin/psql $prefix/bin/pg_* $clients
PATH=$clients:$PATH exec "$@"
