#!/bin/sh
# Builds and runs what is in docker/ as an operator would.
set -eu
cd "$(dirname "$0")/../.."
. tests/docker/check.sh
. tests/docker/compose.sh

backups=$work/docker/backups

call() {
    token=$1
    path=$2
    shift 2
    curl -fsS --noproxy '*' --max-time 60 -H "Authorization: Bearer $token" "$url$path" "$@"
}

refuses_without_secrets() {
    ! compose up -d && [ -z "$(containers)" ]
}

setup_keeps_its_secrets() {
    "$work/docker/setup.sh" >/dev/null && cp "$work/docker/.env" "$work/first.env" &&
        "$work/docker/setup.sh" >/dev/null && cmp "$work/docker/.env" "$work/first.env" &&
        echo SAVESLOT_LOG_REQUESTS=all >>"$work/docker/.env"
}

comes_up_healthy() {
    compose up -d && eventually is_healthy server && [ -z "$(container caddy)" ] &&
        url=http://$($engine port "$(container server)" 8080)
}

is_not_root() {
    [ "$($engine exec "$(container server)" id -u)" -gt 0 ]
}

admin_token_works() {
    call "$(sed -n 's/^SAVESLOT_ADMIN_TOKEN=//p' "$work/first.env")" /v1/admin/games/default -o /dev/null
}

logs_hold_no_secret() {
    cut -d= -f2 "$work/first.env" >"$work/secrets"
    containers | xargs -n 1 $engine logs >"$work/all.log" 2>&1 && ! grep -qFf "$work/secrets" "$work/all.log"
}

signs_in() {
    player=$(curl -fsS --noproxy '*' "$url/v1/sessions" -d "{\"device_key\": \"$(printf %032d $$)\"}" |
        sed -n 's/.*"token" *: *"\([^"]*\)".*/\1/p')
}

# Large enough to pass through the spool folder, which the image's user must be able to write.
saves() {
    head -c 5000000 /dev/urandom >"$work/save"
    call "$player" '/v1/slots/quick?on_conflict=overwrite' -T "$work/save" -o /dev/null
}

loads() {
    call "$player" /v1/slots/quick | cmp - "$work/save"
}

saves_and_loads() {
    saves && loads
}

stops_cleanly() {
    compose stop "$1" && [ "$($engine inspect --format '{{.State.ExitCode}}' "$(container "$1")")" = 0 ]
}

is_destroyed() {
    compose down && [ -z "$(containers)" ]
}

# The files are root's, so they are handled in the container.
in_backups() {
    $engine exec "$(container backup)" sh -c "$1"
}

has_backups() {
    [ "$(in_backups 'echo *')" = "$*" ]
}

# As after nine nights, one of them cut short, and with tonight's still to come.
keeps_a_week() {
    tonight=$(in_backups 'echo nightly-*.backup')
    # shellcheck disable=SC2016 # the container expands it
    compose exec -T database sh -c 'touch -d "9 days ago" "$PGDATA/PG_VERSION"' &&
        in_backups "rm $tonight; touch mine.backup nightly-2001-01-09.backup.partial-abcdef" &&
        in_backups "touch $(seq -s ' ' -f nightly-2001-01-%02g.backup 1 8)" &&
        compose restart backup &&
        eventually has_backups mine.backup "$(seq -s ' ' -f nightly-2001-01-%02g.backup 3 8)" "$tonight"
}

has_failed_to_back_up() {
    $engine logs "$(container backup)" 2>&1 | grep 'no backup was made' >/dev/null
}

a_failure_removes_nothing() {
    in_backups "mv $tonight latest; touch nightly-2001-01-01.backup nightly-2001-01-02.backup" &&
        compose stop database && compose restart backup &&
        eventually has_failed_to_back_up &&
        has_backups latest mine.backup "$(seq -s ' ' -f nightly-2001-01-%02g.backup 1 8)" &&
        in_backups "mv latest $tonight"
}

saveslotd() {
    compose exec -T backup saveslotd "$@"
}

refuses_to_restore_over_data() {
    ! saveslotd restore "$tonight" && grep -q 'already holds data' "$work/log"
}

# The runbook's lines, on this test's own project, volume and backup.
follow() {
    code_blocks docs/operations.md "$@" | sed \
        -Ee 's/docker compose (exec|run)/& -T/; s/docker compose/compose/g' \
        -e "s/docker volume rm saveslot/$engine volume rm $project/; s/nightly-.*backup/$tonight/" >"$work/steps"
    while read -r step; do
        eval "$step" </dev/null >/dev/null || return
    done <"$work/steps"
}

restores_as_the_runbook_says() {
    follow 'Restore everything' 2 && [ -s "$backups/last.backup" ]
}

# A new version number stands for a `git pull`.
upgrades_one_server() {
    before=$(container server)
    sed -i 's/^VERSION := .*/&-next/' "$work/Makefile"
    compose up -d --build --no-deps server && [ "$(container server)" != "$before" ] &&
        eventually is_healthy server
}

# With the name localhost, Caddy is its own authority and asks no public one.
serves_https() {
    compose "$@" up -d --remove-orphans || return
    url=https://localhost:$($engine port "$(container caddy)" 443 | cut -d: -f2)
    export CURL_CA_BUNDLE="$work/root.crt"
    eventually $engine cp "$(container caddy):/data/caddy/pki/authorities/local/root.crt" "$work" &&
        eventually call "$player" /readyz -o /dev/null
}

# This machine reaches a container from the network's gateway.
logs_the_real_address() {
    call "$player" "/v1/$1" -H 'X-Forwarded-For: 192.0.2.1' -o /dev/null &&
        eventually logged "/v1/$1\".*\"$NETWORK.1\""
}

logged() {
    $engine logs "$(container "${2:-server}")" 2>&1 | grep "$1" >/dev/null
}

# This machine stands for a proxy in front of Caddy.
passes_on_an_outer_proxys_addresses() {
    echo "SAVESLOT_TRUSTED_PROXY=192.0.2.200,$NETWORK.1/32" >>"$work/docker/.env" &&
        serves_https --profile https &&
        call "$player" /v1/settings -H 'X-Forwarded-For: 192.0.2.9, 192.0.2.1' -o /dev/null &&
        eventually logged '/v1/settings".*"192.0.2.1"'
}

is_shipping() {
    call "$(sed -n 's/^SAVESLOT_ADMIN_TOKEN=//p' "$work/docker/.env")" /metrics | grep -q 'state="working"} 1'
}

ship_to_another_disk() {
    chmod 755 "$other_disk"
    printf '%s\n' "BACKUP_FOLDER=$other_disk" SAVESLOT_SHIP_TO=/backups/continuous \
        'SAVESLOT_SHIP_PASSPHRASE=only for this test' >>"$work/docker/.env"
}

ships() {
    ship_to_another_disk && comes_up_healthy && eventually is_shipping
}

# With new secrets, as on another machine. The last save is only in the log.
recovers_as_the_runbook_says() {
    saves && compose down --volumes && rm "$work/docker/.env" && "$work/docker/setup.sh" >/dev/null &&
        ship_to_another_disk && follow Recover 2 && comes_up_healthy && loads && eventually is_shipping
}

# The volume becomes a disk of 300 MiB in memory, where nothing but the defaults stops the saves.
refuses_writes_before_the_disk_is_full() {
    compose --profile https down --volumes --remove-orphans && sed -i /SHIP/d "$work/docker/.env" &&
        sed -i '/^volumes:/,$ s/^  database:/& {driver_opts: {type: tmpfs, device: tmpfs, o: nr_blocks=76800}}/' \
            "$work/docker/compose.yaml" && comes_up_healthy && signs_in && saves || return
    for slot in $(seq 100); do
        head -c 5000000 /dev/urandom | call "$player" "/v1/slots/$slot" -T - -o /dev/null 2>"$work/refusal" || break
    done
    grep -q 507 "$work/refusal" && loads && ! logged 'No space left' database
}

both_serve() {
    call "$player" /v1/journals -o /dev/null && logged /v1/journals && logged /v1/journals server2
}

# Usage: serves_during COMMAND...
serves_during() {
    "$@" &
    job=$!
    while kill -0 $job 2>/dev/null; do
        call "$player" /v1/progress -d '{}' -o /dev/null || return
    done
    wait $job
}

echo "Testing with $engine"
check "there is no default password" refuses_without_secrets
check "setup.sh writes the secrets once" setup_keeps_its_secrets
check "the images build" compose build
check "the server becomes healthy, with no proxy" comes_up_healthy
check "it does not run as root" is_not_root
check "the admin token from .env works" admin_token_works
check "a player signs in" signs_in
check "a player saves" saves
check "a caller can't choose the address that it is known by" logs_the_real_address me
check "it stops cleanly" stops_cleanly server
check "the containers are destroyed" is_destroyed
check "new containers become healthy" comes_up_healthy
check "the save loads, byte for byte" loads

check "a backup is taken" eventually is_healthy backup
check "it passes a test-restore" saveslotd test-restore
check "the next one leaves a week's, and other files" keeps_a_week
check "a restore over data is refused" refuses_to_restore_over_data
check "no log holds a secret" logs_hold_no_secret
check "a failed backup removes nothing" a_failure_removes_nothing
check "the runbook erases the database and restores a backup" restores_as_the_runbook_says
check "the check finds no fault" saveslotd check
check "the server starts on it" comes_up_healthy
check "the save loads from it" loads

check "the profile https serves HTTPS" serves_https --profile https
check "a player saves and loads through it" saves_and_loads
check "the server sees the caller's address, not Caddy's" logs_the_real_address stats
check "and the address that a named proxy before Caddy gives" passes_on_an_outer_proxys_addresses

export COMPOSE_FILE=compose.cluster.yaml
check "two servers come up behind Caddy" serves_https
check "the save is there" loads
check "both serve" eventually both_serve
check "no request fails while one stops" serves_during stops_cleanly server
check "the other saves and loads" saves_and_loads
check "no request fails while one is upgraded" serves_during upgrades_one_server
check "its log can be read" compose logs server
compose down

unset COMPOSE_FILE
check "one setting starts the continuous backup" ships
check "the runbook recovers a lost volume from it" recovers_as_the_runbook_says
check "writes are refused before the database's disk is full" refuses_writes_before_the_disk_is_full
report
