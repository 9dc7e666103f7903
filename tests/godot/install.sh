#!/bin/sh
# Usage: install.sh FOLDER
# Unpacks Godot 4 from Debian's unstable suite, without installing it, and writes FOLDER/godot.
set -eu

root=$1/root
[ ! -x "$1/godot" ] || exit 0
mkdir -p "$1/apt/lists/partial" "$1/apt/debs/partial" "$root"
cd "$1/apt"
touch status
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "${DEBIAN_MIRROR:-http://deb.debian.org/debian} sid main" >sources.list
set -- -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::status=$PWD/status" -o "Dir::Cache=$PWD" \
    -o "Dir::Cache::Archives=$PWD/debs" -o "APT::Sandbox::User=$(id -un)"
apt-get "$@" --error-on=any update
apt-get "$@" --yes --download-only --no-install-recommends install godot godot-template-release
for deb in debs/*.deb; do
    dpkg-deb -x "$deb" "$root"
done
cd ..
rm -rf apt

# It needs that suite's C library, and so that suite's loader.
libraries=$root/usr/lib/x86_64-linux-gnu
echo "$libraries:$libraries/pulseaudio:/usr/lib/x86_64-linux-gnu" >libraries.txt
printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
    "$libraries/ld-linux-x86-64.so.2" "$(cat libraries.txt)" "$root/usr/bin/godot" >godot
chmod +x godot
