#!/bin/sh
# Usage: pack.sh DIST OUT VERSION PLATFORM...
# Writes the NuGet package and the Unity package in OUT, with the platforms' libraries from DIST.
set -eu

here=client-c/bindings/dotnet
dist=$1 out=$2 version=$3
shift 3
# shellcheck source=client-c/bindings/dotnet/toolchain.sh
. $here/toolchain.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unity=$work/package
mkdir -p "$out" "$work/nuget" "$unity/Runtime"

# Unity ignores a package's file that has no .meta, and wants the same id for it in every version.
# Usage: write_meta PATH [MORE]
write_meta() {
    printf 'fileFormatVersion: 2\nguid: %s\n%s\n' \
        "$(echo "saveslot ${1#"$unity"}" | md5sum | cut -c 1-32)" "${2:-}" >"$1.meta"
}

for platform in "$@"; do
    case $platform in
    linux-x86_64) runtime=linux-x64 file=libsaveslot.so player=Linux64 system=Linux cpu=x86_64 ;;
    linux-arm64) runtime=linux-arm64 file=libsaveslot.so player='' ;;
    windows-x86_64) runtime=win-x64 file=saveslot.dll player=Win64 system=Windows cpu=x86_64 ;;
    macos-arm64) runtime=osx-arm64 file=libsaveslot.dylib player=OSXUniversal system=OSX cpu=ARM64 ;;
    *) echo "There is no platform '$platform'." >&2 && exit 1 ;;
    esac
    install -D -m 644 "$dist/$platform/lib/$file" "$work/nuget/runtimes/$runtime/native/$file"
    cp -R "$dist/$platform/licenses" "$work/nuget"
    cp -R "$dist/$platform/licenses/." "$unity/Licenses~"
    [ -n "$player" ] || continue
    install -D -m 644 "$dist/$platform/lib/$file" "$unity/Plugins/$platform/$file"
    write_meta "$unity/Plugins/$platform/$file" \
        "$(sed "s/@PLAYER@/$player/; s/@SYSTEM@/$system/; s/@CPU@/$cpu/" $here/Unity/plugin.meta.in)"
done

dotnet pack $here --verbosity quiet --output "$out" --artifacts-path "$work/artifacts" \
    -p:Version="$version" -p:Contents="$work/nuget"

cp $here/Runtime/*.cs $here/Unity/*.cs $here/Unity/*.asmdef "$unity/Runtime"
cp docs/csharp.md "$unity/README.md"
sed "s/@VERSION@/$version/" $here/Unity/package.json.in >"$unity/package.json"
find "$unity" -mindepth 1 -name 'Licenses~' -prune -o ! -name '*.meta' -print | while read -r path; do
    [ -e "$path.meta" ] || write_meta "$path" "$([ -f "$path" ] || echo 'folderAsset: yes')"
done
tar -C "$work" --owner=0 --group=0 -czf "$out/com.saveslot.client-$version.tgz" package
echo "Wrote $out"
