/* Fetches the server's list of slots, and looks into each one that has changed on either side. */
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/store.h"

/* A slot in conflict is always looked into, since its sides can change while its row does not. */
static void record_row(struct task *task, const saveslot_version *head)
{
    QUERY(task, "INSERT INTO listed VALUES (?)", SQL_TEXT(head->slot));
    QUERY(task,
          "INSERT INTO slots (account, name, remote) VALUES (account(), ?1, ?2)"
          "  ON CONFLICT (account, name) DO UPDATE SET remote = ?2, examined = 0"
          "  WHERE remote IS NOT ?2 OR ?3",
          SQL_TEXT(head->slot), SQL_TEXT(head->json), SQL_INT(head->conflicts > 0));
}

static void record_list(struct task *task, const saveslot_versions *list)
{
    saveslot_store_begin(task);
    for (size_t i = 0; i < list->count; i++)
        record_row(task, &list->items[i]);
    QUERY(task, "UPDATE slots SET remote = NULL, examined = 0"
                "  WHERE account = account() AND remote NOT NULL AND name NOT IN listed");
    QUERY(task, "DELETE FROM listed");
    QUERY(task, "UPDATE accounts SET list_tag = ? WHERE id = account()", SQL_TEXT(list->etag));
    saveslot_store_end(task);
}

/* Returns the tag of the player's progress, if the server sent one. */
static const char *fetch_list(struct task *task)
{
    saveslot_store_begin(task);
    const char *tag = QUERY_VALUE(task, "SELECT list_tag FROM accounts WHERE id = account()").text;
    saveslot_store_end(task);

    saveslot_versions *list;
    if (CALL(task, saveslot_list_slots, true, tag, &list)) {
        record_list(task, list);
        saveslot_free(list);
    } else if (task->fault.status == SAVESLOT_UNCHANGED) {
        saveslot_task_recover(task);
    }
    return saveslot_task_text(task, saveslot_progress_tag(task->sync->client));
}

/*
 * The server has just answered, so a broken transfer may be this slot's own trouble. It ends the
 * downloads but not the round, and the slot goes last next time.
 */
static bool give_up_on_downloads(struct task *task, struct round *round, const char *name)
{
    if (task->fault.status != SAVESLOT_OFFLINE && task->fault.status != SAVESLOT_BAD_REPLY)
        return false;
    round->outcome.unfetched = saveslot_task_recover(task);
    saveslot_store_begin(task);
    QUERY(task, "REPLACE INTO troubled VALUES (?)", SQL_TEXT(name));
    saveslot_store_end(task);
    return true;
}

void saveslot_pull_list(struct task *task, struct round *round)
{
    saveslot_sync *sync = task->sync;
    const char *progress_tag = fetch_list(task);
    if (failed(task))
        return;
    round->has_sent = round->needs_list = false;
    round->has_listed = true;
    round->outcome.unfetched = (struct fault){0};
    saveslot_monitor_enter(sync->shared);
    sync->state.refreshed = true;
    saveslot_monitor_leave(sync->shared);

    saveslot_pull_crew(task, round);

    /* The newest first: it is the one that a player who has changed devices is waiting for. */
    saveslot_store_begin(task);
    const struct row *row =
        QUERY(task, "SELECT name FROM slots s WHERE account = account() AND NOT examined"
                    "  ORDER BY (SELECT rowid FROM troubled WHERE name = s.name),"
                    "    iif(json_valid(remote), json_extract(remote, '$.saved_at'), NULL) DESC");
    saveslot_store_end(task);
    for (; row && !failed(task); row = row->next) {
        struct task step = saveslot_task_begin_step(task);
        saveslot_pull_slot(&step, round, row->at[0].text);
        saveslot_task_end_step(&step, task);
        if (give_up_on_downloads(task, round, row->at[0].text))
            return;
        saveslot_round_set_aside(task, &round->outcome.unfetched);
    }
    saveslot_pull_progress(task, progress_tag);
    saveslot_round_set_aside(task, &round->outcome.unfetched);
}
