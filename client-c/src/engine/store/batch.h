/*
 * Packs waiting updates into one request, which is then frozen until the server has answered it.
 * The courier, inside a transaction.
 */
#ifndef SAVESLOT_ENGINE_STORE_BATCH_H
#define SAVESLOT_ENGINE_STORE_BATCH_H

#include "client-c/src/engine/store/updates.h"

enum {
    MAX_BATCH_ITEMS = 100
};

struct batch {
    int64_t id; /* 0 if there is nothing to send */
    const char *key, *body;
    bool is_setting;
    bool is_inherited; /* it was frozen before the store was opened */
    /* Known only when it has just been packed: */
    struct item *items;
    size_t count;
};

/* The frozen batch, or else a new one of at most `limit` items. */
struct batch saveslot_batch_next(struct task *task, size_t limit);
/* The server has applied it: its updates join the confirmed progress, and leave the store. */
void saveslot_batch_confirm(struct task *task, const struct batch *batch, json_t *confirmed);
/* The server has not: they wait to be packed again. */
void saveslot_batch_release(struct task *task, const struct batch *batch);
/*
 * Acts on a refusal of a released batch: splits a sum, or reports and drops the update at fault.
 * Returns the limit for the next batch, which narrows down a fault that is not yet placed.
 */
size_t saveslot_batch_blame(struct task *task, const struct batch *batch,
                            const struct fault *refusal);

#endif
