#!/bin/sh
# Usage: windows-test.sh BUILD [SUITE-OR-TEST...]
# Runs the client's tests on the DLL of make dist under Wine, against a real server on loopback.
set -eu

native=$(realpath "$1")
platform=windows-x86_64
build=$native/dist-work/$platform
dist=$native/dist/$platform/lib
shift
scripts/packages.sh install windows
# shellcheck source=client-c/dist/platform.sh
. client-c/dist/platform.sh
cross_build tests/windows "$build/tests" -DSAVESLOT_DEPENDENCIES="$dependencies" \
    -DCMAKE_C_FLAGS='-O1 -g0' -DIMPORT_LIBRARY="$dist/saveslot.lib" \
    -DINNER_LIBRARY="$build/client-c/libsaveslot.a"
for program in client sync; do
    llvm-readobj --coff-imports "$build/tests/$program.exe" | grep -Eq 'saveslot_(sync_)?open ' ||
        { echo "$program.exe would test its own copy of the library." >&2 && exit 1; }
done
cp "$build/hello" "$build/tests/hello.exe"
cp "$build/hello-static" "$build/tests/hello-static.exe"

work=$(mktemp -d)
chmod 755 "$work" # as root, PostgreSQL runs as another user
SAVESLOT_ADMIN_TOKEN=$(sed -n 's/^#define ADMIN_TOKEN "\(.*\)"$/\1/p' tests/support/server.h) \
    "$native/saveslotd" --listen 127.0.0.1:0 --data "$work/data" --rate-limit off \
    >"$work/out" 2>"$work/log" &
server=$!
started=$server
# shellcheck disable=SC2086 # One word a process.
trap 'kill $started; wait; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
until url=$(grep -s -o -m 1 'http://127.0.0.1:[0-9]*' "$work/out"); do
    kill -0 $server || { cat "$work/log" && exit 1; }
    sleep 0.2
done

# Usage: start_tls FOLDER NAME. Leaves its certificate and its address in the folder.
start_tls() {
    folder=$work/$1
    mkdir "$folder"
    openssl req -x509 -newkey rsa:2048 -nodes -subj "/CN=$1" -addext "subjectAltName=$2" \
        -keyout "$folder/key.pem" -out "$folder/certificate.pem" 2>/dev/null
    port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => {
        console.log(String(s.address().port)); s.close(); })')
    sed -e "s|PROXY_PORT|$port|; s|SERVER_URL|$url|; s|LISTEN_OPTIONS|ssl|" \
        -e "s|DIRECTIVES|ssl_certificate certificate.pem; ssl_certificate_key key.pem;|" \
        tests/support/nginx.conf >"$folder/nginx.conf"
    PATH=$PATH:/usr/sbin nginx -p "$folder" -c nginx.conf -e error.log &
    started="$started $!"
    printf 'https://127.0.0.1:%s' "$port" >"$folder/url"
}
start_tls named IP:127.0.0.1,DNS:localhost
start_tls misnamed DNS:saves.example

# Wine's own C runtime stands in for Microsoft's, and nothing is to be downloaded for it.
export WINEPREFIX="$DIST_CACHE/wine" WINEPATH="$dist" WINEDEBUG=-all LC_ALL=C.UTF-8 \
    WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' no_proxy='*' TEST_SERVER_PORT="${url##*:}"
cd "$work"
failed=
for program in client sync; do
    echo "== $program.exe"
    wine "$build/tests/$program.exe" "$@" || failed="$failed $program"
done

echo "== hello.exe, on a store that it shares with Linux, before and after Windows trusts the server"
# Wine matches only a name against the system's certificates, and not a number.
named=$(sed s/127.0.0.1/localhost/ named/url)
said=$({
    wine "$build/tests/hello.exe" "$named"
    for folder in named misnamed; do
        openssl x509 -in $folder/certificate.pem -outform DER | wine "$build/tests/trust.exe"
    done
    wine "$build/tests/hello.exe" "$(sed s/127.0.0.1/localhost/ misnamed/url)"
    "$native/examples/hello" "$url"
    wine "$build/tests/hello.exe" "$named"
    wine "$build/tests/hello-static.exe" "$named"
} | tr -d '\r')
echo "$said"
[ "$said" = "$(printf 'Launch %s is saved here.\n' 1 2 && printf 'Launch %s is on the server.\n' 3 4 5)" ] ||
    failed="$failed hello"
[ -z "$failed" ] || { echo "Failed:$failed" && exit 1; }
