#!/bin/sh
# Usage, as root: apt-install.sh PACKAGE[|ALTERNATIVE]...
# Installs programs without their services. saveslot and its tests start their own PostgreSQL and
# proxies, so nothing here is started, restarted, or left to start at boot.
set -eu

PATH=$PATH:/usr/sbin:/sbin
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 SAVESLOT_INSTALLING=1
policy=/usr/sbin/policy-rc.d
no_cluster=/etc/postgresql-common/createcluster.d/saveslot-install.conf

# One installation at a time, as they share the two files above.
exec 9</etc/apt
flock 9

clean_up() {
    rm -f "$no_cluster"
    if grep -qs SAVESLOT_INSTALLING "$policy"; then
        rm "$policy"
    fi
    services_at_boot | grep -vxF "${services_before:--}" | xargs -r rm
}

# The links that start a service at boot. Those of a newly installed test tool are removed.
services_at_boot() {
    find /etc/systemd/system /etc/rc?.d -type l 2>/dev/null |
        grep -E '/(S[0-9]+)?(caddy|nginx|pgbouncer|prometheus)(\.service)?$' || true
}
services_before=$(services_at_boot)
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

# Packages ask this program before they touch a service. Ours refuses only this script's children,
# so it is harmless if a power cut leaves it behind. A machine's own policy stays in charge.
if [ ! -e "$policy" ]; then
    cat >"$policy" <<'END'
#!/bin/sh
[ -z "$SAVESLOT_INSTALLING" ] || exit 101
END
    chmod 755 "$policy"
fi
mkdir -p "$(dirname "$no_cluster")"
echo 'create_main_cluster = false' >"$no_cluster"

# One broken source fails the update, though the others may have all that we need.
apt-get -qq update || echo "Some package lists could not be updated; trying with the rest." >&2
apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 \
    satisfy --no-install-recommends --no-remove "$@" </dev/null
