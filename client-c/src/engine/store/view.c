/* Texts go in unchecked: one that the disk has damaged must not keep the store from opening. */
#include "client-c/src/engine/store/view.h"

#include "client-c/src/base/json.h"
#include "client-c/src/engine/base/events.h"

#include <errno.h>
#include <string.h>

json_t *saveslot_view_get(const json_t *view, const char *section, const char *name,
                          const char *part)
{
    json_t *value = json_object_get(json_object_get(view, section), name);
    return part ? json_object_get(value, part) : value;
}

static json_t *member(json_t *object, const char *key)
{
    json_t *found = json_object_get(object, key);
    if (!found && json_object_set_new_nocheck(object, key, found = json_object()) != 0)
        return NULL;
    return found;
}

void saveslot_view_put(struct task *task, json_t *view, const char *section, const char *name,
                       const char *part, json_t *value)
{
    json_t *object = part ? member(member(view, section), name) : member(view, section);
    saveslot_task_found_memory(task,
                               json_object_set_new_nocheck(object, part ? part : name, value) == 0);
}

static double operate(const json_t *old, const struct update *update)
{
    return old || update->kind == UPDATE_ADD
               ? saveslot_update_operate(update, json_number_value(old))
               : update->value;
}

/*
 * Only the server knows how a stat is totalled, so until it says, the operation suggests it. The
 * scope and the total change together, or neither does.
 */
static void apply_to_stat(struct task *task, json_t *view, const struct update *update)
{
    json_t *stat = member(member(view, "stats"), update->name);
    json_t *old = json_object_get(stat, update->part), *old_total = json_object_get(stat, "");
    double value = operate(old, update);
    struct update to_total = *update;
    if (update->kind == UPDATE_SET)
        to_total = (struct update){UPDATE_ADD, update->name, "", value - json_number_value(old), 1};
    double total = *update->part ? operate(old_total, &to_total) : value;

    bool has_total =
        json_is_real(old_total) || json_object_set_new_nocheck(stat, "", json_real(total)) == 0;
    bool has_both =
        has_total && (!*update->part || json_real_set(old, value) == 0 ||
                      json_object_set_new_nocheck(stat, update->part, json_real(value)) == 0);
    if (saveslot_task_found_memory(task, has_both))
        json_real_set(json_object_get(stat, ""), total);
    else if (!old_total)
        json_object_del(stat, "");
}

void saveslot_view_apply(struct task *task, json_t *view, const struct update *update)
{
    const char *name = update->name, *part = update->part;
    if (update->kind == UPDATE_UNLOCK) {
        saveslot_view_put(task, view, "unlocked", name, NULL, json_true());
    } else if (update->kind == UPDATE_NOTE) {
        if (update->value > json_number_value(saveslot_view_get(view, "journals", name, part)))
            saveslot_view_put(task, view, "journals", name, part, json_real(update->value));
    } else if (update->kind == UPDATE_SETTING && strcmp(part, "null") == 0) {
        json_object_del(json_object_get(view, "settings"), name);
    } else if (update->kind == UPDATE_SETTING) {
        saveslot_view_put(task, view, "settings", name, NULL, json_string_nocheck(part));
    } else {
        apply_to_stat(task, view, update);
    }
}

json_t *saveslot_view_read_confirmed(struct task *task)
{
    const char *text = QUERY_VALUE(task, "SELECT progress FROM accounts WHERE id = account()").text;
    json_t *confirmed = saveslot_json_parse_reals(text, text ? strlen(text) : 0);
    /* Text that was damaged on disk is only a cache, which the server will fill again. */
    if (!confirmed && errno != ENOMEM)
        confirmed = json_object();
    saveslot_task_found_memory(task, confirmed != NULL);
    return confirmed;
}

void saveslot_view_write_confirmed(struct task *task, json_t *confirmed)
{
    const char *text = saveslot_task_dump(task, confirmed);
    QUERY(task, "UPDATE accounts SET progress = ? WHERE id = account()", SQL_TEXT(text));
}

bool saveslot_view_rebuild(struct task *task)
{
    saveslot_sync *sync = task->sync;
    json_t *view = saveslot_view_read_confirmed(task);
    const struct row *row = QUERY(task, "SELECT kind, name, part, value, times FROM updates"
                                        "  WHERE account = account() ORDER BY run, id");
    for (; row; row = row->next) {
        struct update update = saveslot_update_of(row);
        saveslot_view_apply(task, view, &update);
    }
    for (row = QUERY(task, "SELECT name, json FROM device_settings"); row; row = row->next)
        saveslot_view_put(task, view, "device", row->at[0].text, NULL,
                          json_string_nocheck(row->at[1].text));

    json_t *spare = view;
    saveslot_monitor_enter(sync->shared);
    for (const struct queued_update *queued = sync->queue.first_update; queued;
         queued = queued->next)
        saveslot_view_apply(task, view, &queued->update);
    bool changed = !failed(task) && !json_equal(view, sync->view);
    if (changed) {
        spare = sync->view;
        sync->view = view;
    }
    json_decref(spare); /* the game may hold one of its settings, and counts need not be atomic */
    saveslot_monitor_leave(sync->shared);
    return changed;
}

json_t *saveslot_view_swap(saveslot_sync *sync, json_t *view)
{
    saveslot_monitor_enter(sync->shared);
    json_t *old = sync->view;
    sync->view = view;
    saveslot_monitor_leave(sync->shared);
    return old;
}

void saveslot_view_announce_unlock(struct task *task, const char *id)
{
    struct fault title = {0};
    saveslot_monitor_enter(task->sync->shared);
    PUT_TEXT(title.detail,
             json_string_value(saveslot_view_get(task->sync->view, "titles", id, NULL)));
    saveslot_monitor_leave(task->sync->shared);
    saveslot_events_stage(task, SAVESLOT_EVENT_UNLOCKED, id, &title);
}
