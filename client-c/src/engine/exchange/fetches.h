/*
 * The queue of slots that are to be compared with the server's, and downloaded if need be. It is
 * worked out again after each list. Small and large saves are fetched side by side, in two lanes.
 */
#ifndef SAVESLOT_ENGINE_EXCHANGE_FETCHES_H
#define SAVESLOT_ENGINE_EXCHANGE_FETCHES_H

#include "client-c/src/engine/base/handle.h"

enum lane {
    LANE_SMALL,
    LANE_LARGE,
    LANE_EITHER
};

struct fetch {
    struct fetch *next;
    enum lane lane;
    bool is_asked;                   /* the game is waiting for it */
    bool is_played;                  /* this device has a save there */
    saveslot_sync_transfer transfer; /* which names the slot */
};

/* Inside a transaction. */

/* Queues every slot that has changed on either side, in place of what was waiting. */
void saveslot_fetches_plan(struct task *task);
/* Has the slot go first from the next plan on. Returns whether that is new. */
bool saveslot_fetches_ask(struct task *task, const char *slot);
/* Has it lose that place; after a failure, it goes last, in case the fault is its own. */
void saveslot_fetches_demote(struct task *task, const char *slot, bool has_failed);

/* Inside `shared`. */

/* What the lane would take next, or NULL. */
struct fetch *saveslot_fetches_next(const struct fetches *fetches, enum lane lane);
void saveslot_fetches_start(struct fetches *fetches, struct fetch *fetch);
/* Frees it, unless it `was_interrupted` and so waits again. */
void saveslot_fetches_end(struct fetches *fetches, struct fetch *fetch, bool was_interrupted);
/* Drops all that waits. */
void saveslot_fetches_clear(struct fetches *fetches);
/* The slot's place in the queue, active or waiting; with a NULL name, any slot's. Or NULL. */
const struct fetch *saveslot_fetches_find(const struct fetches *fetches, const char *slot);
/* Whether any small save that this device has played is in the queue. */
bool saveslot_fetches_have_played(const struct fetches *fetches);

#endif
