/* Times operations, and prints what they cost. */
#ifndef SAVESLOT_TESTS_BENCH_WIDE_TABLE_H
#define SAVESLOT_TESTS_BENCH_WIDE_TABLE_H

#include "tests/bench/wide/link.h"

#include <stdbool.h>

enum pass {
    PASS_SMALL,
    PASS_FAR, /* small inputs, 50 ms away */
    PASS_LARGE,
    PASS_COUNT
};

/* What is timed from now on goes in this pass's column. A repeat keeps the quickest. */
void table_begin_pass(enum pass pass, const struct link *link);

/* `input` tells apart the uses of one operation by their large input, and may be "". */
void timing_start(void);
void timing_stop(const char *operation, const char *input);
/* For one request: it takes the time at the link, and so leaves out the reading of the reply. */
void timing_stop_request(const char *operation, const char *input);

/* Fails unless the operation has been timed. */
void table_require(const char *operation);
/* Prints the rows, or only the costliest, and forgets them. */
void table_print(const char *title, bool all);

#endif
