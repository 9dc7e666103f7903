/*
 * One round of syncing, and its parts: it lists the slots, and sends what waits. It leaves the
 * downloads to the queue of fetches. It runs outside a transaction, on the one thread that is using
 * the handle's client. A failure that any request would meet fails the task; one that concerns a
 * single slot is recorded in the outcome, and the rest goes on.
 */
#ifndef SAVESLOT_ENGINE_EXCHANGE_ROUND_H
#define SAVESLOT_ENGINE_EXCHANGE_ROUND_H

#include "client-c/src/engine/base/handle.h"

enum {
    SMALL_SAVE_BYTES = 256 << 10 /* up to here, a transfer is mostly its round trips */
};

struct round {
    uint64_t asked; /* the latest of the game's requests that it answers */
    bool probes;    /* the server may be out of reach: ask before freezing anything */
    bool lists;     /* ask what has changed elsewhere */
    bool only_lists;
    bool retries_refused; /* also send what the server has refused before */

    bool has_sent;      /* since the latest list */
    bool needs_list;    /* a reply told of something that only the list can explain */
    bool needs_sending; /* something was left for another pass */
    bool has_listed;
    struct outcome outcome;
};

void saveslot_round_run(saveslot_sync *sync, struct round *round);
/* Moves a task's failure to `fault`, unless any request would meet it. Returns whether it did. */
bool saveslot_round_set_aside(struct task *task, struct fault *fault);
/* Whether the server has said that it will never take this request, and has not applied it. */
bool saveslot_round_is_refusal(const struct fault *fault);

void saveslot_push_saves(struct task *task, struct round *round);
void saveslot_push_progress(struct task *task, struct round *round);
void saveslot_pull_list(struct task *task, struct round *round);

#endif
