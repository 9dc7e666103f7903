#!/bin/sh
# Usage: pack.sh DIST OUT VERSION PLATFORM...
# Writes the add-on and the sample as zips in OUT, with an extension for each platform in DIST.
set -eu

here=client-c/bindings/godot
dist=$1 version=$3
mkdir -p "$2"
out=$(realpath "$2")
shift 3
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -R $here/addons $here/sample/. "$stage"
addon=$stage/addons/saveslot
sed -i "s/@VERSION@/$version/" "$addon/plugin.cfg"
cp docs/godot.md "$addon/README.md"

for platform in "$@"; do
    # shellcheck source=client-c/dist/platform.sh
    . client-c/dist/platform.sh
    case $platform in
    linux-*)
        echo '{ global: saveslot_godot_start; local: *; };' >"$stage/exports.map"
        file=libsaveslot_godot.so
        flags="-Wl,--gc-sections -Wl,--version-script=$stage/exports.map -Wl,-z,defs,-z,relro,-z,now,-z,nodelete"
        ;;
    windows-*) file=saveslot_godot.dll flags="-DSAVESLOT_BUILDING_DLL -Wl,--gc-sections $system_libraries" ;;
    *) file=libsaveslot_godot.dylib flags=-Wl,-dead_strip ;;
    esac
    # shellcheck disable=SC2086 # One word a flag.
    zig cc -target "$ZIG_TARGET" -shared -O2 -s -I. -I"$dist/$platform/include" $here/extension.c \
        "$dist/$platform/lib/libsaveslot.a" $flags -o "$stage/$file"
    install -D -m 644 "$stage/$file" "$addon/bin/$platform/$file"
    cp -R "$dist/$platform/licenses" "$addon"
done
touch "$addon/licenses/.gdignore"

rm -f "$out"/saveslot-*.zip
# shellcheck disable=SC2046 # The sample's names are plain.
set -- $(ls $here/sample)
cd "$stage"
zip -qr "$out/saveslot-godot-$version.zip" addons
zip -qr "$out/saveslot-sample-$version.zip" addons "$@"
echo "Wrote $out"
