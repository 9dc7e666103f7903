/* Fetches the progress that the server holds, when its tag has changed. */
#include "client-c/src/base/json.h"
#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/progress.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/progress_offer.h"
#include "client-c/src/engine/store/view.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_SERIES = 10000 /* the most that the server keeps for a player */
};

const char *saveslot_progress_post(struct task *task, const char *path, const char *body)
{
    saveslot_reply *reply;
    if (CALL(task, saveslot_call, "POST", path, body, NULL, &reply) &&
        saveslot_task_adopt(task, reply))
        return reply->json;
    return NULL;
}

json_t *saveslot_progress_parse(struct task *task, const char *reply)
{
    json_t *json = reply ? saveslot_json_parse_reals(reply, strlen(reply)) : NULL;
    saveslot_task_found_memory(task, json || !reply || errno != ENOMEM);
    return json;
}

int64_t saveslot_progress_whole(struct task *task, const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (number >= 0 && number <= MAX_EXACT_INTEGER)
        return (int64_t)number;
    saveslot_task_fail(task, SAVESLOT_BAD_REPLY,
                       "The server's reply about progress lacks a number.");
    return 0;
}

/* Gives a snapshot the form of a view. Settings are read from its text, to keep their numbers. */
static void make_view(struct task *task, json_t *snapshot, const char *reply)
{
    const char *name, *entry;
    json_t *entries, *value;
    json_object_foreach (json_object_get(snapshot, "journals"), name, entries) {
        json_object_foreach (entries, entry, value) {
            bool is_seen = saveslot_same_text(json_string_value(value), "seen");
            saveslot_view_put(task, snapshot, "journals", name, entry,
                              json_real(is_seen ? SAVESLOT_ENTRY_SEEN : SAVESLOT_ENTRY_NEW));
        }
    }
    json_t *exact = reply ? saveslot_task_parse(task, reply, SIZE_MAX) : NULL;
    json_object_foreach (json_object_get(exact, "settings"), name, value)
        saveslot_view_put(task, snapshot, "settings", name, NULL,
                          json_string(saveslot_task_dump(task, json_incref(value))));
    json_decref(exact);
}

/* Returns whether the server has lost any of the series' requests. */
static bool follow_mark(struct task *task, const char *series, int64_t mark, int64_t server_ms)
{
    const struct row *row =
        QUERY(task,
              "SELECT id FROM requests WHERE series = ? AND last <= ? AND state > 0"
              "  AND +account = account()",
              SQL_TEXT(series), SQL_INT(mark));
    for (; row; row = row->next)
        saveslot_updates_accept(task, row->at[0].integer, server_ms,
                                saveslot_moment_now(task->sync));
    return QUERY(task,
                 "UPDATE requests SET state = 1 WHERE series = ? AND last > ? AND state = 0"
                 "  AND +account = account() RETURNING 1",
                 SQL_TEXT(series), SQL_INT(mark));
}

bool saveslot_progress_fetch(struct task *task, const char *tag)
{
    saveslot_store_begin(task);
    const char *body =
        QUERY_VALUE(task,
                    "SELECT json_object('series', json_group_array(series)) FROM (SELECT series"
                    "  FROM requests WHERE +account = account() GROUP BY series"
                    "  HAVING length(series) = 32 AND series NOT GLOB '*[^0-9a-f]*'"
                    "  ORDER BY max(id) DESC LIMIT ?)",
                    SQL_INT(MAX_SERIES))
            .text;
    saveslot_store_end(task);
    const char *reply = saveslot_progress_post(task, "/v1/progress/snapshot", body);
    json_t *snapshot = saveslot_progress_parse(task, reply);
    json_t *marks = json_object_get(snapshot, "marks");
    int64_t server_ms = saveslot_progress_whole(task, json_object_get(snapshot, "now_ms"));
    make_view(task, snapshot, reply);

    bool has_lost = false;
    saveslot_store_begin(task);
    const struct row *row =
        QUERY(task, "SELECT value FROM json_each(?, '$.series')", SQL_TEXT(body));
    for (size_t i = 0; row; row = row->next, i++) {
        int64_t mark = saveslot_progress_whole(task, json_array_get(marks, i));
        has_lost |= follow_mark(task, row->at[0].text, mark, server_ms);
    }
    if (has_lost)
        saveslot_progress_renew_offers(task);
    json_object_del(snapshot, "marks");
    saveslot_updates_note_contact(task, server_ms);
    saveslot_view_write_confirmed(task, task->sync->account, snapshot);
    QUERY(task, "UPDATE accounts SET progress_tag = ? WHERE id = account()", SQL_TEXT(tag));
    if (saveslot_view_rebuild(task))
        saveslot_events_stage(task, SAVESLOT_EVENT_CHANGED, NULL, NULL);
    saveslot_store_end(task);
    return has_lost && !failed(task);
}

void saveslot_progress_pull(struct task *task, struct round *round, const char *tag)
{
    /* A request that may have been sent goes first, since only its reply tells what it unlocked. */
    saveslot_store_begin(task);
    bool is_due = QUERY(task,
                        "SELECT 1 FROM accounts WHERE id = account()"
                        "  AND (?1 IS NULL OR progress_tag IS NOT ?1)"
                        "  AND NOT EXISTS (SELECT 1 FROM requests WHERE account = account()"
                        "    AND state > 0 AND id NOT IN (SELECT open_request FROM series))",
                        SQL_TEXT(tag));
    saveslot_store_end(task);
    if (is_due && saveslot_progress_fetch(task, tag))
        round->needs_sending = true;
}
