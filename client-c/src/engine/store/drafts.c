/*
 * Turns a game's draft into a copy. Files that the server would refuse later are refused now. A
 * field that only describes the save never costs it: that is mended, or else left out.
 */
#include "client-c/src/engine/store/edits.h"

#include "client-c/src/engine/base/events.h"
#include "common/names.h"

#include <stdlib.h>
#include <string.h>

/* A reply holds a meta a few levels down, and one that nests past 2,048 can't be read. */
enum {
    MAX_META_DEPTH = 2000
};

static void check_path(struct task *task, const saveslot_sync_file *sorted, size_t count, size_t i)
{
    const char *path = sorted[i].path;
    const char *fault = saveslot_path_fault(path, strlen(path));
    if (fault) {
        saveslot_task_fail(task, SAVESLOT_INVALID, "The path \"%s\" %s.", path, fault);
        return;
    }
    if (i > 0 && strcmp(sorted[i - 1].path, path) == 0)
        saveslot_task_fail(task, SAVESLOT_INVALID, "The path \"%s\" is given twice.", path);
    if (!sorted[i].data && sorted[i].size > 0)
        saveslot_task_fail(task, SAVESLOT_INVALID, "The file \"%s\" has a size but no data.", path);
    size_t clash = saveslot_path_clash(path, sorted, count, sizeof *sorted);
    if (clash)
        saveslot_task_fail(task, SAVESLOT_INVALID, "\"%.*s\" is both a file and a folder.",
                           (int)clash, path);
}

static void take_files(struct task *task, struct copy *save, const saveslot_sync_draft *draft)
{
    size_t count = draft->file_count;
    saveslot_sync_file *sorted = saveslot_task_allocate(task, count, sizeof *sorted);
    saveslot_file *files = saveslot_task_allocate(task, count, sizeof *files);
    save->data = saveslot_task_allocate(task, count, sizeof *save->data);
    if (!sorted || !files || !save->data)
        return;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = draft->files[i];
        sorted[i].path = sorted[i].path ? sorted[i].path : "save";
    }
    qsort(sorted, count, sizeof *sorted, saveslot_path_order);
    for (size_t i = 0; i < count; i++) {
        check_path(task, sorted, count, i);
        const void *data = sorted[i].data ? sorted[i].data : "";
        files[i].path = saveslot_task_text(task, sorted[i].path);
        files[i].size = sorted[i].size;
        save->data[i] = draft->queued ? saveslot_task_copy(task, data, sorted[i].size) : data;
        save->version.size += sorted[i].size;
    }
    save->version.files = files;
    save->version.file_count = count;
}

static void leave_out(struct task *task, const char *slot, const char *field, const char *rule)
{
    struct fault reason = {0};
    PUT_TEXT(reason.code, field);
    PUT_TEXT(reason.detail,
             saveslot_task_format(task, "The save has no %s, which must be %s.", field, rule));
    saveslot_monitor_enter(task->sync->shared);
    if (!failed(task))
        saveslot_events_post(task->sync, SAVESLOT_EVENT_FIELD_DROPPED, slot, &reason);
    saveslot_monitor_leave(task->sync->shared);
}

static saveslot_number take_number(struct task *task, const char *slot, const char *field,
                                   double value)
{
    bool is_valid = value >= 0 && value <= MAX_EXACT_INTEGER;
    if (!is_valid)
        leave_out(task, slot, field, "from 0 to 2^53");
    return is_valid && value > 0 ? saveslot_number_from_double(value) : (saveslot_number){0};
}

/* Of valid JSON. The server can't store a NUL. */
static bool is_storable(const char *json)
{
    bool in_string = false;
    for (int depth = 0; *json; json += *json == '\\' ? 2 : 1) {
        if (*json == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
        if (depth > MAX_META_DEPTH || strncmp(json, "\\u0000", 6) == 0)
            return false;
    }
    return true;
}

static const char *take_meta(struct task *task, const char *slot, const char *meta)
{
    meta = saveslot_task_repair_text(task, meta, SAVESLOT_META_MAX_BYTES);
    if (!meta)
        return NULL;
    json_t *json = saveslot_task_parse(task, meta, SAVESLOT_META_MAX_BYTES);
    bool is_valid = json_is_object(json) && is_storable(meta);
    json_decref(json);
    if (!is_valid)
        leave_out(task, slot, "meta",
                  "a JSON object of up to 16 KiB and 2,000 levels, with no \\u0000");
    return is_valid ? meta : NULL;
}

struct copy *saveslot_edit_prepare(struct task *task, const char *slot,
                                   const saveslot_sync_draft *draft)
{
    const saveslot_sync_options *options = &task->sync->options;
    if (!draft || !draft->files || draft->file_count == 0) {
        saveslot_task_fail(task, SAVESLOT_INVALID, "A save needs at least one file.");
        return NULL;
    }
    if (draft->resolve && (draft->queued || draft->new_game || draft->replace))
        saveslot_task_fail(task, SAVESLOT_INVALID,
                           "A `resolve` draft can be neither queued nor a new game.");
    struct copy *save = saveslot_task_allocate(task, 1, sizeof *save);
    if (!save)
        return NULL;
    save->version = (saveslot_version){
        .slot = saveslot_task_text(task, slot),
        .label = saveslot_task_repair_text(task, draft->label, SAVESLOT_LABEL_MAX_BYTES),
        .meta = take_meta(task, slot, draft->meta),
        .playtime = take_number(task, slot, "playtime", draft->playtime),
        .progress = take_number(task, slot, "progress", draft->progress),
        .device = options->device,
        .build = options->build,
        .format = options->format,
    };
    save->made = saveslot_moment_now(task->sync);
    take_files(task, save, draft);
    return failed(task) ? NULL : save;
}

void saveslot_edit_hash(struct task *task, struct copy *save)
{
    saveslot_file *files = (saveslot_file *)save->version.files; /* made by take_files() */
    char(*hashes)[SAVESLOT_HASH_BYTES] =
        saveslot_task_allocate(task, save->version.file_count, sizeof *hashes);
    for (size_t i = 0; hashes && i < save->version.file_count; i++) {
        saveslot_hash_bytes(save->data[i], (size_t)files[i].size, hashes[i]);
        files[i].sha256 = hashes[i];
    }
}
