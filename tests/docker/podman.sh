# shellcheck shell=sh
# Sourced from the repository's root. Sets podman up to work with no image registry, by making
# stand-ins for the images from Debian's packages. They are kept for next time.

if [ "$(id -u)" != 0 ]; then
    echo "This test uses podman, as root: run it with sudo." >&2
    exit 1
fi
scripts/packages.sh install podman

# The OCI image format has no health checks.
export CONTAINERS_CONF="$PWD/tests/docker/containers.conf" BUILDAH_FORMAT=docker

# Usage: debian_stand_in SUITE. Prints the image's name.
debian_stand_in() {
    image=localhost/saveslot-stand-in-debian:$1
    if ! podman image exists "$image"; then
        echo "Making $image" >&2
        archive=$(mktemp --suffix=.tar)
        # The image reaches its packages the way this machine does.
        mmdebstrap --quiet --variant=minbase \
            --aptopt="$(apt-config dump | grep -iE '^Acquire::(https?::Proxy|Check-)' || echo '#')" \
            "$1" "$archive" >&2 &&
            podman import --quiet "$archive" "$image" >&2
        rm "$archive"
    fi
    podman image exists "$image" && echo "$image"
}

# Usage: stand_in NAME. Builds the image in tests/docker/NAME, on Debian 12, and prints its name.
stand_in() {
    podman build --quiet --network host --build-arg BASE_IMAGE="$(debian_stand_in bookworm)" \
        --tag "localhost/saveslot-stand-in-$1" "tests/docker/$1" >&2 &&
        echo "localhost/saveslot-stand-in-$1"
}
