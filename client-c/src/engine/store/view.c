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
    if (!json_is_object(found) &&
        json_object_set_new_nocheck(object, key, found = json_object()) != 0)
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

/* The update that joins a scope's value to a stat's total. */
static enum update_kind total_kind(const json_t *view, const char *name)
{
    const char *rule = json_string_value(saveslot_view_get(view, "rules", name, "total"));
    return saveslot_same_text(rule, "max")   ? UPDATE_MAX
           : saveslot_same_text(rule, "min") ? UPDATE_MIN
                                             : UPDATE_ADD;
}

double saveslot_view_stat(const json_t *view, const char *name, const char *scope)
{
    json_t *scopes = saveslot_view_get(view, "stats", name, NULL), *value;
    const json_t *initial = saveslot_view_get(view, "rules", name, "default");
    if (*scope) {
        value = json_object_get(scopes, scope);
        return json_number_value(value ? value : initial);
    }
    struct update joining = {.kind = total_kind(view, name)};
    double total = json_number_value(initial);
    const double *so_far = NULL;
    json_object_foreach (scopes, scope, value) {
        joining.value = json_number_value(value);
        total = saveslot_update_operate(&joining, so_far);
        so_far = &total;
    }
    return total;
}

static struct fault title_of(const json_t *view, const char *id)
{
    struct fault title = {0};
    PUT_TEXT(title.detail, json_string_value(saveslot_view_get(view, "titles", id, NULL)));
    return title;
}

/* Inside `shared`. */
static void post_unlock(saveslot_sync *sync, const json_t *view, const char *id)
{
    struct fault title = title_of(view, id);
    saveslot_events_post(sync, SAVESLOT_EVENT_UNLOCKED, id, &title);
}

static json_t *targets_of(const json_t *view, const char *name, const char *scope)
{
    return json_object_get(saveslot_view_get(view, "rules", name, "targets"), scope);
}

/* A total costs a pass over the scopes, so it is worked out only if a target needs it. */
static double value_for_targets(const json_t *view, const char *name, const char *scope)
{
    return targets_of(view, name, scope) ? saveslot_view_stat(view, name, scope) : 0;
}

/*
 * Whether a move may take the stat out of a target's bound. The first move back after reaching one
 * always may, since the server's value is nearer the bound if it has refused an update.
 */
static bool may_leave(json_t *target, double margin_before, double margin_after)
{
    if (margin_before < 0 && margin_after >= 0)
        json_object_set_new_nocheck(target, "just_reached", json_true());
    return margin_before >= 0 && margin_after < margin_before &&
           (json_object_del(target, "just_reached") == 0 || margin_after < 0);
}

static bool may_leave_any(json_t *view, const char *name, const char *scope, double before)
{
    json_t *targets = targets_of(view, name, scope), *target;
    double after = value_for_targets(view, name, scope);
    bool has_left = false;
    size_t index;
    json_array_foreach (targets, index, target) {
        const json_t *at_most = json_object_get(target, "at_most");
        double bound = json_number_value(at_most ? at_most : json_object_get(target, "at_least"));
        if (!at_most && bound > before && bound > after)
            break;
        double sign = at_most ? -1 : 1;
        if (!may_leave(target, sign * (before - bound), sign * (after - bound)))
            continue;
        const char *id = json_string_value(json_object_get(target, "id"));
        has_left |= !id || !json_is_true(saveslot_view_get(view, "unlocked", id, NULL));
    }
    return has_left;
}

/* The update stands even if memory runs out here: the server will then tell of the unlock. */
static void reach_targets(saveslot_sync *told, json_t *view, const char *name, const char *scope)
{
    json_t *targets = targets_of(view, name, scope), *target;
    double value = value_for_targets(view, name, scope);
    size_t index;
    json_array_foreach (targets, index, target) {
        const json_t *at_least = json_object_get(target, "at_least");
        if (at_least && value < json_number_value(at_least))
            break;
        const char *id = json_string_value(json_object_get(target, "id"));
        if (id && !saveslot_view_get(view, "unlocked", id, NULL) &&
            json_object_set_new_nocheck(member(view, "unlocked"), id, json_false()) == 0 && told)
            post_unlock(told, view, id);
    }
}

/* Unlocks what the update's stat has reached, and tells the game of `told` unless that is NULL. */
static void foresee(saveslot_sync *told, json_t *view, const struct update *update)
{
    if (!is_stat(update->kind) || update->times == 0)
        return;
    if (*update->part)
        reach_targets(told, view, update->name, update->part);
    reach_targets(told, view, update->name, "");
}

static bool apply_to_stat(struct task *task, json_t *view, const struct update *update)
{
    const char *name = update->name, *scope = update->part;
    /*
     * Until the server has given the game's rules, the operation suggests how scopes are totalled.
     */
    if ((update->kind == UPDATE_MAX || update->kind == UPDATE_MIN) && *scope &&
        !json_object_get(view, "now_ms") && !saveslot_view_get(view, "rules", name, "total"))
        saveslot_view_put(task, view, "rules", name, "total",
                          json_string(update->kind == UPDATE_MAX ? "max" : "min"));
    double before = value_for_targets(view, name, scope);
    double total_before = value_for_targets(view, name, "");
    json_t *stored = saveslot_view_get(view, "stats", name, scope);
    const json_t *old = stored || update->kind == UPDATE_OFFER
                            ? stored
                            : saveslot_view_get(view, "rules", name, "default");
    double value = saveslot_update_operate(update, old ? &(double){json_number_value(old)} : NULL);
    if (!failed(task) && json_real_set(stored, value) != 0)
        saveslot_view_put(task, view, "stats", name, scope, json_real(value));
    if (failed(task))
        return false;
    bool by_scope = *scope && may_leave_any(view, name, scope, before);
    return may_leave_any(view, name, "", total_before) || by_scope;
}

bool saveslot_view_apply(struct task *task, json_t *view, const struct update *update)
{
    const char *name = update->name, *part = update->part;
    if (update->times == 0)
        return false;
    if (is_stat(update->kind))
        return apply_to_stat(task, view, update);
    if (update->kind == UPDATE_UNLOCK) {
        saveslot_view_put(task, view, "unlocked", name, NULL, json_true());
    } else if (update->kind == UPDATE_NOTE) {
        if (update->value > json_number_value(saveslot_view_get(view, "journals", name, part)))
            saveslot_view_put(task, view, "journals", name, part, json_real(update->value));
    } else if (strcmp(part, "null") == 0) {
        json_object_del(json_object_get(view, "settings"), name);
    } else {
        json_object_del(json_object_get(view, "defaults"), name);
        saveslot_view_put(task, view, "settings", name, NULL, json_string_nocheck(part));
    }
    return false;
}

void saveslot_view_foresee(json_t *view, const struct progress_request *request)
{
    for (size_t i = 0; i < request->count; i++)
        foresee(NULL, view, &request->items[i]);
}

bool saveslot_view_show(struct task *task, const struct update *update)
{
    bool begins_request = saveslot_view_apply(task, task->sync->view, update);
    if (!failed(task))
        foresee(task->sync, task->sync->view, update);
    return begins_request;
}

json_t *saveslot_view_read_confirmed(struct task *task, int64_t account)
{
    const char *text =
        QUERY_VALUE(task, "SELECT progress FROM accounts WHERE id = ?", SQL_INT(account)).text;
    json_t *confirmed = saveslot_json_parse_reals(text, text ? strlen(text) : 0);
    /* Text that was damaged on disk is only a cache, which the server will fill again. */
    if (confirmed ? !json_is_object(confirmed) : errno != ENOMEM) {
        json_decref(confirmed);
        confirmed = json_object();
    }
    saveslot_task_found_memory(task, confirmed != NULL);
    return confirmed;
}

void saveslot_view_write_confirmed(struct task *task, int64_t account, json_t *confirmed)
{
    const char *text = saveslot_task_dump(task, confirmed);
    QUERY(task, "UPDATE accounts SET progress = ? WHERE id = ?", SQL_TEXT(text), SQL_INT(account));
}

static void apply_waiting(struct task *task, json_t *view)
{
    const struct row *row = QUERY(task, "SELECT id FROM requests WHERE account = account()"
                                        "  AND state > 0 ORDER BY state, offer IS NULL, id");
    struct progress_request *request =
        row ? saveslot_task_allocate(task, 1, sizeof *request) : NULL;
    for (; row && !failed(task); row = row->next) {
        struct task step = saveslot_task_begin_step(task);
        saveslot_updates_read(&step, row->at[0].integer, request);
        for (size_t i = 0; i < request->count; i++)
            saveslot_view_apply(&step, view, &request->items[i]);
        if (!failed(&step))
            saveslot_view_foresee(view, request);
        saveslot_task_end_step(&step, task);
    }
}

static bool differ_in(const json_t *one, const json_t *other, const char *section)
{
    const json_t *ours = json_object_get(one, section), *theirs = json_object_get(other, section);
    return json_object_size(ours) + json_object_size(theirs) > 0 && !json_equal(ours, theirs);
}

/* Inside `shared`. Another device's updates may have brought a target within this one's reach. */
static bool compare_with_old(saveslot_sync *sync, const json_t *view)
{
    const json_t *old = sync->view;
    json_t *unlocked = json_object_get(view, "unlocked"), *is_confirmed;
    bool differs = json_object_size(unlocked) != json_object_size(json_object_get(old, "unlocked"));
    const char *id;
    json_object_foreach (old ? unlocked : NULL, id, is_confirmed) {
        if (saveslot_view_get(old, "unlocked", id, NULL))
            continue;
        differs = true;
        if (json_is_false(is_confirmed))
            post_unlock(sync, view, id);
    }
    return differs || differ_in(old, view, "stats") || differ_in(old, view, "journals") ||
           differ_in(old, view, "settings") || differ_in(old, view, "titles");
}

bool saveslot_view_rebuild(struct task *task)
{
    saveslot_sync *sync = task->sync;
    json_t *view = saveslot_view_read_confirmed(task, sync->account);
    apply_waiting(task, view);
    const struct row *row = QUERY(task, "SELECT name, json FROM device_settings");
    for (; row; row = row->next)
        saveslot_view_put(task, view, "device", row->at[0].text, NULL,
                          json_string_nocheck(row->at[1].text));

    json_t *spare = view;
    saveslot_monitor_enter(sync->shared);
    for (struct queued_update *queued = sync->queue.first_update; queued; queued = queued->next) {
        queued->update.begins_request |= saveslot_view_apply(task, view, &queued->update);
        foresee(NULL, view, &queued->update);
    }
    bool changed = !failed(task) && compare_with_old(sync, view);
    if (!failed(task)) {
        spare = sync->view;
        sync->view = view;
    }
    /* The game may hold one of its settings, and counts need not be atomic. */
    json_object_del(spare, "settings");
    json_object_del(spare, "device");
    saveslot_monitor_leave(sync->shared);
    json_decref(spare);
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
    saveslot_monitor_enter(task->sync->shared);
    struct fault title = title_of(task->sync->view, id);
    bool is_known = saveslot_view_get(task->sync->view, "unlocked", id, NULL);
    saveslot_monitor_leave(task->sync->shared);
    if (!is_known)
        saveslot_events_stage(task, SAVESLOT_EVENT_UNLOCKED, id, &title);
}
