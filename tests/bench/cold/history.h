/* Players with old, packed histories, in any number. */
#ifndef SAVESLOT_TESTS_BENCH_COLD_HISTORY_H
#define SAVESLOT_TESTS_BENCH_COLD_HISTORY_H

#include "tests/api/steps.h"
#include "tests/bench/corpus.h"

struct history {
    const struct server *server;
    struct caller player;
    double stored_bytes; /* of that player, once packed */
    double saved_bytes;  /* as the game wrote them */
};

/* One player saves each sequence to a slot named by its number, and the packer runs. */
struct history history_play(const struct server *server, const struct corpus *corpus);
/* Adds players who have copies of that one's rows, and were last seen a month ago. */
void history_copy(struct history history, long long players);

#endif
