# shellcheck shell=sh
# Sourced from the repository's root, with $platform and DIST_CACHE set. Fetches the compiler and
# the sources, and builds the platform's dependencies in $dependencies, unless they are there.

options=${DIST_OPTIONS:-}
system_libraries=
# shellcheck disable=SC2034,SC2154 # The caller sets the one and reads the other.
case $platform in
linux-x86_64) ZIG_TARGET=x86_64-linux-gnu.2.28 ;;
linux-arm64) ZIG_TARGET=aarch64-linux-gnu.2.28 ;;
windows-x86_64)
    ZIG_TARGET=x86_64-windows-gnu
    system_libraries='-ladvapi32 -lbcrypt -lcrypt32 -liphlpapi -lsecur32 -lws2_32'
    ;;
macos-arm64)
    ZIG_TARGET=aarch64-macos.11.0
    # zig's linker takes no list of exports here, and that option marks libcurl's API for export.
    options="$options -DCURL_HIDDEN_SYMBOLS=OFF"
    ;;
*) echo "There is no platform '$platform'. See docs/building.md." >&2 && exit 1 ;;
esac

zig_version=0.15.2
zig=$DIST_CACHE/zig-$zig_version
unset MAKEFLAGS MAKELEVEL CC CFLAGS LDFLAGS
export ZIG_TARGET ZIG_GLOBAL_CACHE_DIR="$DIST_CACHE/zig-cache" \
    ZIG_LOCAL_CACHE_DIR="$DIST_CACHE/zig-cache" PATH="$PATH:$zig/bin"

if [ "$(zig version 2>/dev/null)" != $zig_version ]; then
    command -v micromamba >/dev/null ||
        { echo "This needs zig $zig_version on the PATH, or micromamba to fetch it." >&2 && exit 1; }
    [ -e "$zig/bin/zig" ] || micromamba create --quiet --yes --prefix "$zig" \
        --override-channels --channel conda-forge zig=$zig_version
    PATH=$zig/bin:$PATH
fi
[ -e "$DIST_CACHE/sources/versions.txt" ] || client-c/dist/sources.sh "$DIST_CACHE/sources"

# Usage: cross_build SOURCE BUILD [CMAKE-OPTION...]
cross_build() {
    source=$1 folder=$2
    shift 2
    cmake -S "$source" -B "$folder" -G Ninja --toolchain "$PWD/client-c/dist/zig.cmake" "$@" >/dev/null
    said=$(cmake --build "$folder" --parallel "${DIST_JOBS:-$(nproc)}") || { echo "$said" && exit 1; }
}

# They are built again only when what they are made from changes.
recipe=$({
    echo "$ZIG_TARGET $zig_version $options"
    cat client-c/dist/zig.cmake client-c/dist/dependencies/* "$DIST_CACHE/sources/versions.txt"
} | sha256sum | cut -c 1-12)
dependencies=$DIST_CACHE/$platform-$recipe
if [ ! -d "$dependencies" ]; then
    echo "Building the dependencies for $platform"
    rm -rf "$DIST_CACHE/$platform.build"
    # shellcheck disable=SC2086 # One word an option.
    cross_build client-c/dist/dependencies "$DIST_CACHE/$platform.build" \
        -DSAVESLOT_SOURCES="$DIST_CACHE/sources" $options
    cmake --install "$DIST_CACHE/$platform.build" --prefix "$DIST_CACHE/$platform.build/prefix" >/dev/null
    mv "$DIST_CACHE/$platform.build/prefix" "$dependencies"
    rm -rf "$DIST_CACHE/$platform.build"
fi
