/* The public calls that read slots. The game's thread. */
#include "client-c/src/engine/api/loaded.h"
#include "client-c/src/engine/exchange/fetches.h"
#include "client-c/src/engine/store/seen.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/rounds.h"

enum {
    REPAIR_TIMEOUT_MS = 5000,
    MAX_LOAD_ATTEMPTS = 6
};

/* Why there is nothing to load. */
static struct fault explain_absence(struct task *task, const struct slot *slot)
{
    saveslot_sync *sync = task->sync;
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    struct task verdict = {0};
    if (saveslot_slot_awaits_save(task, slot)) {
        saveslot_task_fail(&verdict, SAVESLOT_NOT_SYNCED,
                           "The save in slot \"%s\" has not been downloaded yet.", slot->name);
    } else if (slot->has_lost_current) {
        saveslot_task_fail(&verdict, SAVESLOT_DAMAGED, "The save in slot \"%s\" is damaged.",
                           slot->name);
    } else if (state.refreshed || !sync->client || (slot->current && slot->current->is_unsent)) {
        saveslot_task_fail(&verdict, SAVESLOT_NO_SAVE, "There is no save in slot \"%s\".",
                           slot->name);
    } else {
        saveslot_task_fail(&verdict, SAVESLOT_NOT_SYNCED,
                           "This device has no save in slot \"%s\", and the server has not been "
                           "reached to ask whether it has one.",
                           slot->name);
    }
    return verdict.fault;
}

/* Whether the server is known to have a head that this device has yet to show. */
static bool is_outdated(const struct slot *slot)
{
    if (!slot->news || !slot->head || slot->head->side == SIDE_RIVAL)
        return false;
    /* While a change is on its way, the head may be that change, or what it replaces. */
    if (slot->current && slot->current->is_unsent)
        return false;
    return slot->head != slot->current && (is_save(slot->head) || is_save(slot->current)) &&
           (!has_files(slot->head) ||
            !saveslot_same_text(rev_of(slot->head), rev_of(slot->current)));
}

/* What the game has tried to load is fetched first. */
static void fetch_first(struct task *task, const struct slot *slot)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(task->sync, &state);
    if (state.refreshed && saveslot_fetches_ask(task, slot->name) && state.online)
        saveslot_fetches_plan(task);
}

enum attempt {
    ATTEMPT_DONE,
    ATTEMPT_AGAIN, /* damage was found, and another copy may have taken its place */
    ATTEMPT_NEEDS_SERVER
};

static enum attempt try_load(struct task *task, const char *name, bool has_asked_server,
                             saveslot_sync_loaded *save)
{
    struct fault absence = {0};
    enum attempt attempt = ATTEMPT_DONE;
    saveslot_store_begin(task);
    struct slot slot = saveslot_slot_find(task, name);
    struct copy *previous = saveslot_copy_find(task, slot.previous);
    saveslot_seen_look(task, &slot);
    if (!is_save(slot.current) && !slot.has_lost_current) {
        absence = explain_absence(task, &slot);
        bool knows_head = slot.head && saveslot_seen(task, &slot).latest == slot.head->id;
        saveslot_seen_play(task, name, id_of(slot.current));
        if (knows_head)
            saveslot_seen_note(task, &slot);
    } else if (slot.current && (slot.current->manifest || slot.current->is_unsent)) {
        attempt = saveslot_loaded_read(task, slot.current, save) ? ATTEMPT_DONE : ATTEMPT_AGAIN;
        save->recovery = slot.recovery;
    } else if (!has_asked_server) {
        saveslot_slot_reexamine(task, slot.id);
        saveslot_fetches_ask(task, name);
        attempt = ATTEMPT_NEEDS_SERVER;
    } else if (has_files(previous) && previous->slot == slot.id) {
        attempt = saveslot_loaded_read(task, previous, save) ? ATTEMPT_DONE : ATTEMPT_AGAIN;
        save->recovery = SAVESLOT_FROM_PREVIOUS;
    } else {
        attempt = ATTEMPT_AGAIN;
    }
    save->info.conflict = saveslot_slot_sides(task, &slot) != NULL;
    save->info.outdated = is_outdated(&slot);
    if (save->info.outdated)
        fetch_first(task, &slot);
    if (save->files)
        saveslot_seen_note_sides(task, &slot);
    saveslot_store_end(task);
    if (!failed(task))
        task->fault = absence;
    return saveslot_store_may_retry(task) ? ATTEMPT_AGAIN : attempt;
}

/* Begins a call that reads a slot, and returns its result. A queued save is part of the slot. */
static void *begin_reading(struct task *task, const char *slot, size_t result_size)
{
    void *result = saveslot_task_begin_result(task, result_size);
    saveslot_task_check_name(task, "slot", slot);
    saveslot_queue_drain_saves(task);
    return result;
}

static void load(struct task *task, const char *slot, saveslot_sync_loaded *save)
{
    bool has_asked_server = false;
    for (int i = 0; i < MAX_LOAD_ATTEMPTS && !failed(task); i++) {
        enum attempt attempt = try_load(task, slot, has_asked_server, save);
        if (attempt == ATTEMPT_DONE)
            return;
        if (attempt == ATTEMPT_NEEDS_SERVER) {
            struct limit limit = {.deadline_ms = saveslot_now_ms(task->sync) + REPAIR_TIMEOUT_MS};
            struct task asking = {.sync = task->sync, .limit = &limit};
            saveslot_rounds_await(&asking, GOAL_SLOT, slot);
            has_asked_server = true;
        }
    }
    saveslot_task_fail(task, SAVESLOT_DAMAGED,
                       "The save in slot \"%s\" is damaged or has been altered, and no sound copy "
                       "is within reach.",
                       slot);
}

saveslot_status saveslot_sync_load(saveslot_sync *sync, const char *slot,
                                   saveslot_sync_loaded **out)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_sync_loaded *save = begin_reading(&task, slot, sizeof *save);
    load(&task, slot, save);
    if (!failed(&task)) {
        saveslot_loaded_upgrade(&task, save);
        saveslot_store_begin(&task);
        saveslot_seen_play(&task, slot, save->info.id);
        saveslot_store_end(&task);
    }
    return saveslot_task_deliver(&task, out);
}

saveslot_status saveslot_sync_peek(saveslot_sync *sync, int64_t id, saveslot_sync_loaded **out)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_sync_loaded *save = saveslot_task_begin_result(&task, sizeof *save);
    saveslot_store_begin(&task);
    struct copy *copy = saveslot_copy_find(&task, id);
    bool is_here = has_files(copy);
    bool is_sound = is_here && saveslot_loaded_read(&task, copy, save);
    saveslot_store_end(&task);
    if (!is_here)
        saveslot_task_fail(&task, SAVESLOT_NO_SAVE, "The store holds no files for that copy.");
    else if (!is_sound)
        saveslot_task_fail(&task, SAVESLOT_DAMAGED, "That copy is damaged or has been altered.");
    else if (save->info.format <= sync->options.format)
        saveslot_loaded_upgrade(&task, save);
    return saveslot_task_deliver(&task, out);
}

/* Returns whether the slot belongs in the list. The slot's own memory goes when it returns. */
static bool describe_slot(struct task *task, const char *name, saveslot_sync_info *info)
{
    struct task step = saveslot_task_begin_step(task);
    struct slot slot = saveslot_slot_find(&step, name);
    saveslot_seen_note(&step, &slot);
    bool in_conflict = saveslot_slot_sides(&step, &slot) != NULL;
    const struct copy *copy = saveslot_slot_save(&step, &slot);
    copy = !copy && in_conflict ? slot.current : copy;
    bool is_listed = copy && !failed(&step);
    if (is_listed) {
        *info = saveslot_info_of(task, copy);
        info->id = copy == slot.current ? copy->id : 0;
        info->conflict = in_conflict;
        info->outdated = copy == slot.current && is_outdated(&slot);
    }
    if (!failed(&step))
        step.fault = task->fault;
    saveslot_task_end_step(&step, task);
    return is_listed;
}

static void list_slots(struct task *task, saveslot_sync_infos *list)
{
    saveslot_store_begin(task);
    task->sync->expects_empty_slots = true;
    const struct row *row =
        QUERY(task, "SELECT name FROM slots WHERE account = account() ORDER BY name");
    saveslot_sync_info *items = saveslot_task_allocate(task, saveslot_db_count(row), sizeof *items);
    if (items) {
        *list = (saveslot_sync_infos){.items = items};
        for (; row; row = row->next)
            list->count += describe_slot(task, row->at[0].text, &items[list->count]);
    }
    saveslot_store_end(task);
}

saveslot_status saveslot_sync_list(saveslot_sync *sync, saveslot_sync_infos **out)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_sync_infos *list = saveslot_task_begin_result(&task, sizeof *list);
    saveslot_queue_drain_saves(&task);
    list_slots(&task, list);
    if (saveslot_store_may_retry(&task))
        list_slots(&task, list);
    return saveslot_task_deliver(&task, out);
}

saveslot_status saveslot_sync_describe(saveslot_sync *sync, const char *name,
                                       saveslot_sync_info **out)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_sync_info *info = begin_reading(&task, name, sizeof *info);
    saveslot_store_begin(&task);
    bool is_empty = !describe_slot(&task, name, info);
    struct slot slot = saveslot_slot_find(&task, name);
    struct fault absence = explain_absence(&task, &slot);
    saveslot_store_end(&task);
    if (is_empty && !failed(&task))
        task.fault = absence;
    return saveslot_task_deliver(&task, out);
}

saveslot_status saveslot_sync_sides(saveslot_sync *sync, const char *name,
                                    saveslot_sync_infos **out)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_sync_infos *list = begin_reading(&task, name, sizeof *list);
    saveslot_store_begin(&task);
    struct slot slot = saveslot_slot_find(&task, name);
    saveslot_seen_show_sides(&task, &slot);
    const struct row *row = saveslot_slot_sides(&task, &slot);
    saveslot_sync_info *items =
        row ? saveslot_task_allocate(&task, saveslot_db_count(row) + 1, sizeof *items) : NULL;
    for (const struct copy *copy = slot.current; items && copy;) {
        saveslot_sync_info *info = &items[list->count++];
        *info = saveslot_info_of(&task, copy);
        info->conflict = true;
        info->mine = copy == slot.current;
        list->items = items;
        copy = row ? saveslot_copy_find(&task, row->at[0].integer) : NULL;
        row = row ? row->next : NULL;
    }
    saveslot_store_end(&task);
    return saveslot_task_deliver(&task, out);
}

bool saveslot_sync_get_transfer(saveslot_sync *sync, const char *slot,
                                saveslot_sync_transfer *transfer)
{
    saveslot_monitor_enter(sync->shared);
    const struct fetch *fetch = saveslot_fetches_find(&sync->fetches, slot);
    bool is_uploading =
        *sync->upload.slot && (!slot || saveslot_same_text(slot, sync->upload.slot));
    bool is_downloading = fetch && fetch->transfer.total_bytes > 0;
    *transfer = is_uploading     ? sync->upload
                : is_downloading ? fetch->transfer
                                 : (saveslot_sync_transfer){0};
    saveslot_monitor_leave(sync->shared);
    return is_uploading || is_downloading;
}
