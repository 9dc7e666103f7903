/* Texts go in unchecked: one that the disk has damaged must not keep the store from opening. */
#include "client-c/src/sync/store/view.h"

#include "client-c/src/sync/base/events.h"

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

static double operate(struct task *task, json_t *view, const struct update *update,
                      const char *scope)
{
    const json_t *old = saveslot_view_get(view, "stats", update->name, scope);
    double before = json_number_value(old);
    double after =
        old || update->kind == UPDATE_ADD ? saveslot_update_operate(update, before) : update->value;
    saveslot_view_put(task, view, "stats", update->name, scope, json_real(after));
    return after - before;
}

/* Only the server knows how a stat is totalled, so until it says, the operation suggests it. */
static void apply_to_stat(struct task *task, json_t *view, const struct update *update)
{
    double change = operate(task, view, update, update->part);
    struct update to_total = *update;
    if (update->kind == UPDATE_SET)
        to_total = (struct update){UPDATE_ADD, update->name, "", change, 1};
    if (*update->part)
        operate(task, view, &to_total, "");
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
    const char *text =
        QUERY_VALUE(task,
                    "SELECT progress FROM accounts WHERE id = account() AND json_valid(progress)")
            .text;
    json_error_t error;
    json_t *confirmed = json_loads(text ? text : "{}", 0, &error);
    /* Text that was damaged on disk is only a cache, which the server will fill again. */
    if (!confirmed && json_error_code(&error) == json_error_invalid_utf8)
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
    saveslot_monitor_leave(sync->shared);
    json_decref(spare);
    return changed;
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
