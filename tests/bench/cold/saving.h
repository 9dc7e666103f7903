/* A thousand players who save 1 KiB as fast as they can, as in make bench. */
#ifndef SAVESLOT_TESTS_BENCH_COLD_SAVING_H
#define SAVESLOT_TESTS_BENCH_COLD_SAVING_H

#include "tests/bench/corpus.h"

struct saving;

/* Signs the players in. */
struct saving *saving_start(const char *url, const struct corpus *corpus);
double saves_per_second(struct saving *saving, double seconds);

#endif
