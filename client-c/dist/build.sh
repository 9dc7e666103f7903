#!/bin/sh
# Usage: build.sh PLATFORM BUILD
# Writes BUILD/dist/PLATFORM: the client with all its dependencies inside. See docs/building.md.
set -eu

platform=$1
out=$2/dist/$platform
work=$2/dist-work/$platform
# shellcheck source=client-c/dist/platform.sh
. client-c/dist/platform.sh

cross_build . "$work" -DSAVESLOT_DEPENDENCIES="$dependencies" -DSAVESLOT_INSTALL=OFF \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE='-DNDEBUG -ffunction-sections -fdata-sections'
rm -rf "$out"
mkdir -p "$out/lib"
cp -R client-c/include "$dependencies/licenses" "$out"
cp LICENSE "$out/licenses/saveslot.txt"
cp "$DIST_CACHE/sources/versions.txt" "$out/licenses"

# One archive, in which every name is ours, so that a game may bring its own zstd or SQLite.
static=$out/lib/libsaveslot.a
case $platform in
macos-*) mark=_ format=darwin ;;
*) mark='' format=gnu ;;
esac
llvm-ar qcL --format=$format "$work/merged.a" "$work/client-c/libsaveslot.a" "$dependencies"/lib/*.a
llvm-nm --extern-only --defined-only --just-symbol-name "$work/merged.a" 2>/dev/null | sort -u |
    sed -n "/^${mark}saveslot_/d; /:\$/d; s/^$mark\(..*\)/& ${mark}saveslot_own_\1/p" >"$work/renamed.txt"
llvm-objcopy --redefine-syms="$work/renamed.txt" "$work/merged.a" "$static"
rm "$work/merged.a"

# The shared library is that archive, with only the headers' functions in sight.
exports=$(client-c/dist/exports.sh)
link() {
    zig cc -target "$ZIG_TARGET" -shared -O2 -s "$@"
}
# shellcheck disable=SC2046,SC2086 # One word a name.
case $platform in
linux-*)
    { echo '{ global:' && printf '%s;\n' $exports && echo 'local: *; };'; } >"$work/exports.map"
    link -Wl,--whole-archive "$static" -Wl,--no-whole-archive -Wl,--gc-sections \
        -Wl,--version-script="$work/exports.map" -Wl,-soname,libsaveslot.so \
        -Wl,-z,defs,-z,relro,-z,now,-z,noexecstack -o "$out/lib/libsaveslot.so"
    ;;
windows-*)
    printf '%s\n' 'LIBRARY saveslot.dll' EXPORTS $exports >"$work/exports.def"
    link "$work/exports.def" "$static" $system_libraries \
        -Wl,--gc-sections -Wl,--out-implib,"$out/lib/saveslot.lib" -o "$out/lib/saveslot.dll"
    ;;
macos-*)
    link $(printf -- '-Wl,-u,_%s\n' $exports) "$static" -Wl,-dead_strip \
        -Wl,-install_name,@rpath/libsaveslot.dylib -o "$out/lib/libsaveslot.dylib"
    ;;
esac
echo "Wrote $out"
