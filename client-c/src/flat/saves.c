/* The flat calls for slots. */
#include "client-c/src/flat/request.h"

static json_t *info_to_json(const saveslot_sync_info *info)
{
    // clang-format off
    return json_pack("{sI ss ss? so ss? ss? ss? ss? ss? ss? so so sI si sb sb sb sb sb sb}",
                     "id", (json_int_t)info->id, "slot", info->slot, "label", info->label,
                     "meta", saveslot_flat_from_json(info->meta),
                     "build", info->build, "device", info->device, "rev", info->rev,
                     "saved_at", info->saved_at, "played_at", info->played_at,
                     "refusal", info->refusal,
                     "playtime", saveslot_flat_from_double(info->playtime),
                     "progress", saveslot_flat_from_double(info->progress),
                     "size", (json_int_t)info->size, "format", info->format,
                     "permadeath", info->permadeath, "outdated", info->outdated,
                     "conflict", info->conflict, "mine", info->mine, "deleted", info->deleted,
                     "ancestor", info->ancestor);
    // clang-format on
}

static void append(struct flat_request *request, json_t *list, json_t *item)
{
    saveslot_task_found_memory(&request->task, json_array_append_new(list, item) == 0);
}

/* Takes `infos`. */
static void put_infos(struct flat_request *request, const char *key, saveslot_sync_infos *infos)
{
    json_t *list = json_array();
    for (size_t i = 0; i < infos->count; i++)
        append(request, list, info_to_json(&infos->items[i]));
    saveslot_flat_put(request, key, list);
    saveslot_free(infos);
}

static void put_save(struct flat_request *request)
{
    static const char *const recoveries[] = {[SAVESLOT_INTACT] = "intact",
                                             [SAVESLOT_FROM_SERVER] = "from_server",
                                             [SAVESLOT_FROM_PREVIOUS] = "from_previous"};
    const saveslot_sync_loaded *save = request->save;
    json_t *files = json_array();
    for (size_t i = 0; i < save->file_count; i++) {
        const saveslot_sync_file *file = &save->files[i];
        append(request, files,
               json_pack("{ss sI}", "path", file->path, "size", (json_int_t)file->size));
        if (file->data == save->data)
            saveslot_flat_put(request, "main_file", json_integer((json_int_t)i));
    }
    saveslot_flat_put(request, "files", files);
    saveslot_flat_put(request, "info", info_to_json(&save->info));
    saveslot_flat_put(request, "recovery", json_string(recoveries[save->recovery]));
}

/* Cuts the bytes as "files" says. With no list, they are one file. */
static void read_files(struct flat_request *request, saveslot_sync_draft *draft)
{
    const json_t *list = json_object_get(request->arguments, "files");
    bool is_listed = json_is_array(list);
    draft->file_count = is_listed ? json_array_size(list) : 1;
    saveslot_sync_file *files =
        saveslot_task_allocate(&request->task, draft->file_count, sizeof *files);
    draft->files = files;
    size_t used = 0;
    bool fits = true;
    for (size_t i = 0; files && fits && i < draft->file_count; i++) {
        const json_t *item = json_array_get(list, i);
        if (is_listed)
            saveslot_flat_check(request, "files", "path:text size:integer", item);
        uint64_t size = is_listed ? (uint64_t)saveslot_json_integer(item, "size") : request->size;
        fits = size <= request->size - used;
        files[i] = (saveslot_sync_file){.path = saveslot_json_text(item, "path"),
                                        .data = request->bytes + used,
                                        .size = (size_t)size};
        used += (size_t)size;
    }
    if (!fits || used != request->size)
        saveslot_task_fail(&request->task, SAVESLOT_INVALID,
                           "The sizes of the files must add up to the %zu bytes that were given.",
                           request->size);
}

static const char *slot_of(const struct flat_request *request)
{
    return saveslot_flat_text(request, "slot");
}

static int64_t id_of(const struct flat_request *request)
{
    return saveslot_json_integer(request->arguments, "id");
}

static void save(struct flat_request *request)
{
    saveslot_sync_draft draft = {
        .label = saveslot_flat_text(request, "label"),
        .meta = saveslot_flat_json(request, "meta"),
        .playtime = saveslot_flat_number(request, "playtime"),
        .progress = saveslot_flat_number(request, "progress"),
        .permadeath = saveslot_flat_flag(request, "permadeath"),
        .new_game = saveslot_flat_flag(request, "new_game"),
        .replace = saveslot_flat_flag(request, "replace"),
        .keep_both = saveslot_flat_flag(request, "keep_both"),
        .resolve = saveslot_flat_flag(request, "resolve"),
        .queued = saveslot_flat_flag(request, "queued"),
        .continues = saveslot_json_integer(request->arguments, "continues"),
    };
    draft.replace_own = !draft.new_game && !draft.replace && !draft.keep_both;
    read_files(request, &draft);
    int64_t id;
    if (FLAT_CALL(request, saveslot_sync_write, slot_of(request), &draft, &id))
        saveslot_flat_put(request, "id", json_integer(id));
}

static void load(struct flat_request *request)
{
    if (FLAT_CALL(request, saveslot_sync_load, slot_of(request), &request->save))
        put_save(request);
}

static void peek(struct flat_request *request)
{
    if (FLAT_CALL(request, saveslot_sync_peek, id_of(request), &request->save))
        put_save(request);
}

static void list(struct flat_request *request)
{
    saveslot_sync_infos *slots;
    if (FLAT_CALL(request, saveslot_sync_list, &slots))
        put_infos(request, "slots", slots);
}

static void describe(struct flat_request *request)
{
    saveslot_sync_info *info = NULL;
    if (FLAT_CALL(request, saveslot_sync_describe, slot_of(request), &info))
        saveslot_flat_put(request, "info", info_to_json(info));
    saveslot_free(info);
}

static void delete_slot(struct flat_request *request)
{
    (void)FLAT_CALL(request, saveslot_sync_delete, slot_of(request));
}

static void sides(struct flat_request *request)
{
    saveslot_sync_infos *infos;
    if (FLAT_CALL(request, saveslot_sync_sides, slot_of(request), &infos))
        put_infos(request, "sides", infos);
}

static void choose(struct flat_request *request)
{
    (void)FLAT_CALL(request, saveslot_sync_choose, id_of(request));
}

static void transfer(struct flat_request *request)
{
    saveslot_sync_transfer found;
    saveslot_flat_put(request, "transfer",
                      saveslot_sync_get_transfer(request->sync, slot_of(request), &found)
                          ? json_pack("{ss sb sI sI}", "slot", found.slot, "is_upload",
                                      found.is_upload, "done_bytes", (json_int_t)found.done_bytes,
                                      "total_bytes", (json_int_t)found.total_bytes)
                          : json_null());
}

const struct flat_command saveslot_flat_save_commands[] = {
    {"save",
     "slot:text files:list label:text meta:object playtime:number progress:number "
     "permadeath:flag new_game:flag replace:flag keep_both:flag resolve:flag queued:flag "
     "continues:integer",
     save},
    {"load", "slot:text", load},
    {"peek", "id:integer", peek},
    {"list", "", list},
    {"describe", "slot:text", describe},
    {"delete", "slot:text", delete_slot},
    {"sides", "slot:text", sides},
    {"choose", "id:integer", choose},
    {"transfer", "slot:text", transfer},
    {0},
};
