#!/bin/sh
# Prints the names of the functions that the public headers declare, sorted, one a line.
cat client-c/include/*.h | tr '\n' ' ' | grep -o 'SAVESLOT_API [^;(#]*(' |
    grep -o 'saveslot_[a-z0-9_]*($' | tr -d '(' | LC_ALL=C sort
