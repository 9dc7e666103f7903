#include "client-c/src/engine/api/loaded.h"

#include "client-c/src/core/result.h"
#include "client-c/src/engine/store/changes.h"
#include "common/names.h"

#include <inttypes.h>
#include <string.h>

/* As the server writes a time. */
static const char *format_time(struct task *task, int64_t wall_ms)
{
    return QUERY_VALUE(task, "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', ? / 1000.0, 'unixepoch')",
                       SQL_INT(wall_ms))
        .text;
}

saveslot_sync_info saveslot_info_of(struct task *task, const struct copy *copy)
{
    const saveslot_version *version = &copy->version;
    return (saveslot_sync_info){
        .id = copy->id,
        .played_at = copy->made.wall_ms && !version->played_at
                         ? format_time(task, copy->made.wall_ms)
                         : saveslot_task_text(task, version->played_at),
        .slot = saveslot_task_text(task, version->slot),
        .label = saveslot_task_text(task, version->label),
        .meta = saveslot_task_text(task, version->meta ? version->meta : "{}"),
        .build = saveslot_task_text(task, version->build),
        .device = saveslot_task_text(task, version->device),
        .saved_at = saveslot_task_text(task, version->saved_at),
        .rev = saveslot_task_text(task, version->rev),
        .refusal = saveslot_task_text(task, copy->refusal),
        .playtime = saveslot_number_to_double(version->playtime),
        .progress = saveslot_number_to_double(version->progress),
        .size = version->size,
        .format = version->format,
        .permadeath = version->permadeath,
        .deleted = version->deleted,
        .ancestor = copy->side == SIDE_ANCESTOR,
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
    /* The array is ours: saveslot_loaded_read() made it, or an earlier call. */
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

bool saveslot_loaded_read(struct task *task, struct copy *copy, saveslot_sync_loaded *save)
{
    if (!saveslot_copy_read(task, copy)) {
        saveslot_change_discard_damaged(task, copy);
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
    save->info = saveslot_info_of(task, copy);
    find_main_file(save);
    return true;
}

void saveslot_loaded_upgrade(struct task *task, saveslot_sync_loaded *save)
{
    const saveslot_sync_options *options = &task->sync->options;
    if (save->info.format > options->format) {
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE,
                           "The save in slot \"%s\" is of format %" PRId32 ", and this build reads "
                           "up to format %" PRId32 ". Update the game.",
                           save->info.slot, save->info.format, options->format);
    }
    if (options->keep_old_formats)
        return;
    for (int32_t from = save->info.format; from < options->format && !failed(task); from++) {
        bool is_known = from >= 0 && (size_t)from < options->upgrade_count;
        if (!is_known ||
            (options->upgrades[from] && !options->upgrades[from](options->user, from, save))) {
            saveslot_task_found_memory(task, saveslot_result_is_sound(save));
            saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE,
                               "The save in slot \"%s\" is unchanged: the upgrade from format "
                               "%" PRId32 " %s.",
                               save->info.slot, from, is_known ? "failed" : "is missing");
        }
    }
}
