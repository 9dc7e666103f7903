/* Fetches the progress that the server holds, when its tag has changed. */
#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/progress.h"
#include "client-c/src/engine/store/view.h"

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

void saveslot_progress_pull(struct task *task, struct round *round, const char *tag)
{
    (void)round;
    saveslot_pull_progress(task, tag);
}
