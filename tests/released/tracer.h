/* Kills a program at a chosen point in its work on files. */
#ifndef SAVESLOT_TESTS_RELEASED_TRACER_H
#define SAVESLOT_TESTS_RELEASED_TRACER_H

#include "tests/support/process.h"

/*
 * Runs a command with no input, and kills it as its main thread begins the `nth` system call that
 * may change a file, counting from 1. Returns false if it ended before that.
 */
bool run_until_change(const struct command *command, int nth);

#endif
