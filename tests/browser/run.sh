#!/bin/sh
# Installed as BUILD/tests/browser, and run from the checkout. An argument picks tests by name.
export SAVESLOTD="${0%/*}/../saveslotd"
exec node --test --test-reporter=spec ${1:+"--test-name-pattern=$1"} tests/browser/*.test.js
