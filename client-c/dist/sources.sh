#!/bin/sh
# Usage: sources.sh FOLDER
# Unpacks Debian's source packages of the client's dependencies, with Debian's fixes applied, as
# FOLDER/NAME. FOLDER/versions.txt lists them.
set -eu

suite=trixie
packages='7zip curl jansson libsodium libzstd mbedtls sqlite3'

rm -rf "$1"
mkdir -p "$1/apt/lists/partial"
cd "$1/apt"
# apt gets a list and a cache of its own, so the system's are left as they are.
for source in "${DEBIAN_MIRROR:-http://deb.debian.org/debian} $suite" \
    "${DEBIAN_SECURITY_MIRROR:-http://deb.debian.org/debian-security} $suite-security"; do
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $source main"
done >sources.list
set -- -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)"
apt-get "$@" --error-on=any update
for package in $packages; do
    apt-get "$@" --only-source source "$package" >/dev/null
    mv "$package"-*/ "../$package"
    echo "$package $(sed -n 's/^Version: \([0-9]\)/\1/p' "$package"_*.dsc | head -n 1)"
done >versions.txt

# Debian has SQLite's sources in parts, and its maker publishes them as one file.
(cd ../sqlite3 && ./configure --disable-tcl && make sqlite3.c) >/dev/null
cd ..
mv apt/versions.txt .
rm -rf apt
