/* Sends the requests that wait, in order. The server's marks make each count once. */
#include "client-c/src/base/json.h"
#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/exchange/progress.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/view.h"
#include "common/names.h"

#include <string.h>

/* A long backlog must not keep saves from their turn. */
enum {
    TURN_MS = 2000
};

struct sending {
    int64_t id;
    bool is_resent;
    struct moment now; /* what its ages count back from */
    struct progress_request request;
    char pointers[MAX_REQUEST_ITEMS]
                 [24]; /* where each item is in the body, as the server says it */
    const char *body;
};

/* A name that damage has spoilt goes empty, for the server to refuse, so that it blocks nothing. */
static const char *sound(const char *text)
{
    return saveslot_is_text(text, strlen(text)) ? text : "";
}

static json_t *stat_json(const struct update *item, int64_t age_ms)
{
    /* One that was refused only keeps the others in their places. */
    if (item->times == 0)
        return json_pack("{sssisi}", "name", "-", "add", 0, "times", 0);
    bool is_offer = item->kind == UPDATE_OFFER;
    return json_pack("{sssssosIsIss*}", "name", sound(item->name), "scope", sound(item->part),
                     saveslot_update_operation(item->kind),
                     saveslot_json_from_number(saveslot_number_from_double(item->value)), "times",
                     (json_int_t)item->times, is_offer ? "seen_ms" : "age_ms",
                     (json_int_t)(is_offer ? item->made.wall_ms : age_ms), "operation",
                     is_offer ? saveslot_update_operation(item->offered_kind) : NULL);
}

static void add_item(struct task *task, struct sending *sending, size_t index, json_t *body)
{
    const struct update *item = &sending->request.items[index];
    int64_t age_ms = saveslot_age_ms(item->made, sending->now);
    const char *list = is_stat(item->kind)           ? "stats"
                       : item->kind == UPDATE_UNLOCK ? "unlock"
                       : item->kind == UPDATE_NOTE   ? "journal"
                                                     : "settings";
    if (item->times == 0 && !is_stat(item->kind))
        return;
    json_t *items = json_object_get(body, list);
    snprintf(sending->pointers[index], sizeof *sending->pointers, "/%s/%d", list,
             (int)json_array_size(items));
    if (item->kind == UPDATE_SETTING) {
        json_t *value = saveslot_task_parse(task, item->part, SIZE_MAX);
        if (value)
            saveslot_view_put(task, body, "settings", sound(item->name), NULL, value);
        saveslot_view_put(task, body, "series", "settings_age_ms", NULL, json_integer(age_ms));
        return;
    }
    json_t *json =
        is_stat(item->kind) ? stat_json(item, age_ms)
        : item->kind == UPDATE_UNLOCK
            ? json_string(sound(item->name))
            : json_pack("{ssssss}", "name", sound(item->name), "entry", sound(item->part), "state",
                        item->value >= SAVESLOT_ENTRY_SEEN ? "seen" : "new");
    saveslot_task_found_memory(task, json_array_append_new(items, json) == 0);
}

/*
 * NULL if none waits. An offer goes before the updates that it includes. A request may skip ahead
 * of the server's mark if this store no longer has the one before it.
 */
static struct sending *next_sending(struct task *task)
{
    const struct row *row = QUERY(
        task, "SELECT id, state, last, wall_ms, monotonic_ms, opening, first, json_object('series',"
              "  json_object('id', series, 'first', first, 'last', last, 'unless_key', unless_key,"
              "    'not_before_ms', not_before_ms, 'as_of_ms', iif(offer NOT NULL, 0, accepted_ms),"
              "    'may_skip', json(iif("
              "      EXISTS (SELECT 1 FROM requests WHERE series = r.series AND last = r.first - 1"
              "              AND +account = account()), 'false', 'true'))),"
              "  'stats', json_array(), 'unlock', json_array(), 'journal', json_array()), offer"
              "  FROM requests r WHERE account = account() AND state > 0"
              "  ORDER BY state, offer IS NULL, id LIMIT 1");
    struct sending *sending = row ? saveslot_task_allocate(task, 1, sizeof *sending) : NULL;
    if (!sending)
        return NULL;
    sending->id = row->at[0].integer;
    sending->is_resent = row->at[1].integer == REQUEST_LOST;
    sending->now = sending->is_resent
                       ? (struct moment){row->at[3].integer, row->at[4].integer, row->at[5].integer}
                       : saveslot_moment_now(task->sync);
    sending->request.first = row->at[6].integer;
    sending->request.last = row->at[2].integer;
    saveslot_updates_end_request(task);
    saveslot_updates_read(task, sending->id, &sending->request);

    json_t *body = saveslot_task_parse(task, row->at[7].text, SIZE_MAX);
    json_t *offer = row->at[8].text ? saveslot_task_parse(task, row->at[8].text, SIZE_MAX) : NULL;
    if (body && json_is_object(offer))
        saveslot_task_found_memory(task,
                                   json_object_update(json_object_get(body, "series"), offer) == 0);
    json_decref(offer);
    for (size_t i = 0; body && i < sending->request.count; i++)
        add_item(task, sending, i, body);
    sending->body = body ? saveslot_task_dump(task, body) : "{}";
    return sending;
}

/*
 * Only `applied` of the updates at this pointer count. Returns whether there is such an item. A
 * lost player's unlocks include those that only the server makes, which is no news to the game.
 */
static bool refuse_item(struct task *task, struct sending *sending, const struct fault *refusal,
                        int64_t applied)
{
    for (size_t i = 0; i < sending->request.count && *refusal->pointer; i++) {
        struct update *item = &sending->request.items[i];
        if (strcmp(sending->pointers[i], refusal->pointer) != 0 || item->times == 0)
            continue;
        saveslot_update_reduce(item, applied);
        if (!sending->is_resent || item->kind != UPDATE_UNLOCK)
            saveslot_events_stage(task, SAVESLOT_EVENT_REFUSED, item->name, refusal);
        saveslot_updates_write(task, sending->id, &sending->request);
        return true;
    }
    return false;
}

/* The server could not even read an item. It names which, unless that is the setting. */
static bool refuse_unreadable(struct task *task, struct sending *sending, struct fault refusal)
{
    if (strcmp(refusal.code, "invalid_json") == 0 || refusal.http_status == 413)
        PUT_TEXT(refusal.pointer, "/settings/0");
    saveslot_store_begin(task);
    bool is_placed = refuse_item(task, sending, &refusal, 0);
    /* Only damage to the request's own row makes the rest unreadable. */
    if (!is_placed && strcmp(refusal.code, "invalid_field") == 0) {
        QUERY(task, "DELETE FROM updates WHERE request = ?", SQL_INT(sending->id));
        QUERY(task, "DELETE FROM requests WHERE id = ?", SQL_INT(sending->id));
        saveslot_events_stage(task, SAVESLOT_EVENT_REFUSED, NULL, &refusal);
        is_placed = true;
    }
    saveslot_view_rebuild(task);
    saveslot_store_end(task);
    return is_placed;
}

static void note_refusals(struct task *task, struct sending *sending, const json_t *reply)
{
    size_t index;
    json_t *entry;
    json_array_foreach (json_object_get(reply, "refused"), index, entry) {
        struct fault refusal = {0};
        PUT_TEXT(refusal.code, json_string_value(json_object_get(entry, "code")));
        PUT_TEXT(refusal.detail, json_string_value(json_object_get(entry, "detail")));
        PUT_TEXT(refusal.pointer, json_string_value(json_object_get(entry, "pointer")));
        refuse_item(task, sending, &refusal,
                    saveslot_progress_whole(task, json_object_get(entry, "applied")));
    }
}

/* As the server does, notes whether a stat has had only one kind of update. Returns whether it is
 * one. */
static bool note_operation(struct task *task, json_t *confirmed, const struct update *item)
{
    if (!is_stat(item->kind) || item->times == 0)
        return false;
    enum update_kind kind = item->kind == UPDATE_OFFER ? item->offered_kind : item->kind;
    const char *operation = saveslot_update_operation(kind);
    const json_t *noted = saveslot_view_get(confirmed, "operations", item->name, NULL);
    if (kind != UPDATE_ADD && !saveslot_view_get(confirmed, "stats", item->name, NULL))
        saveslot_view_put(task, confirmed, "operations", item->name, NULL, json_string(operation));
    else if (!saveslot_same_text(json_string_value(noted), operation))
        json_object_del(json_object_get(confirmed, "operations"), item->name);
    return true;
}

/* Takes the last value that the reply gives for each stat. Returns whether all were as foreseen. */
static bool take_values(struct task *task, json_t *confirmed, const json_t *stats,
                        int64_t server_ms)
{
    json_t *taken = json_object();
    bool is_foreseen = true;
    for (size_t i = json_array_size(stats); i-- > 0;) {
        const json_t *entry = json_array_get(stats, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        const char *scope = json_string_value(json_object_get(entry, "scope"));
        double value = json_number_value(json_object_get(entry, "value"));
        scope = scope ? scope : "";
        if (!name || saveslot_view_get(taken, "stats", name, scope))
            continue;
        is_foreseen &=
            json_number_value(saveslot_view_get(confirmed, "stats", name, scope)) == value;
        saveslot_view_put(task, taken, "stats", name, scope, json_true());
        saveslot_view_put(task, confirmed, "stats", name, scope, json_real(value));
        saveslot_view_put(task, confirmed, "seen_ms", name, scope, json_real((double)server_ms));
    }
    json_decref(taken);
    return is_foreseen;
}

/*
 * Adds the request to the confirmed progress, and takes the server's word for what it touched.
 * Returns false if that may include other devices' updates, which only a snapshot identifies.
 */
static bool confirm(struct task *task, const struct sending *sending, const json_t *reply,
                    int64_t server_ms)
{
    json_t *confirmed = saveslot_view_read_confirmed(task, task->sync->account), *entry;
    size_t stat_count = 0, index;
    for (size_t i = 0; i < sending->request.count; i++) {
        stat_count += note_operation(task, confirmed, &sending->request.items[i]);
        saveslot_view_apply(task, confirmed, &sending->request.items[i]);
    }
    saveslot_view_foresee(confirmed, &sending->request);
    const json_t *stats = json_object_get(reply, "stats");
    bool is_foreseen = take_values(task, confirmed, stats, server_ms);
    json_array_foreach (json_object_get(reply, "unlocked"), index, entry) {
        const char *id = json_is_string(entry) ? json_string_value(entry) : "";
        if (!sending->is_resent)
            saveslot_view_announce_unlock(task, id);
        saveslot_view_put(task, confirmed, "unlocked", id, NULL, json_true());
    }
    saveslot_view_write_confirmed(task, task->sync->account, confirmed);
    return is_foreseen && json_array_size(stats) == stat_count;
}

static void settle(struct task *task, struct round *round, struct sending *sending,
                   const json_t *reply)
{
    const json_t *series = json_object_get(reply, "series");
    int64_t server_ms = saveslot_progress_whole(task, json_object_get(series, "now_ms"));
    int64_t made_ms = saveslot_progress_whole(task, json_object_get(series, "made_ms"));
    saveslot_store_begin(task);
    note_refusals(task, sending, reply);
    round->needs_list |= !confirm(task, sending, reply, server_ms) || sending->is_resent;
    saveslot_updates_accept(task, sending->id, server_ms, sending->now);
    saveslot_updates_note_contact(task, server_ms);
    /* Whatever its clock did, this device's next updates were made after these. */
    bool is_last = !QUERY(
        task,
        "UPDATE requests SET not_before_ms = max(not_before_ms, ?1) WHERE id ="
        "  (SELECT id FROM requests WHERE account = account() AND state > 0"
        "   AND state = 2 AND (offer IS NULL) = 1 AND id > ?2 ORDER BY id LIMIT 1) RETURNING 1",
        SQL_INT(made_ms), SQL_INT(sending->id));
    /* The server may yet go back to the very state that the tag names. */
    QUERY(task, "UPDATE accounts SET progress_tag = NULL WHERE id = account()");
    /* In the middle of a backlog, confirming leaves the view much as it was. */
    if ((is_last && !sending->is_resent) ||
        json_array_size(json_object_get(reply, "refused")) > 0 ||
        json_array_size(json_object_get(reply, "unlocked")) > 0)
        saveslot_view_rebuild(task);
    saveslot_store_end(task);
}

/* Returns whether another request should follow. */
static bool push_request(struct task *task, struct round *round)
{
    saveslot_store_begin(task);
    struct sending *sending = next_sending(task);
    saveslot_store_end(task);
    if (!sending || failed(task))
        return false;

    const char *text = saveslot_progress_post(task, "/v1/progress", sending->body);
    round->has_sent = true;
    struct fault refusal;
    if (saveslot_round_set_aside(task, &refusal)) {
        if (saveslot_round_is_refusal(&refusal) && refuse_unreadable(task, sending, refusal))
            return true;
        round->outcome.unsent = refusal;
        return false;
    }
    json_t *reply = saveslot_progress_parse(task, text);
    int64_t mark =
        saveslot_progress_whole(task, json_object_get(json_object_get(reply, "series"), "mark"));
    if (mark >= sending->request.first)
        settle(task, round, sending, reply);
    else if (!saveslot_progress_fetch(task, NULL))
        saveslot_task_fail(task, SAVESLOT_RETRY_LATER, "The server's progress keeps changing.");
    json_decref(reply);
    /* Only the server knows the default that a removed setting returns to. */
    for (size_t i = 0; i < sending->request.count; i++)
        round->needs_list |= sending->request.items[i].kind == UPDATE_SETTING &&
                             strcmp(sending->request.items[i].part, "null") == 0;
    return true;
}

void saveslot_push_progress(struct task *task, struct round *round)
{
    const int64_t deadline_ms = saveslot_now_ms(task->sync) + TURN_MS;
    for (bool goes_on = true; goes_on && !failed(task);) {
        struct task step = saveslot_task_begin_step(task);
        goes_on = push_request(&step, round);
        saveslot_task_end_step(&step, task);
        if (goes_on && saveslot_now_ms(task->sync) > deadline_ms) {
            round->needs_sending = true;
            return;
        }
    }
}
