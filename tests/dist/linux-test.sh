#!/bin/sh
# Usage: linux-test.sh PLATFORM BUILD [SUITE-OR-TEST...]
# Runs the client's tests on a platform's shared library, against this system's server.
set -eu

platform=$1
native=$(realpath "$2")
stage=$native/dist-work/$platform/stage
library=$native/dist/$platform/lib/libsaveslot.so
shift 2

# Fetches Debian's arm64 builds of the tests' own libraries, without installing them.
fetch_arm64_root() {
    rm -rf "$1.new"
    mkdir -p "$1.new/apt/lists/partial" "$1.new/apt/debs/partial"
    (
        cd "$1.new/apt"
        touch status
        # shellcheck disable=SC2016 # These variables are apt's.
        apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Created-By: Packages' \
            "Codename: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sort -u >sources.list
        set -- -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- \
            -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::status=$PWD/status" \
            -o "Dir::Cache=$PWD" -o "Dir::Cache::Archives=$PWD/debs" -o APT::Architecture=arm64 \
            -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
        apt-get "$@" update
        apt-get "$@" --download-only --no-install-recommends install check libc6-dev \
            libcurl4-openssl-dev libjansson-dev libpq-dev libsodium-dev libsqlite3-dev libzstd-dev \
            nettle-dev
        for deb in debs/*.deb; do dpkg-deb -x "$deb" ..; done
    )
    rm -r "$1.new/apt"
    mv "$1.new" "$1"
    find "$1" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done
}

# Usage: build_programs BUILD [MAKE-ARGUMENT...]
build_programs() {
    programs=$1/tests
    build=$1
    shift
    rm -f "$programs/client.dist" "$programs/sync.dist"
    make --silent --no-print-directory BUILD="$build" DIST_LIBRARY="$library" "$@" \
        "$programs/client.dist" "$programs/sync.dist"
}

if [ "$platform" = linux-x86_64 ]; then
    emulator=
    build_programs "$(realpath --relative-to=. "$native")"
    [ -d "$DIST_CACHE/glibc-2.28" ] || micromamba create --quiet --yes --override-channels \
        --channel conda-forge --prefix "$DIST_CACHE/glibc-2.28" sysroot_linux-64=2.28
    export OLD_GLIBC="$DIST_CACHE/glibc-2.28/x86_64-conda-linux-gnu/sysroot/lib64"
    suites='bare it_can_be_closed_and_unloaded_while_a_name_lookup_hangs'
else
    scripts/packages.sh install arm64
    root=$DIST_CACHE/arm64-root triple=aarch64-linux-gnu
    [ -d "$root" ] || fetch_arm64_root "$root"
    emulator="qemu-aarch64 -L $root"
    PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$triple/pkgconfig \
        build_programs "$stage/build" CC="$triple-gcc --sysroot=$root" CFLAGS=-O1 \
        LDFLAGS="-L$root/usr/lib/$triple -Wl,-rpath-link,$root/usr/lib/$triple:$root/lib/$triple"
    export CK_TIMEOUT_MULTIPLIER=10 SLOWDOWN=50
    suites=
fi

# The tests find the programs that they start beside their own folder.
mkdir -p "$stage/tests"
ln -sf "$native/saveslotd" "$native/saveslot" "$library" "$stage/../hello" "$stage/../hello-static" "$stage"
for program in client sync; do
    if llvm-nm --defined-only "$programs/$program.dist" | grep -E ' saveslot_(sync_)?open$'; then
        echo "$program.dist would test its own copy of the library." >&2 && exit 1
    fi
    cp "$programs/$program.dist" "$stage/tests"
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$emulator" "$stage/tests/$program.dist" >"$stage/tests/$program"
    chmod +x "$stage/tests/$program"
done

# The suites of the tool and of `make install` do not use this library.
for file in tests/client/*.c; do
    suite=$(basename "$file" .c)
    case $suite in
    cli_* | install) ;;
    *) ! grep -q '^TEST' "$file" || suites="$suites $suite" ;;
    esac
done
if [ $# -gt 0 ]; then
    exec "$stage/tests/${PROGRAM:-client}" "$@"
fi
# shellcheck disable=SC2086 # One word a suite.
"$stage/tests/client" $suites
"$stage/tests/sync"
