/*
 * Runs many small jobs, each for a slot of its own, so that they share round trips and commits.
 * Any thread, with the task's client, outside a transaction.
 *
 * A job is ordinary code that makes requests, and that is safe to run again after one of them has
 * failed. In each pass, all jobs run in one transaction, as far as their first unanswered request.
 * After the commit those requests go to the server together, and the next pass finds their replies.
 */
#ifndef SAVESLOT_ENGINE_EXCHANGE_BATCHES_H
#define SAVESLOT_ENGINE_EXCHANGE_BATCHES_H

#include "client-c/src/engine/base/task.h"
#include "client-c/src/protocol/http/batch.h"

enum {
    MAX_BATCH_JOBS = SAVESLOT_BATCH_REQUESTS,
    /* A batch's bodies travel as base64, which costs a larger save more than its round trip. */
    MAX_BATCHED_SAVE_BYTES = 64 << 10
};

struct job {
    void *subject;
    bool is_done;
    struct fault fault; /* how it ended, if it is done */
};

/* Whether a save may join a batch whose saves come to `batch_bytes` so far. */
bool saveslot_batch_has_room(uint64_t batch_bytes, uint64_t save_bytes);

/*
 * The caller must run alone any job that is left undone. The task fails if the store does, if
 * the batch is cancelled, or if the server is busy or wants a sign-in.
 */
void saveslot_batch_run(struct task *task, struct job *jobs, size_t count,
                        void (*run)(struct task *task, void *subject));

#endif
