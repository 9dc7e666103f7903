#!/bin/sh
# Writes .env, beside compose.yaml, with a random database password and admin token.
set -eu

settings=$(dirname "$0")/.env
if [ -e "$settings" ]; then
    echo "$settings is kept as it is: the database was made with its password."
    exit 0
fi

secret() {
    od -An -N32 -tx1 /dev/urandom | tr -d ' \n'
}

umask 077
cat >"$settings" <<END
POSTGRES_PASSWORD=$(secret)
SAVESLOT_ADMIN_TOKEN=ssa_$(secret)
END
echo "Wrote $settings, which holds the admin token. Keep a copy with your backups."
