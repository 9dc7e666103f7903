/* A suite is a group of rows that print as one table. main.c lists the suites. */
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "tests/bench/bench.h"
#include "tests/bench/corpus.h"

struct suite {
    /* The id of a row, for --rows; NULL past the last. */
    const char *(*row_id)(size_t index);
    /* False if an answer was wrong. A figure short of its goal is only marked in the table. */
    bool (*run)(const struct options *options, const struct corpus *corpus);
};

extern const struct suite changes_suite;
extern const struct suite distance_suite;
extern const struct suite inserts_suite;
extern const struct suite large_suite;
extern const struct suite openid_suite;
extern const struct suite progress_suite;
extern const struct suite sequences_suite;
extern const struct suite throughput_suite;
extern const struct suite versions_suite;

#endif
