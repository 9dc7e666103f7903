#!/bin/sh
# Usage: windows-test.sh BUILD [SUITE-OR-TEST...]
# Cross-builds the client, and runs its tests under Wine against a real server on loopback.
set -eu

native=$(realpath "$1")
build=$native/windows
libraries=$build/dependencies/Library
shift
unset MAKEFLAGS MAKELEVEL
export CMAKE_TOOLCHAIN_FILE="$PWD/tests/windows/mingw.cmake"
[ -e "$libraries/lib/libjansson.a" ] || tests/windows/dependencies.sh "$build/dependencies"

# MinGW 10 warns of a float conversion inside its own isnan() and isfinite().
cross_build() {
    source=$1 folder=$2
    shift 2
    cmake -S "$source" -B "$build/$folder" --log-level WARNING -DCMAKE_RULE_MESSAGES=OFF \
        -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_PREFIX_PATH="$libraries" \
        -DCMAKE_C_FLAGS="$WARNINGS -Wno-float-conversion" "$@" >/dev/null
    cmake --build "$build/$folder" --parallel "$(nproc)"
}
cross_build tests/windows static
cross_build . shared -DBUILD_SHARED_LIBS=ON
x86_64-w64-mingw32-gcc -std=c99 -Iclient-c/include client-c/examples/hello.c \
    "$build/shared/client-c/libsaveslot.dll.a" -o "$build/shared/client-c/hello.exe"

work=$(mktemp -d)
chmod 755 "$work" # as root, PostgreSQL runs as another user
SAVESLOT_ADMIN_TOKEN=$(sed -n 's/^#define ADMIN_TOKEN "\(.*\)"$/\1/p' tests/support/server.h) \
    "$native/saveslotd" --listen 127.0.0.1:0 --data "$work/data" --rate-limit off \
    >"$work/out" 2>"$work/log" &
server=$!
trap 'kill $server; wait $server; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
until url=$(grep -s -o -m 1 'http://127.0.0.1:[0-9]*' "$work/out"); do
    kill -0 $server || { cat "$work/log" && exit 1; }
    sleep 0.2
done

# Wine's own C runtime stands in for Microsoft's, and nothing is to be downloaded for it.
export WINEPREFIX="$build/wine" WINEPATH="$libraries/bin" WINEDEBUG=-all LC_ALL=C.UTF-8 \
    WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' no_proxy='*' TEST_SERVER_PORT="${url##*:}"
cd "$work"
failed=
for program in client sync; do
    echo "== $program.exe"
    wine "$build/static/$program.exe" "$@" || failed="$failed $program"
done

echo "== hello.exe, with the DLL, on a store that it shares with Linux"
said=$({
    wine "$build/shared/client-c/hello.exe" "$url"
    "$native/examples/hello" "$url"
    wine "$build/shared/client-c/hello.exe" "$url"
} | tr -d '\r')
echo "$said"
[ "$said" = "$(printf 'Launch %s is on the server.\n' 1 2 3)" ] || failed="$failed hello"
[ -z "$failed" ] || { echo "Failed:$failed" && exit 1; }
