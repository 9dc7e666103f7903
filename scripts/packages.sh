#!/bin/sh
# Usage: packages.sh check|install GROUP...
# Finds what the named groups of packages.txt lack here. "check" says how to get it; "install"
# gets it, on Debian and Ubuntu.
set -eu

scripts=$(dirname "$0")
PATH=$PATH:/usr/sbin:/sbin
action=$1
shift
groups=" $* "

has_program() {
    for program in $(echo "$1" | tr '|' ' '); do
        command -v "$program" && return
    done
    return 1
}

has_library() {
    pkg-config --exists "$1"
}

has_header() {
    echo "#include <$1>" | cc -E -
}

has_file() {
    # shellcheck disable=SC2086 # The argument is a pattern.
    ls $1
}

has_nodejs() {
    [ "$(node --version | sed 's/^v//; s/\..*//')" -ge "$1" ]
}

has_postgresql() {
    for server in /usr/lib/postgresql/*/bin/postgres /usr/pgsql-*/bin/postgres postgres; do
        [ "$("$server" --version | sed 's/^[^0-9]*//; s/[^0-9].*//')" -ge "$1" ] && return
    done
    return 1
}

# Prints a line for each missing package: its name, then what was looked for.
find_missing() {
    while read -r group package kind subject; do
        case $groups in
        *" $group "*)
            "has_$kind" "$subject" </dev/null >/dev/null 2>&1 ||
                printf '  %-24s (%s %s)\n' "$package" "$kind" "$subject"
            ;;
        esac
    done <"$scripts/packages.txt" | sort -u
}

fail() {
    printf '%s\n' "saveslot needs these, by their Debian names:" "$missing" "$1" >&2
    exit 1
}

missing=$(find_missing)
[ -n "$missing" ] || exit 0
packages=$(echo "$missing" | awk '{ print $1 }' | xargs)

command -v apt-get >/dev/null ||
    fail "Install this system's packages for them, then try again."
[ "$action" = install ] ||
    fail "'make run' installs them. Or: sudo apt-get install $packages"

as_root=
if [ "$(id -u)" != 0 ]; then
    as_root=$(command -v sudo) ||
        fail "There is no sudo here. As root, run: $scripts/apt-install.sh $(echo "$packages" | sed 's/|/\\|/g')"
fi
echo "Installing what is missing${as_root:+, with sudo}: $packages"
# shellcheck disable=SC2086 # One word a package.
$as_root "$scripts/apt-install.sh" $packages ||
    fail "Installing them failed, for the reason above."

missing=$(find_missing)
[ -z "$missing" ] ||
    fail "The copies here are too old. Debian 12 and Ubuntu 24.04, or later, have new enough ones."
