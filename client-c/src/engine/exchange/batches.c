#include "client-c/src/engine/exchange/batches.h"

#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/store.h"
#include "client-c/src/rules/replies.h"

enum {
    MAX_ROUND_TRIPS = 6
};

bool saveslot_batch_has_room(uint64_t batch_bytes, uint64_t save_bytes)
{
    return save_bytes <= MAX_BATCHED_SAVE_BYTES && batch_bytes + save_bytes <= SMALL_SAVE_BYTES;
}

static void run_pass(struct task *task, struct saveslot_batch *batch, struct job *jobs,
                     size_t count, void (*run)(struct task *task, void *subject))
{
    bool was_done[MAX_BATCH_JOBS];
    saveslot_client *client = saveslot_task_client(task);
    client->batch = batch;
    saveslot_store_begin(task);
    for (size_t i = 0; i < count; i++) {
        was_done[i] = jobs[i].is_done;
        if (was_done[i] || failed(task))
            continue;
        struct task step = saveslot_task_begin_step(task);
        step.enclosing = task;
        batch->has_deferred = false;
        run(&step, jobs[i].subject);
        jobs[i].fault = saveslot_task_end(&step);
        jobs[i].is_done = !batch->has_deferred;
    }
    saveslot_store_end(task);
    client->batch = NULL;
    for (size_t i = 0; i < count && failed(task); i++)
        jobs[i].is_done = was_done[i];
}

/*
 * A proxy may cut or refuse a batch for its size or for one of its parts; an old server has none.
 */
static bool may_succeed_alone(const struct fault *fault)
{
    return fault->status == SAVESLOT_OFFLINE || fault->status == SAVESLOT_BAD_REPLY ||
           saveslot_failure(fault->status, fault->http_status, fault->code) != FAILURE_GENERAL;
}

void saveslot_batch_run(struct task *task, struct job *jobs, size_t count,
                        void (*run)(struct task *task, void *subject))
{
    struct saveslot_batch batch = {0};
    for (int trips = 0; count > 1 && !failed(task); trips++) {
        run_pass(task, &batch, jobs, count, run);
        if (trips == MAX_ROUND_TRIPS || json_object_size(batch.waiting) < 2 || failed(task))
            break;
        if (!CALL(task, saveslot_batch_send, &batch)) {
            if (may_succeed_alone(&task->fault))
                saveslot_task_recover(task);
            break;
        }
    }
    saveslot_batch_free(&batch);
}
