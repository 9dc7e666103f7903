#!/bin/sh
# Usage: libraries.sh PROGRAM
# Names the Debian packages of the libraries that a program links to, which differ between releases.
set -eu

objdump -p "$1" | awk '$1 == "NEEDED" { print "*/" $2 }' | xargs dpkg-query --search |
    sed -e '/diversion /d' -e 's/:.*//' | sort -u
