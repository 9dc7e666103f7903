#!/bin/sh
# Usage: check.sh PLATFORM BUILD
# Checks a platform's libraries without running them: what they export, what they need, their size,
# and that a game links against each.
set -eu

platform=$1
lib=$2/dist/$platform/lib
work=$2/dist-work/$platform
# shellcheck source=client-c/dist/platform.sh
. client-c/dist/platform.sh

fail() {
    echo "$platform: $*" >&2
    exit 1
}

case $platform in
linux-*)
    shared=$lib/libsaveslot.so linked=$shared
    exported=$(llvm-nm --dynamic --defined-only --just-symbol-name "$shared")
    needed=$(llvm-readobj --needed-libs "$shared" | sed -n 's/^  //p')
    allowed='^(lib(c|m|dl|pthread)\.so\.[0-9]|ld-linux.*)$'
    glibc=$(llvm-readobj --version-info "$shared" | sed -n 's/.*Name: GLIBC_//p' | sort -V | tail -n 1)
    [ "$(printf '%s\n' "$glibc" 2.28 | sort -V | tail -n 1)" = 2.28 ] || fail "it needs glibc $glibc"
    ;;
windows-*)
    shared=$lib/saveslot.dll linked=$lib/saveslot.lib
    exported=$(llvm-readobj --coff-exports "$shared" | sed -n 's/^  Name: //p')
    needed=$(llvm-readobj --coff-imports "$shared" | sed -n 's/^  Name: //p')
    allowed='^(api-ms-win-crt-.*|advapi32|bcrypt|crypt32|iphlpapi|kernel32|secur32|ws2_32)\.dll$'
    ;;
macos-*)
    shared=$lib/libsaveslot.dylib linked=$shared
    exported=$(llvm-objdump --macho --exports-trie "$shared" | sed -n 's/^0x[^ ]* *_//p' |
        grep -v -e '^_mh_dylib_header' -e '^__dso_handle')
    needed=$(llvm-objdump --macho --dylibs-used "$shared" | sed -n 's/^\t\([^ ]*\) .*/\1/p')
    allowed='^(@rpath/libsaveslot|/usr/lib/libSystem\.B)\.dylib$'
    ;;
esac

[ "$(echo "$exported" | LC_ALL=C sort)" = "$(client-c/dist/exports.sh)" ] ||
    fail "it exports other names than the headers declare"
! echo "$needed" | grep -Eiv "$allowed" || fail "it needs those libraries"
! llvm-nm --extern-only --defined-only --just-symbol-name "$lib/libsaveslot.a" 2>/dev/null |
    grep -Ev '^_?saveslot_|:$|^$' || fail "the static library defines those names"
size=$(wc -c <"$shared")
[ "$size" -le $((2560 * 1024)) ] || fail "it has $size bytes, which is over 2.5 MiB"

link_hello() {
    zig cc -target "$ZIG_TARGET" -O2 -s -std=c99 -I"$lib/../include" client-c/examples/hello.c "$@"
}
link_hello "$linked" -o "$work/hello"
# shellcheck disable=SC2086 # One word a library.
link_hello "$lib/libsaveslot.a" $system_libraries -o "$work/hello-static"
echo "$platform: $size bytes; needs $(echo "$needed" | xargs)${glibc:+; glibc $glibc}"
