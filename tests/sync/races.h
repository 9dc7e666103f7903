/* The part of races.c that runs in a game's own process. */
#ifndef SAVESLOT_TESTS_SYNC_RACES_H
#define SAVESLOT_TESTS_SYNC_RACES_H

#include "saveslot_sync.h"

/* Ends this process, with no warning and no cleaning up, at a random moment in the next `ms`. */
void die_within(uint64_t *seed, int ms);
/* Plays at random until it is killed, and writes its ledger to stdout. */
void play_until_killed(saveslot_sync *sync, const char *name, uint64_t seed);

#endif
