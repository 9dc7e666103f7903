#!/bin/sh
# Builds a game in C99 and C++ outside the checkout, in each way that CMake offers, and plays it.
set -eu

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/repository" "$work/game"
# Without the server's sources, to show that it needs none of them.
cp -R CMakeLists.txt Makefile client-c common "$work/repository"
cp tests/games/fixtures/CMakeLists.txt tests/games/fixtures/game.cpp client-c/examples/hello.c \
    "$work/game"
cd "$work"
unset MAKEFLAGS GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
export GIT_CONFIG_GLOBAL=/dev/null
git -C repository init --quiet --initial-branch main
git -C repository add .
git -C repository -c user.name=test -c user.email=test commit --quiet --message test

quietly() {
    "$@" >log 2>&1 || { cat log && exit 1; }
}

expect() {
    said=$("$1")
    [ "$said" = "$2" ] || { echo "$1 said '$said', not '$2'" && exit 1; }
}

launches=0
try() {
    way=$1 folder=$2
    shift 2
    rm -f "$folder/hello" "$folder/game"
    quietly cmake -S game -B "$folder" -DWAY="$way" "$@"
    quietly cmake --build "$folder" --parallel "$(nproc)"
    launches=$((launches + 1))
    expect "$folder/hello" "Launch $launches is saved here."
    expect "$folder/game" "Nobody has ${launches}0 gold."
    if grep -Ei 'microhttpd|libpq|gnutls|utf8proc|libarchive' "$folder/CMakeCache.txt"; then
        echo "The client needs one of the server's libraries." && exit 1
    fi
    echo "$way: passed"
}

try FetchContent build -DREPOSITORY="file://$work/repository"
try add_subdirectory build -DSAVESLOT_INSTALL=ON
quietly cmake --install build --prefix "$work/installed"
ONLY='stack_protector stack_probes branch_targets' "$checkout/tests/hardening/check.sh" installed/lib*/libsaveslot.a
mv installed 'moved here'
rm -r repository build
try find_package found -DCMAKE_PREFIX_PATH="$work/moved here"
