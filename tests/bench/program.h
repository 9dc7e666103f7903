/* Running another program, whose figures the benchmark compares with. */
#ifndef BENCH_PROGRAM_H
#define BENCH_PROGRAM_H

#include <stdio.h>

/* Returns all that it printed, as a temporary file at its start. Dies if it fails. */
FILE *program_output(const char *const *arguments);

#endif
