/*
 * An offer has the last values that the device saw, and lists the updates that they include. The
 * server takes its sums only if none of those has counted in another way, and then never applies
 * them. Otherwise each device sends its own updates again, as after any restore.
 */
#include "client-c/src/engine/store/progress_offer.h"

#include "client-c/src/base/json.h"
#include "client-c/src/engine/store/view.h"

/* These keep a request within the server's limit on its size. */
enum {
    MAX_INCLUDED_SERIES = 5000,
    MAX_DESCRIBED_REQUESTS = 20
};

/* Puts an update, which borrows its texts, at the front of a list. */
static void push(struct task *task, struct queued_update **list, struct update update)
{
    struct queued_update *queued =
        update.part ? saveslot_task_allocate(task, 1, sizeof *queued) : NULL;
    if (!queued)
        return;
    /* A stat's whole value stands for as many updates as the server allows. */
    update.times = update.kind == UPDATE_OFFER ? MAX_REQUEST_UPDATES : 1;
    queued->update = update;
    queued->next = *list;
    *list = queued;
}

static struct update offer_of_stat(const json_t *confirmed, const char *name, const char *scope)
{
    struct update offer = {.kind = UPDATE_OFFER, .name = name, .part = scope};
    offer.value = json_number_value(saveslot_view_get(confirmed, "stats", name, scope));
    const json_t *seen = saveslot_view_get(confirmed, "seen_ms", name, scope);
    double seen_ms = json_number_value(seen ? seen : json_object_get(confirmed, "now_ms"));
    offer.made.wall_ms = seen_ms > 0 && seen_ms < MAX_EXACT_INTEGER ? (int64_t)seen_ms : 0;
    const char *operation =
        json_string_value(saveslot_view_get(confirmed, "operations", name, NULL));
    for (enum update_kind kind = UPDATE_ADD; kind <= UPDATE_MIN; kind++) {
        if (saveslot_same_text(operation, saveslot_update_operation(kind)))
            offer.offered_kind = kind;
    }
    return offer;
}

static struct queued_update *list_values(struct task *task, const json_t *confirmed)
{
    struct queued_update *list = NULL;
    const char *name, *part;
    json_t *parts, *value;
    json_object_foreach (json_object_get(confirmed, "stats"), name, parts)
        json_object_foreach (parts, part, value)
            push(task, &list, offer_of_stat(confirmed, name, part));
    json_object_foreach (json_object_get(confirmed, "journals"), name, parts)
        json_object_foreach (parts, part, value)
            push(task, &list,
                 (struct update){UPDATE_NOTE, name, part, .value = json_number_value(value)});
    json_object_foreach (json_object_get(confirmed, "unlocked"), name, value)
        push(task, &list, (struct update){UPDATE_UNLOCK, name, .part = ""});
    json_object_foreach (json_object_get(confirmed, "settings"), name, value)
        if (!saveslot_view_get(confirmed, "defaults", name, NULL))
            push(task, &list,
                 (struct update){UPDATE_SETTING, name, .part = json_string_value(value)});
    return list;
}

static json_t *number(double value)
{
    return saveslot_json_from_number(saveslot_number_from_double(value));
}

static json_t *append(struct task *task, json_t *list, json_t *item)
{
    return saveslot_task_found_memory(task, json_array_append_new(list, item) == 0) ? item : NULL;
}

/*
 * This store may be a copy of one that went on adding to a request. The server can tell what that
 * one gained only if it knows what this one held.
 */
static void describe_request(struct task *task, json_t *entry, int64_t id, int64_t first)
{
    struct progress_request *request = saveslot_task_allocate(task, 1, sizeof *request);
    json_t *described = json_pack("{sIs[]}", "first", (json_int_t)first, "stats");
    if (request)
        saveslot_updates_read(task, id, request);
    for (size_t i = 0; request && i < request->count; i++) {
        const struct update *item = &request->items[i];
        if (is_stat(item->kind))
            append(task, json_object_get(described, "stats"),
                   json_pack("{sosI}", "value", number(item->value), "times",
                             (json_int_t)item->times));
    }
    saveslot_task_found_memory(task, json_object_update_new(entry, described) == 0);
}

/* This device's accepted requests, and the other devices' that the last snapshot named. */
static void list_included(struct task *task, int64_t account, const json_t *confirmed, json_t *list)
{
    const struct row *row =
        QUERY(task,
              "SELECT series, max(last), id, first,"
              "  opening <> (SELECT opening FROM updates WHERE request = r.id) FROM requests r"
              "  WHERE account = ? AND state = 0 GROUP BY series ORDER BY id DESC LIMIT ?",
              SQL_INT(account), SQL_INT(MAX_INCLUDED_SERIES));
    for (int described = 0; row; row = row->next) {
        json_t *entry = append(task, list,
                               json_pack("{sosI}", "id", json_string_nocheck(row->at[0].text),
                                         "mark", (json_int_t)row->at[1].integer));
        bool was_made_before_opening = row->at[4].integer;
        if (was_made_before_opening && described++ < MAX_DESCRIBED_REQUESTS)
            describe_request(task, entry, row->at[2].integer, row->at[3].integer);
    }
    const char *series;
    json_t *mark;
    json_object_foreach (json_object_get(confirmed, "latest_marks"), series, mark)
        append(task, list,
               json_pack("{ssso}", "id", series, "mark", number(json_number_value(mark))));
}

/*
 * If the account still has requests that it inherited from an earlier player, there is no telling
 * which of them its values include. But it is then so young that it has all its own requests too.
 */
static void store_offer(struct task *task, int64_t account, const char *player)
{
    json_t *confirmed = saveslot_view_read_confirmed(task, account);
    json_t *members = json_pack("{sos[]}", "offer_of", json_string_nocheck(player), "includes");
    if (QUERY(task, "SELECT 1 FROM requests WHERE account = ? AND is_inherited", SQL_INT(account)))
        json_object_del(members, "includes");
    else
        list_included(task, account, confirmed, json_object_get(members, "includes"));
    saveslot_updates_store_offer(task, account, saveslot_task_dump(task, members),
                                 list_values(task, confirmed));
    json_decref(confirmed);
}

void saveslot_progress_hand_over(struct task *task, int64_t account)
{
    const struct row *lost =
        QUERY(task, "SELECT printf('%.13s', player_id) FROM accounts WHERE id = ? AND lost",
              SQL_INT(account));
    if (lost)
        store_offer(task, account, lost->at[0].text);
    QUERY(task, "UPDATE requests SET is_inherited = 1 WHERE account = ?", SQL_INT(account));
}

void saveslot_progress_renew_offers(struct task *task)
{
    const struct row *row =
        QUERY(task, "SELECT series FROM requests WHERE account = account() AND offer NOT NULL"
                    "  AND EXISTS (SELECT 1 FROM requests WHERE account = account() AND state > 0"
                    "    AND state = 1 AND is_inherited AND offer IS NULL)"
                    "  GROUP BY series HAVING max(state) = 0");
    /* Under its old name, the server would take it for a repeat. */
    for (; row; row = row->next)
        QUERY(task,
              "UPDATE requests SET state = 1, series = ? WHERE series = ? AND +account = account()",
              SQL_TEXT(QUERY_VALUE(task, "SELECT lower(hex(randomblob(16)))").text),
              SQL_TEXT(row->at[0].text));
}
