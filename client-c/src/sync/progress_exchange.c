/* Sends batches of updates, each exactly once, and fetches the progress that the server holds. */
#include "batch.h"
#include "events.h"
#include "round.h"
#include "view.h"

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
    bool is_copy =
        saveslot_task_forgive(task, "stale_key") || saveslot_task_forgive(task, "key_reused");
    struct fault refusal = {0};
    saveslot_round_set_aside(task, &refusal);
    if (refusal.status && !saveslot_round_is_refusal(&refusal))
        round->outcome.unsent = refusal;
    if (failed(task) || (refusal.status && !saveslot_round_is_refusal(&refusal)))
        return 0;

    saveslot_store_begin(task);
    if (is_copy)
        saveslot_store_restart_keys(task, "progress");
    if (refusal.status || (is_copy && !batch.is_inherited)) {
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
    const int64_t deadline_ms = saveslot_clock_ms() + TURN_MS;
    for (size_t limit = MAX_BATCH_ITEMS; limit > 0 && !failed(task);) {
        struct task step = saveslot_task_begin_step(task);
        limit = push_batch(&step, round, limit);
        saveslot_task_end_step(&step, task);
        if (limit == MAX_BATCH_ITEMS && saveslot_clock_ms() > deadline_ms) {
            round->needs_sending = true;
            return;
        }
    }
}

static void fetch_stats(struct task *task, json_t *view)
{
    saveslot_stats *stats;
    if (!CALL(task, saveslot_get_stats, &stats))
        return;
    for (const saveslot_stat *stat = stats->items; stat < stats->items + stats->count; stat++) {
        if (*stat->value.text)
            saveslot_view_put(task, view, "stats", stat->name, stat->scope ? stat->scope : "",
                              json_real(saveslot_number_to_double(stat->value)));
    }
    saveslot_free(stats);
}

static void fetch_achievements(struct task *task, json_t *view)
{
    saveslot_achievements *achievements;
    if (!CALL(task, saveslot_get_achievements, &achievements))
        return;
    for (size_t i = 0; i < achievements->count; i++) {
        const saveslot_achievement *item = &achievements->items[i];
        if (item->unlocked_at)
            saveslot_view_put(task, view, "unlocked", item->id, NULL, json_true());
        if (item->name)
            saveslot_view_put(task, view, "titles", item->id, NULL, json_string(item->name));
    }
    saveslot_free(achievements);
}

static void fetch_journals(struct task *task, json_t *view)
{
    saveslot_journals *journals;
    if (!CALL(task, saveslot_get_journals, &journals))
        return;
    for (size_t i = 0; i < journals->count; i++) {
        const saveslot_journal_entry *entry = &journals->items[i];
        bool is_seen = saveslot_same_text(entry->state, "seen");
        saveslot_view_put(task, view, "journals", entry->journal, entry->entry,
                          json_real(is_seen ? SAVESLOT_ENTRY_SEEN : SAVESLOT_ENTRY_NEW));
    }
    saveslot_free(journals);
}

static void fetch_settings(struct task *task, json_t *view)
{
    saveslot_settings *settings;
    if (!CALL(task, saveslot_get_settings, &settings))
        return;
    for (size_t i = 0; i < settings->count; i++) {
        saveslot_view_put(task, view, "settings", settings->items[i].name, NULL,
                          json_string(settings->items[i].json));
    }
    saveslot_free(settings);
}

void saveslot_pull_progress(struct task *task, const char *tag)
{
    /* The server's figures may or may not include a frozen batch, so they wait for its answer. */
    saveslot_store_begin(task);
    bool is_due = QUERY(task,
                        "SELECT 1 FROM accounts WHERE id = account()"
                        "  AND (?1 IS NULL OR progress_tag IS NOT ?1)"
                        "  AND NOT EXISTS (SELECT 1 FROM batches WHERE account = account())",
                        SQL_TEXT(tag));
    saveslot_store_end(task);
    if (!is_due)
        return;

    json_t *confirmed = json_object();
    fetch_stats(task, confirmed);
    fetch_achievements(task, confirmed);
    fetch_journals(task, confirmed);
    fetch_settings(task, confirmed);

    saveslot_store_begin(task);
    saveslot_view_write_confirmed(task, confirmed);
    QUERY(task, "UPDATE accounts SET progress_tag = ? WHERE id = account()", SQL_TEXT(tag));
    if (saveslot_view_rebuild(task))
        saveslot_events_stage(task, SAVESLOT_EVENT_CHANGED, NULL, NULL);
    saveslot_store_end(task);
}
