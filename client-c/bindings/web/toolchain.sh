# shellcheck shell=sh
# Sourced from the repository's root, with DIST_CACHE set. Puts Emscripten on the PATH, and builds the
# client's dependencies with it in $dependencies, unless they are there.

emscripten=$DIST_CACHE/emscripten-4.0.9
# conda-forge pairs this Emscripten with a Binaryen that is too old for it.
export EM_BINARYEN_ROOT="$DIST_CACHE/binaryen-121"
[ -e "$emscripten/bin/emcc" ] || micromamba create --quiet --yes --prefix "$emscripten" \
    --override-channels --channel conda-forge emscripten=4.0.9
[ -e "$EM_BINARYEN_ROOT/bin/wasm-opt" ] || micromamba create --quiet --yes --prefix "$EM_BINARYEN_ROOT" \
    --override-channels --channel conda-forge binaryen=121
[ -e "$DIST_CACHE/sources/versions.txt" ] || client-c/dist/sources.sh "$DIST_CACHE/sources"
PATH=$emscripten/bin:$PATH
unset MAKEFLAGS MAKELEVEL CC CFLAGS LDFLAGS

# Usage: cross_build SOURCE BUILD [CMAKE-OPTION...]
cross_build() {
    source=$1 folder=$2
    shift 2
    cmake -S "$source" -B "$folder" -G Ninja -DSAVESLOT_CURL=OFF "$@" \
        --toolchain "$emscripten/lib/emscripten-4.0.9/cmake/Modules/Platform/Emscripten.cmake" >/dev/null
    said=$(cmake --build "$folder" --parallel "${DIST_JOBS:-$(nproc)}") || { echo "$said" && exit 1; }
}

recipe=$({
    echo "${emscripten##*/} ${DIST_OPTIONS:-}"
    cat client-c/dist/dependencies/* "$DIST_CACHE/sources/versions.txt"
} | sha256sum | cut -c 1-12)
dependencies=$DIST_CACHE/web-$recipe
if [ ! -d "$dependencies" ]; then
    echo "Building the dependencies for the web"
    rm -rf "$DIST_CACHE/web.build"
    # shellcheck disable=SC2086 # One word an option.
    cross_build client-c/dist/dependencies "$DIST_CACHE/web.build" \
        -DSAVESLOT_SOURCES="$DIST_CACHE/sources" ${DIST_OPTIONS:-}
    cmake --install "$DIST_CACHE/web.build" --prefix "$DIST_CACHE/web.build/prefix" >/dev/null
    mv "$DIST_CACHE/web.build/prefix" "$dependencies"
    rm -rf "$DIST_CACHE/web.build"
fi
