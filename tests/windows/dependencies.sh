#!/bin/sh
# Usage: dependencies.sh PREFIX
# Puts Windows builds of the client's libraries in PREFIX/Library: four from conda-forge, and
# jansson, which it lacks, from this system's source package.
set -eu

prefix=$1
command -v micromamba >/dev/null ||
    { echo "This needs micromamba, to fetch Windows libraries from conda-forge." >&2 && exit 1; }
rm -rf "$prefix"
micromamba create --quiet --yes --prefix "$prefix" --platform win-64 \
    --override-channels --channel conda-forge libcurl libsodium libsqlite zstd

# Sources are often not enabled, so apt gets a list and a cache of its own.
mkdir -p "$prefix/apt/lists/partial"
cd "$prefix/apt"
# shellcheck disable=SC2016 # These variables are apt's.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Created-By: Packages' \
    "Codename: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sort -u >sources.list
set -- -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)"
apt-get "$@" update
apt-get "$@" source --download-only jansson
mkdir jansson
tar -xf jansson_*.orig.tar.?z -C jansson --strip-components 1

cmake -S jansson -B build -Wno-deprecated --log-level WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$prefix/Library" -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF \
    -DJANSSON_WITHOUT_TESTS=ON >/dev/null
cmake --build build --parallel "$(nproc)" --target install >/dev/null
