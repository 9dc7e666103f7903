# shellcheck shell=sh
# Sourced from the repository's root. Runs Docker Compose on a copy of the checkout, under a project
# name and on addresses of its own, to leave a real deployment alone.

scripts/packages.sh install docker
work=$(mktemp -d)
other_disk=$(mktemp -d -p /dev/shm)
project=saveslot-test-$$
tar -c --exclude=./build --exclude=node_modules --exclude=.git --exclude=.env \
    --exclude=./docker/backups . | tar -x -C "$work"
unset POSTGRES_PASSWORD SAVESLOT_ADMIN_TOKEN SAVESLOT_SHIP_TO BACKUP_FOLDER COMPOSE_FILE COMPOSE_PROFILES
export PUBLISH=127.0.0.1: PUBLISH_HTTP=127.0.0.1: PUBLISH_HTTPS=127.0.0.1:
export DOMAIN=localhost NETWORK=10.214.$(($$ % 256))

containers() {
    $engine ps --all --quiet --filter "label=com.docker.compose.project=$project" "$@"
}

container() {
    containers --filter "label=com.docker.compose.service=$1"
}

# Without systemd, podman runs a health check only when asked.
# And netavark 1.4 lets a bridge's hardware address change as containers come and go, which cuts the
# others off from their DNS server for a while. Setting the address fixes it.
tend_podman() {
    while sleep 1; do
        bridge=$(podman network inspect --format '{{.NetworkInterface}}' "${project}_default") || continue
        ip link set "$bridge" address "$(cat "/sys/class/net/$bridge/address")" || true
        for each in $(containers); do
            podman healthcheck run "$each" || true
        done
    done
}

helpers=
if docker info >/dev/null 2>&1; then
    engine=docker
    compose="docker compose"
else
    . tests/docker/podman.sh
    engine=podman
    compose=docker-compose
    BASE_IMAGE=$(debian_stand_in "${SUITE:-bookworm}")
    POSTGRES_IMAGE=$(stand_in postgres)
    CADDY_IMAGE=$(stand_in caddy)
    export BASE_IMAGE POSTGRES_IMAGE CADDY_IMAGE DOCKER_HOST="unix://$work/podman.sock"
    export DOCKER_BUILDKIT=0 COMPOSE_DOCKER_CLI_BUILD=0 COMPOSE_HTTP_TIMEOUT=300
    # Debian 12's Compose 1.29 predates `name`, and takes the option that podman adds to a network
    # for a change. A build reaches its packages as this machine does.
    sed -i -e '/^name:/d' -e 's/^    ipam:/&\n      options: {driver: host-local}/' \
        -e 's/^      context: .*/&\n      network: host/' "$work"/docker/*.yaml
    podman system service --time 0 "$DOCKER_HOST" >"$work/podman.log" 2>&1 &
    helpers=$!
    tend_podman >/dev/null 2>&1 &
    helpers="$helpers $!"
fi

compose() {
    (cd "$work/docker" && $compose -p "$project" "$@") >>"$work/log" 2>&1
}

clean_up() {
    compose --profile https down --volumes --remove-orphans || true
    # Without pruning, so that the layers serve the next run.
    $engine images --format '{{.Repository}}' | grep "$project" |
        xargs -r $engine rmi --no-prune >/dev/null
    # shellcheck disable=SC2086 # A list of process ids.
    [ -z "$helpers" ] || kill $helpers
    rm -rf "$work" "$other_disk"
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

show_logs() {
    tail -n 40 "$work/log"
    containers | xargs -r -n 1 $engine logs --tail 10
}

is_healthy() {
    [ "$($engine inspect --format '{{.State.Health.Status}}' "$(container "$1")")" = healthy ]
}
