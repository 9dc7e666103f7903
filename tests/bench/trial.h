/* Players on a server of their own, for the suites that measure saveslot against itself. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "tests/bench/operations.h"

struct trial {
    const struct options *options;
    struct server server;
    struct audience audience;
};

/* Starts the server, and signs the players in. The trial must then stay where it is. */
void trial_start(struct trial *trial, const struct options *options);
/* Returns whether every answer was right. */
bool trial_end(struct trial *trial);

/* Calls a second: the median of the rounds, after a warm-up. */
double trial_rate(struct trial *trial, enum operation_id operation);

void print_slowdown_heading(void);
/* `goal` is the greatest slowdown that is wanted. */
void print_slowdown(const char *title, double small_rate, double large_rate, double goal);

#endif
