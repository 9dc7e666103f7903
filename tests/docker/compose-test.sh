#!/bin/sh
# Builds and runs docker/compose.yaml as an operator would: save, destroy the containers, bring
# them up again, load. It works on a copy, under its own project name, to leave a real one alone.
set -eu
cd "$(dirname "$0")/../.."
scripts/packages.sh install docker
. tests/docker/check.sh

if docker info >/dev/null 2>&1; then
    engine=docker
    compose="docker compose"
else
    . tests/docker/podman.sh
    engine=podman
    compose="podman-compose --podman-build-args=--network=host"
    BASE_IMAGE=$(debian_stand_in bookworm)
    POSTGRES_IMAGE=$(postgres_stand_in "$BASE_IMAGE")
    export BASE_IMAGE POSTGRES_IMAGE
fi

work=$(mktemp -d)
project=saveslot-test-$$
unset POSTGRES_PASSWORD SAVESLOT_ADMIN_TOKEN
export PUBLISH=127.0.0.1:

compose() {
    (cd "$work/docker" && $compose -p "$project" "$@") >>"$work/log" 2>&1
}

clean_up() {
    compose down --volumes || true
    $engine images --quiet --filter "reference=*$project*" | xargs -r $engine rmi >/dev/null
    $engine network ls --quiet --filter "name=$project" | xargs -r $engine network rm >/dev/null
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

show_logs() {
    tail -n 40 "$work/log"
    [ -z "${server:-}" ] || $engine logs --tail 20 "$server"
}

containers() {
    $engine ps --all --quiet --filter "label=com.docker.compose.project=$project" "$@"
}

# Without systemd, podman runs a health check only when asked.
is_healthy() {
    [ $engine = docker ] || podman healthcheck run "$server" >/dev/null 2>&1
    [ "$($engine inspect --format '{{.State.Health.Status}}' "$server")" = healthy ]
}

comes_up_healthy() {
    compose up -d
    server=$(containers --filter label=com.docker.compose.service=server)
    for _ in $(seq 90); do
        if is_healthy; then
            url=http://$($engine port "$server" 8080)
            return
        fi
        sleep 1
    done
    return 1
}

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
        "$work/docker/setup.sh" >/dev/null && cmp "$work/docker/.env" "$work/first.env"
}

builds() {
    compose build && [ -n "$($engine images --quiet --filter "reference=*$project*")" ]
}

is_not_root() {
    [ "$($engine exec "$server" id -u)" -gt 0 ]
}

admin_token_works() {
    call "$(sed -n 's/^SAVESLOT_ADMIN_TOKEN=//p' "$work/first.env")" /v1/admin/games/default -o /dev/null
}

logs_hold_no_secret() {
    cut -d= -f2 "$work/first.env" >"$work/secrets"
    $engine logs "$server" >"$work/server.log" 2>&1 && ! grep -qFf "$work/secrets" "$work/server.log"
}

# Large enough to pass through the spool folder, which the image's user must be able to write.
saves() {
    head -c 5000000 /dev/urandom >"$work/save"
    player=$(curl -fsS --noproxy '*' "$url/v1/sessions" -d "{\"device_key\": \"$(printf %032d $$)\"}" |
        sed -n 's/.*"token" *: *"\([^"]*\)".*/\1/p')
    call "$player" /v1/slots/quick -T "$work/save" -o /dev/null
}

stops_cleanly() {
    $engine stop "$server" >>"$work/log" 2>&1 &&
        [ "$($engine inspect --format '{{.State.ExitCode}}' "$server")" = 0 ]
}

is_destroyed() {
    compose down && [ -z "$(containers)" ]
}

loads() {
    call "$player" /v1/slots/quick | cmp - "$work/save"
}

tar -c --exclude=./build --exclude=node_modules --exclude=.git --exclude=.env . | tar -x -C "$work"
echo "Testing with $engine"
check "there is no default password" refuses_without_secrets
check "setup.sh writes the secrets once" setup_keeps_its_secrets
check "the image builds" builds
check "the server becomes healthy" comes_up_healthy
check "it does not run as root" is_not_root
check "the admin token from .env works" admin_token_works
check "a player saves" saves
check "its log holds no secret" logs_hold_no_secret
check "it stops cleanly" stops_cleanly
check "the containers are destroyed" is_destroyed
check "new containers become healthy" comes_up_healthy
check "the save loads, byte for byte" loads
report
