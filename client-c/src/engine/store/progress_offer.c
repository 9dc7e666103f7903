#include "client-c/src/engine/store/progress_offer.h"

#include "client-c/src/engine/store/view.h"

/* Puts an update, which borrows its texts, at the front of a list. */
static void offer(struct task *task, struct queued_update **list, enum update_kind kind,
                  const char *name, const char *part, const json_t *value)
{
    struct queued_update *queued = part ? saveslot_task_allocate(task, 1, sizeof *queued) : NULL;
    if (!queued)
        return;
    /* A stat's whole value stands for as many updates as the server allows. */
    queued->update = (struct update){kind, name, part, json_number_value(value),
                                     .times = kind == UPDATE_OFFER ? MAX_REQUEST_UPDATES : 1};
    queued->next = *list;
    *list = queued;
}

/* An earlier offer that still waits would count twice, so it becomes part of the new one. */
static void take_back_offers(struct task *task, int64_t account, json_t *confirmed)
{
    const struct row *row = QUERY(task,
                                  "DELETE FROM requests WHERE account = ? AND state > 0"
                                  "  AND offer_of NOT NULL RETURNING id",
                                  SQL_INT(account));
    struct progress_request *request = saveslot_task_allocate(task, 1, sizeof *request);
    for (; row && !failed(task); row = row->next) {
        saveslot_updates_read(task, row->at[0].integer, request);
        for (size_t i = 0; i < request->count; i++)
            saveslot_view_apply(task, confirmed, &request->items[i]);
        QUERY(task, "DELETE FROM updates WHERE request = ?", SQL_INT(row->at[0].integer));
    }
}

static void offer_all(struct task *task, int64_t account)
{
    json_t *confirmed = saveslot_view_read_confirmed(task, account), *parts, *value;
    struct queued_update *list = NULL;
    const char *name, *part;
    take_back_offers(task, account, confirmed);
    json_object_foreach (json_object_get(confirmed, "stats"), name, parts)
        json_object_foreach (parts, part, value)
            offer(task, &list, UPDATE_OFFER, name, part, value);
    json_object_foreach (json_object_get(confirmed, "journals"), name, parts)
        json_object_foreach (parts, part, value)
            offer(task, &list, UPDATE_NOTE, name, part, value);
    json_object_foreach (json_object_get(confirmed, "unlocked"), name, value)
        offer(task, &list, UPDATE_UNLOCK, name, "", NULL);
    json_object_foreach (json_object_get(confirmed, "settings"), name, value)
        if (!saveslot_view_get(confirmed, "defaults", name, NULL))
            offer(task, &list, UPDATE_SETTING, name, json_string_value(value), NULL);
    saveslot_updates_store_lost(task, account, list);
    saveslot_view_write_confirmed(task, account, confirmed);
}

void saveslot_progress_hand_over(struct task *task, int64_t account)
{
    QUERY(task,
          "DELETE FROM updates"
          "  WHERE request IN (SELECT id FROM requests WHERE account = ? AND state = 0)",
          SQL_INT(account));
    if (QUERY(task, "SELECT 1 FROM accounts WHERE id = ? AND lost", SQL_INT(account))) {
        offer_all(task, account);
        /* Each series' last request goes again, empty: a copy of the store may still hold it. */
        QUERY(task,
              "UPDATE requests SET state = 1 WHERE id IN"
              "  (SELECT max(id) FROM requests WHERE account = ? AND state = 0 GROUP BY series)",
              SQL_INT(account));
    }
    QUERY(task, "DELETE FROM requests WHERE account = ? AND state = 0", SQL_INT(account));
}
