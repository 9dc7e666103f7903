/* Sends batches of updates, each exactly once. */
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/batch.h"
#include "client-c/src/engine/store/keys.h"
#include "client-c/src/engine/store/view.h"

#include <string.h>

/* A long backlog must not keep saves from their turn. */
enum {
    TURN_MS = 2000
};

/* Takes the server's word for the values that a batch touched, and tells of what it unlocked. */
static void note_applied(struct task *task, json_t *confirmed, const saveslot_applied *applied)
{
    for (size_t i = 0; i < applied->stat_count; i++) {
        const saveslot_stat *stat = &applied->stats[i];
        struct update update = {UPDATE_SET, stat->name, stat->scope ? stat->scope : "",
                                saveslot_number_to_double(stat->value), 1};
        /* Beside scopes, the value with no scope is not the total. */
        if (*update.part ||
            json_object_size(saveslot_view_get(confirmed, "stats", stat->name, NULL)) <= 1)
            saveslot_view_apply(task, confirmed, &update);
    }
    for (size_t i = 0; i < applied->unlocked_count; i++) {
        const char *id = applied->unlocked[i];
        if (!saveslot_view_get(confirmed, "unlocked", id, NULL))
            saveslot_view_announce_unlock(task, id);
        saveslot_view_put(task, confirmed, "unlocked", id, NULL, json_true());
    }
}

static const saveslot_applied *send_batch(struct task *task, const struct batch *batch)
{
    saveslot_applied *applied = NULL;
    if (batch->is_setting)
        (void)CALL(task, saveslot_patch_settings, batch->body, batch->key, NULL);
    else if (CALL(task, saveslot_update_progress, &(saveslot_updates){.json = batch->body},
                  batch->key, &applied))
        return saveslot_task_adopt(task, applied);
    return NULL;
}

/* Returns the limit for the next batch, or 0 if none should follow. */
static size_t push_batch(struct task *task, struct round *round, size_t limit)
{
    saveslot_store_begin(task);
    struct batch batch = saveslot_batch_next(task, limit);
    saveslot_store_end(task);
    if (!batch.id || failed(task))
        return 0;

    const saveslot_applied *applied = send_batch(task, &batch);
    round->has_sent = true;
    /*
     * A key that the server has passed means that this store is a copy, or was itself restored.
     * The original went on to send a batch that was frozen then; a new one is ours alone.
     */
    bool is_passed = saveslot_task_forgive(task, "stale_key");
    bool is_copy = is_passed || saveslot_task_forgive(task, "key_reused");
    struct fault refusal = {0};
    saveslot_round_set_aside(task, &refusal);
    if (refusal.status && !saveslot_round_is_refusal(&refusal))
        round->outcome.unsent = refusal;
    if (failed(task) || (refusal.status && !saveslot_round_is_refusal(&refusal)))
        return 0;

    saveslot_store_begin(task);
    if (is_copy)
        saveslot_keys_restart(task, "progress");
    if (refusal.status || (is_copy && !(is_passed && batch.is_inherited))) {
        saveslot_batch_release(task, &batch);
        limit = refusal.status ? saveslot_batch_blame(task, &batch, &refusal) : limit;
    } else {
        json_t *confirmed = saveslot_view_read_confirmed(task);
        saveslot_batch_confirm(task, &batch, confirmed);
        if (applied)
            note_applied(task, confirmed, applied);
        saveslot_view_write_confirmed(task, confirmed);
        limit = MAX_BATCH_ITEMS;
    }
    /* Confirming leaves the view as it was, but for what the reply adds at the end of a backlog. */
    if (refusal.status || (applied && applied->unlocked_count > 0) ||
        !QUERY(task, "SELECT 1 FROM updates WHERE account = account() LIMIT 1 OFFSET ?",
               SQL_INT(MAX_BATCH_ITEMS)))
        saveslot_view_rebuild(task);
    saveslot_store_end(task);
    /* Only the server knows the default that a removed setting returns to. */
    round->needs_list |= batch.is_setting && strstr(batch.body, ":null}");
    return limit;
}

void saveslot_push_progress(struct task *task, struct round *round)
{
    const int64_t deadline_ms = saveslot_now_ms(task->sync) + TURN_MS;
    for (size_t limit = MAX_BATCH_ITEMS; limit > 0 && !failed(task);) {
        struct task step = saveslot_task_begin_step(task);
        limit = push_batch(&step, round, limit);
        saveslot_task_end_step(&step, task);
        if (limit == MAX_BATCH_ITEMS && saveslot_now_ms(task->sync) > deadline_ms) {
            round->needs_sending = true;
            return;
        }
    }
}
