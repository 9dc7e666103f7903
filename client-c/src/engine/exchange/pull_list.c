/* Fetches the server's list of slots, and queues each one that has changed on either side. */
#include "client-c/src/engine/exchange/fetches.h"
#include "client-c/src/engine/exchange/progress.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/slots.h"

#include <stdlib.h>
#include <string.h>

/* A slot in conflict is always looked into, since its sides can change while its row does not. */
static void record_row(struct task *task, const saveslot_version *row)
{
    struct task step = saveslot_task_begin_step(task);
    if (row->conflicts > 0 ||
        !QUERY(&step,
               "SELECT 1 FROM slots s JOIN copies c ON c.id = head WHERE account = account()"
               "  AND name = ? AND rev = ? AND template_rev IS ? AND playthrough IS ?"
               "  AND NOT conflicts",
               SQL_TEXT(row->slot), SQL_TEXT(row->rev), SQL_TEXT(row->template_rev),
               SQL_TEXT(row->playthrough))) {
        struct slot slot = saveslot_slot_find(&step, row->slot);
        saveslot_slot_set_head(&step, &slot, saveslot_slot_copy_of(&step, &slot, row),
                               row->conflicts);
        if (row->deleted && row->permadeath)
            saveslot_slot_note_death(&step, &slot, row->playthrough);
    }
    saveslot_task_end_step(&step, task);
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static void record_absent(struct task *task, const saveslot_versions *list)
{
    const char **names = saveslot_task_allocate(task, list->count, sizeof *names);
    if (!names)
        return;
    for (size_t i = 0; i < list->count; i++)
        names[i] = list->items[i].slot;
    qsort((void *)names, list->count, sizeof *names, compare_names);
    const struct row *row =
        QUERY(task, "SELECT id, name FROM slots WHERE account = account() AND head");
    for (; row; row = row->next) {
        const char *name = row->at[1].text;
        if (name &&
            !bsearch((void *)&name, (void *)names, list->count, sizeof *names, compare_names))
            saveslot_slot_set_head(task, &(struct slot){.id = row->at[0].integer}, NULL, 0);
    }
}

static void fetch_list(struct task *task)
{
    saveslot_store_begin(task);
    const char *tag = QUERY_VALUE(task, "SELECT list_tag FROM accounts WHERE id = account()").text;
    saveslot_store_end(task);

    saveslot_versions *list;
    if (CALL(task, saveslot_list_slots, true, tag, &list)) {
        saveslot_store_begin(task);
        for (size_t i = 0; i < list->count; i++)
            record_row(task, &list->items[i]);
        record_absent(task, list);
        QUERY(task, "UPDATE accounts SET list_tag = ? WHERE id = account()", SQL_TEXT(list->etag));
        saveslot_store_end(task);
        saveslot_free(list);
    } else if (task->fault.status == SAVESLOT_UNCHANGED) {
        saveslot_task_recover(task);
    }
}

void saveslot_pull_list(struct task *task, struct round *round)
{
    saveslot_sync *sync = task->sync;
    fetch_list(task);
    const char *progress_tag = saveslot_task_text(task, saveslot_progress_tag(sync->client));
    if (failed(task))
        return;
    round->has_sent = round->needs_list = false;
    round->has_listed = true;
    round->outcome.unfetched = (struct fault){0};

    saveslot_monitor_enter(sync->shared);
    sync->fetches.fault = (struct fault){0};
    saveslot_monitor_leave(sync->shared);
    saveslot_store_begin(task);
    saveslot_fetches_plan(task);
    saveslot_store_end(task);
    if (failed(task))
        return;
    saveslot_monitor_enter(sync->shared);
    sync->state.refreshed = true;
    if (sync->schedule.listed < round->asked)
        sync->schedule.listed = round->asked;
    saveslot_monitor_leave(sync->shared);
    saveslot_monitor_wake_all(sync->shared);

    saveslot_progress_pull(task, round, progress_tag);
    saveslot_round_set_aside(task, &round->outcome.unfetched);
}
