#!/bin/bash
# Run inside deb-test.sh's container, with the package installed. Sets each scene of
# docs/operations.md, runs its commands as they are written there, and checks what they did.
set -eu -o pipefail
# shellcheck source=tests/docker/check.sh
. /given/check.sh

cd "$(mktemp -d)"
version=$(ls /etc/postgresql)
export SAVESLOT_HOME=$PWD/home
cp /given/saveslot.deb saveslot_new.deb

show_logs() {
    tail -n 30 log
    journalctl --no-pager --lines 10 --unit saveslot
}

commands() {
    code_blocks /given/operations.md "$@"
}

follow() {
    commands "$@" >steps.sh && bash -ex -o pipefail steps.sh >>log 2>&1
}

save() {
    echo "$1" | saveslot put quick - "${@:2}" >>log
}

head_is() {
    [ "$(saveslot get quick)" = "$1" ]
}

finds_a_save() {
    echo 'a long password' | saveslot register ann >>log || return
    for level in {1..8}; do
        save "level $level" || return
    done
    follow '"My save is gone"' && head_is 'level 7'
}

# The advice in the section's table.
undeletes_and_resolves() {
    saveslot rm quick >>log && saveslot restore quick --as ann >>log && head_is 'level 7' &&
        save elsewhere --base 1 --on-conflict keep && saveslot resolve quick head --as ann >>log &&
        head_is 'level 7'
}

undoes_a_release() {
    save broken --build 1.4.2 --force && follow 'Undo a bad release' && head_is 'level 7'
}

undoes_a_delete_by_time() {
    local since
    since=$(date -u +%FT%T.%6NZ)
    saveslot rm quick --force >>log &&
        saveslot admin rollback plan --since "$since" --until "$(date -u +%FT%T.%6NZ)" >>log &&
        saveslot admin rollback apply 2 >>log && head_is 'level 7'
}

admits() {
    SAVESLOT_ADMIN_TOKEN=$1 saveslot admin game get >>log 2>&1
}

replaces_tokens() {
    local old
    old=$(cat /etc/saveslot/admin-token)
    follow Keys && admits "$(tail -n 1 log)" && admits "$(cat /etc/saveslot/admin-token)" && ! admits "$old"
}

# Usage: revokes token|key
revokes() {
    local id token
    saveslot admin "$1" add brief --json >added 2>>log &&
        id=$(sed -En 's/.*"id": *"?([^",]*).*/\1/p' added) && token=$(sed -En 's/.*"token": *"([^"]*).*/\1/p' added) &&
        admits "$token" && saveslot admin "$1" rm "$id" >>log 2>&1 && ! admits "$token"
}

restores_everything() {
    follow Backups 1 && BACKUP=$(echo /var/backups/saveslot-?.backup) && export BACKUP &&
        save 'after the backup' --force && follow 'Restore everything' 1 && head_is 'level 7'
}

# As if the server had been there for days.
tests_a_nightly_backup() {
    touch -d '2 days ago' /var/lib/saveslot/postgres/PG_VERSION && systemctl restart saveslot &&
        eventually compgen -G '/var/lib/saveslot/backups/*.backup' >>log && follow Backups 2
}

is_shipping() {
    saveslot admin overview --json | grep -q '"working"'
}

ships_to_another_disk() {
    mount -t tmpfs tmpfs /mnt && install -d -o saveslot /mnt/saveslot &&
        printf '[Service]\nReadWritePaths=/mnt/saveslot\n' |
        install -D -m 644 /dev/stdin /etc/systemd/system/saveslot.service.d/ship.conf &&
        systemctl daemon-reload &&
        SHIP_TO=/mnt/saveslot PASSPHRASE='only for this test' follow 'Continuous backup' &&
        eventually is_shipping
}

recovers_to_before_a_mistake() {
    local before
    sleep 1 && save 'level 7' --force && before=$(date -u +%FT%T.%NZ) && saveslot rm quick --purge --yes >>log &&
        WHEN=$before follow Recover 1 && head_is 'level 7' && eventually is_shipping &&
        sed -i /SHIP/d /etc/default/saveslot
}

recovers_one_save() {
    saveslot rm quick --purge --yes >>log && follow 'One save from a backup' && head_is 'level 7'
}

upgrades() {
    local before
    before=$(pgrep saveslotd)
    cp /etc/saveslot/admin-token token.before
    follow Upgrades && [ "$(pgrep saveslotd)" != "$before" ] && head_is 'level 7' &&
        cmp /etc/saveslot/admin-token token.before
}

# Debian's own cluster is the primary, and its standby will be on the next port.
moves_out() {
    pg_ctlcluster "$version" main restart &&
        sudo -iu postgres psql -qc "CREATE USER game PASSWORD 'secret'" \
            -c "CREATE DATABASE game OWNER game ENCODING UTF8 TEMPLATE template0" &&
        URL=postgresql://game:secret@127.0.0.1:5432,127.0.0.1:5433/game follow 'Move to your own PostgreSQL' &&
        head_is 'level 7' && [ ! -e /var/lib/saveslot/postgres ]
}

fails_over() {
    local standby=/var/lib/postgresql/$version/standby
    pg_createcluster --port 5433 "$version" standby >>log && rm -r "$standby" &&
        sudo -iu postgres pg_basebackup --write-recovery-conf --checkpoint=fast -D "$standby" &&
        pg_ctlcluster "$version" standby start && follow Failover 1 && save 'level 9' --force &&
        pg_ctlcluster --mode immediate "$version" main stop || return
    commands Failover 2 | sed 's/psql/& --port 5433/' | bash >>log &&
        eventually head_is 'level 9' && save 'level 10'
}

eval "$(commands Operations)"
check "the runbook finds a lost save" finds_a_save
check "it undeletes, and settles a conflict" undeletes_and_resolves
check "it undoes a bad release" undoes_a_release
check "it undoes a delete, by its time" undoes_a_delete_by_time
check "it adds keys and replaces tokens" replaces_tokens
check "it revokes an admin token" revokes token
check "it revokes a server key" revokes key
check "it tests a nightly backup" tests_a_nightly_backup
check "it backs up and restores everything" restores_everything
check "it starts a continuous backup" ships_to_another_disk
check "it recovers to just before a mistake" recovers_to_before_a_mistake
check "it recovers a purged save from a backup" recovers_one_save
check "it shows what fills the disk" follow 'A full disk'
check "it checks for damage" follow Damage
check "it upgrades" upgrades
check "it moves to another PostgreSQL" moves_out
check "it fails over" fails_over
report
