/* The public calls that read slots. The game's thread. */
#include "common/names.h"
#include "courier.h"
#include "edits.h"
#include "queue.h"
#include "seen.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    REPAIR_TIMEOUT_MS = 5000,
    MAX_LOAD_ATTEMPTS = 6
};

/* Its texts are copied into the task's memory. */
static saveslot_sync_info describe(struct task *task, const saveslot_version *version,
                                   const struct copy *copy)
{
    return (saveslot_sync_info){
        .id = copy ? copy->id : 0,
        .slot = saveslot_task_text(task, version->slot),
        .label = saveslot_task_text(task, version->label),
        .meta = saveslot_task_text(task, version->meta ? version->meta : "{}"),
        .build = saveslot_task_text(task, version->build),
        .device = saveslot_task_text(task, version->device),
        .saved_at = saveslot_task_text(task, version->saved_at),
        .rev = saveslot_task_text(task, version->rev),
        .refusal = saveslot_task_text(task, copy ? copy->refusal : NULL),
        .playtime = saveslot_number_to_double(version->playtime),
        .progress = saveslot_number_to_double(version->progress),
        .size = version->size,
        .format = version->format,
        .permadeath = version->permadeath,
        .deleted = version->deleted,
        .ancestor = copy && copy->side == SIDE_ANCESTOR,
    };
}

static void find_main_file(saveslot_sync_loaded *save)
{
    save->data = NULL;
    save->size = 0;
    for (size_t i = 0; i < save->file_count; i++) {
        if (save->file_count == 1 || strcmp(save->files[i].path, "save") == 0) {
            save->data = save->files[i].data;
            save->size = save->files[i].size;
        }
    }
}

saveslot_status saveslot_sync_set_file(saveslot_sync_loaded *save, const char *path,
                                       const void *data, size_t size)
{
    path = path ? path : "save";
    if (saveslot_path_fault(path, strlen(path)))
        return SAVESLOT_INVALID;
    struct task task = {.memory = save};
    saveslot_sync_file file = {saveslot_task_text(&task, path),
                               saveslot_task_copy(&task, data, size), size};
    /* The array is ours: read_into() made it, or an earlier call. */
    saveslot_sync_file *files = (saveslot_sync_file *)save->files;
    size_t count = save->file_count, at = 0;
    while (at < count && strcmp(files[at].path, path) < 0)
        at++;
    bool replaces = at < count && strcmp(files[at].path, path) == 0;
    if (data && !replaces) {
        files = saveslot_task_allocate(&task, count + 1, sizeof *files);
        if (files)
            memcpy(files, save->files, count * sizeof *files);
    }
    if (failed(&task) || !files)
        return SAVESLOT_NO_MEMORY;
    memmove(files + at + (data != NULL), files + at + replaces,
            (count - at - replaces) * sizeof *files);
    if (data)
        files[at] = file;
    save->files = files;
    save->file_count = count - replaces + (data != NULL);
    find_main_file(save);
    return SAVESLOT_OK;
}

/* Inside a transaction. A copy that turns out to be damaged is condemned. */
static bool read_into(struct task *task, struct copy *copy, saveslot_sync_loaded *save)
{
    if (!saveslot_copy_read(task, copy)) {
        saveslot_slot_condemn(task, copy);
        return false;
    }
    size_t count = copy->version.file_count;
    saveslot_sync_file *files = saveslot_task_allocate(task, count, sizeof *files);
    if (!files)
        return false;
    for (size_t i = 0; i < count; i++) {
        const saveslot_file *file = &copy->version.files[i];
        files[i] = (saveslot_sync_file){file->path, copy->data[i], (size_t)file->size};
    }
    save->files = files;
    save->file_count = count;
    save->info = describe(task, &copy->version, copy);
    find_main_file(save);
    return true;
}

static void upgrade(struct task *task, saveslot_sync_loaded *save)
{
    const saveslot_sync_options *options = &task->sync->options;
    if (save->info.format > options->format) {
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE,
                           "The save in slot \"%s\" is of format %" PRId32 ", and this build reads "
                           "up to format %" PRId32 ". Update the game.",
                           save->info.slot, save->info.format, options->format);
    }
    for (int32_t from = save->info.format; from < options->format && !failed(task); from++) {
        bool is_known = from >= 0 && (size_t)from < options->upgrade_count;
        if (!is_known ||
            (options->upgrades[from] && !options->upgrades[from](options->user, from, save))) {
            saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE,
                               "The save in slot \"%s\" is unchanged: the upgrade from format "
                               "%" PRId32 " %s.",
                               save->info.slot, from, is_known ? "failed" : "is missing");
        }
    }
}

/* Why there is nothing to load. */
static struct fault explain_absence(saveslot_sync *sync, const struct slot *slot)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    struct task verdict = {0};
    if (saveslot_slot_awaits_save(slot)) {
        saveslot_task_fail(&verdict, SAVESLOT_NOT_SYNCED,
                           "The save in slot \"%s\" has not been downloaded yet.", slot->name);
    } else if (state.refreshed || !sync->client || (slot->current && slot->current->unsent)) {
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
    if (!slot.current || slot.current->version.deleted) {
        absence = explain_absence(task->sync, &slot);
        saveslot_slot_set_played(task, name, slot.current ? slot.current->id : 0);
    } else if (slot.current->manifest || slot.current->unsent) {
        attempt = read_into(task, slot.current, save) ? ATTEMPT_DONE : ATTEMPT_AGAIN;
        save->recovery = slot.recovery;
    } else if (!has_asked_server) {
        saveslot_slot_reexamine(task, slot.id);
        attempt = ATTEMPT_NEEDS_SERVER;
    } else if (has_files(previous) && previous->slot == slot.id) {
        attempt = read_into(task, previous, save) ? ATTEMPT_DONE : ATTEMPT_AGAIN;
        save->recovery = SAVESLOT_FROM_PREVIOUS;
    } else {
        attempt = ATTEMPT_AGAIN;
    }
    save->info.conflict = saveslot_slot_sides(task, &slot) != NULL;
    if (save->files)
        saveslot_seen_note_sides(task, &slot);
    saveslot_store_end(task);
    if (!failed(task))
        task->fault = absence;
    return saveslot_store_may_retry(task) ? ATTEMPT_AGAIN : attempt;
}

static void load(struct task *task, const char *slot, saveslot_sync_loaded *save)
{
    bool has_asked_server = false;
    for (int i = 0; i < MAX_LOAD_ATTEMPTS && !failed(task); i++) {
        enum attempt attempt = try_load(task, slot, has_asked_server, save);
        if (attempt == ATTEMPT_DONE)
            return;
        if (attempt == ATTEMPT_NEEDS_SERVER) {
            struct task asking = {.sync = task->sync};
            saveslot_courier_await(&asking, true, REPAIR_TIMEOUT_MS);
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
    saveslot_sync_loaded *save = saveslot_task_begin_result(&task, sizeof *save);
    saveslot_task_check_name(&task, "slot", slot);
    saveslot_queue_drain_saves(&task);
    load(&task, slot, save);
    if (!failed(&task)) {
        upgrade(&task, save);
        saveslot_store_begin(&task);
        saveslot_slot_set_played(&task, slot, save->info.id);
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
    bool is_sound = is_here && read_into(&task, copy, save);
    saveslot_store_end(&task);
    if (!is_here)
        saveslot_task_fail(&task, SAVESLOT_NO_SAVE, "The store holds no files for that copy.");
    else if (!is_sound)
        saveslot_task_fail(&task, SAVESLOT_DAMAGED, "That copy is damaged or has been altered.");
    else if (save->info.format <= sync->options.format)
        upgrade(&task, save);
    return saveslot_task_deliver(&task, out);
}

/* Returns whether the slot belongs in the list. The slot's own memory goes when it returns. */
static bool describe_slot(struct task *task, const char *name, saveslot_sync_info *info)
{
    struct task step = saveslot_task_begin_step(task);
    struct slot slot = saveslot_slot_find(&step, name);
    saveslot_seen_note(&step, &slot);
    bool in_conflict = saveslot_slot_sides(&step, &slot) != NULL;
    bool is_listed = !failed(&step) && (in_conflict || saveslot_slot_holds_save(&slot));
    if (is_listed) {
        const struct copy *copy = saveslot_slot_awaits_save(&slot) ? NULL : slot.current;
        *info = describe(task, copy ? &copy->version : slot.remote, copy);
        info->conflict = in_conflict;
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
    saveslot_sync_info *info = saveslot_task_begin_result(&task, sizeof *info);
    saveslot_task_check_name(&task, "slot", name);
    saveslot_queue_drain_saves(&task);
    saveslot_store_begin(&task);
    bool is_empty = !describe_slot(&task, name, info);
    struct slot slot = saveslot_slot_find(&task, name);
    saveslot_store_end(&task);
    if (is_empty && !failed(&task))
        task.fault = explain_absence(sync, &slot);
    return saveslot_task_deliver(&task, out);
}

saveslot_status saveslot_sync_sides(saveslot_sync *sync, const char *name,
                                    saveslot_sync_infos **out)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_sync_infos *list = saveslot_task_begin_result(&task, sizeof *list);
    saveslot_task_check_name(&task, "slot", name);
    saveslot_queue_drain_saves(&task);
    saveslot_store_begin(&task);
    struct slot slot = saveslot_slot_find(&task, name);
    saveslot_edit_note_shown(&task, &slot);
    const struct row *row = saveslot_slot_sides(&task, &slot);
    saveslot_sync_info *items =
        row ? saveslot_task_allocate(&task, saveslot_db_count(row) + 1, sizeof *items) : NULL;
    for (const struct copy *copy = slot.current; items && copy;) {
        saveslot_sync_info *info = &items[list->count++];
        *info = describe(&task, &copy->version, copy);
        info->conflict = true;
        info->mine = copy == slot.current;
        list->items = items;
        copy = row ? saveslot_copy_find(&task, row->at[0].integer) : NULL;
        row = row ? row->next : NULL;
    }
    saveslot_store_end(&task);
    return saveslot_task_deliver(&task, out);
}
