#include "client-c/src/protocol/model/version.h"

#include "client-c/src/base/hash.h"
#include "client-c/src/core/client.h"
#include "client-c/src/protocol/model/updates.h"
#include "common/names.h"

#include <stdlib.h>
#include <string.h>

/* Callers build local paths from these, so a path that breaks the rules makes the reply invalid. */
static void read_files(void *result, const json_t *list, saveslot_version *version)
{
    saveslot_file *files =
        saveslot_result_array(result, json_array_size(list), sizeof *files, &version->file_count);
    for (size_t i = 0; i < version->file_count; i++) {
        const json_t *json = json_array_get(list, i);
        int64_t size = saveslot_json_integer(json, "size");
        files[i] = (saveslot_file){
            .path = saveslot_result_text(result, json, "path"),
            .sha256 = saveslot_result_text(result, json, "sha256"),
            .size = (uint64_t)size,
            .shared = saveslot_json_flag(json, "shared"),
            .attributes = {saveslot_json_text(json, "name"),
                           saveslot_json_integer(json, "modified_us"),
                           saveslot_json_flag(json, "read_only"),
                           saveslot_json_flag(json, "executable")},
        };
        saveslot_result_expect(result,
                               size >= 0 && saveslot_is_hash(files[i].sha256) &&
                                   !saveslot_path_fault(files[i].path, strlen(files[i].path)) &&
                                   (i == 0 || strcmp(files[i - 1].path, files[i].path) < 0));
    }
    version->files = files;
}

static bool is_name(const char *text)
{
    return !saveslot_name_fault(text, strlen(text));
}

static void read_fields(void *result, const json_t *json, saveslot_version *version)
{
    const json_t *meta = json_object_get(json, "meta");
    *version = (saveslot_version){
        .slot = saveslot_result_text(result, json, "slot"),
        .rev = saveslot_result_text(result, json, "rev"),
        .parent = saveslot_json_text(json, "parent"),
        .playthrough = saveslot_json_text(json, "playthrough"),
        .version = saveslot_json_integer(json, "version"),
        .saved_at = saveslot_json_text(json, "saved_at"),
        .played_at = saveslot_json_text(json, "played_at"),
        .device = saveslot_json_text(json, "device"),
        .label = saveslot_json_text(json, "label"),
        .build = saveslot_json_text(json, "build"),
        .meta = json_is_object(meta) ? saveslot_result_dump(result, meta) : "{}",
        .format = (int32_t)saveslot_json_integer(json, "format"),
        .playtime = saveslot_json_number(json, "playtime"),
        .progress = saveslot_json_number(json, "progress"),
        .size = (uint64_t)saveslot_json_integer(json, "size"),
        .pinned = saveslot_json_flag(json, "pinned"),
        .permadeath = saveslot_json_flag(json, "permadeath"),
        .deleted = saveslot_json_flag(json, "deleted"),
        .conflict = saveslot_json_flag(json, "conflict"),
        .ancestor = saveslot_json_text(json, "ancestor"),
        .template_name = saveslot_json_text(json, "template"),
        .template_rev = saveslot_json_text(json, "template_rev"),
        .conflicts = saveslot_json_integer(json, "conflicts"),
    };
    saveslot_result_expect(result, is_name(version->slot) && is_name(version->rev));
    read_files(result, json_object_get(json, "files"), version);
    version->empty_folders = saveslot_result_texts(result, json_object_get(json, "empty_folders"),
                                                   &version->empty_folder_count);
}

void saveslot_version_read(void *result, const json_t *json, saveslot_version *version)
{
    read_fields(result, json, version);
    version->json = saveslot_result_dump(result, json);
}

/* `text` is what `json` was parsed from, which spares writing it out again; or NULL. */
static saveslot_version *version_new(json_t *json, const char *text)
{
    struct {
        saveslot_version version, head;
        saveslot_applied applied;
    } *result = saveslot_result_new(sizeof *result, json);
    if (!result)
        return NULL;
    read_fields(result, json, &result->version);
    result->version.json =
        text ? saveslot_result_own(result, strdup(text)) : saveslot_result_dump(result, json);

    const json_t *head = json_object_get(json, "head");
    if (json_is_object(head)) {
        saveslot_version_read(result, head, &result->head);
        result->version.head = &result->head;
    }
    const json_t *applied = json_object_get(json, "updates");
    if (json_is_object(applied)) {
        saveslot_applied_read(result, applied, &result->applied);
        result->version.applied = &result->applied;
    }
    return &result->version;
}

saveslot_status saveslot_version_deliver(saveslot_client *client, json_t *reply,
                                         saveslot_version **out)
{
    saveslot_version *version = version_new(reply, NULL);
    if (version)
        saveslot_result_expect(version, version->file_count > 0 || version->deleted);
    return saveslot_deliver(client, version, out);
}

saveslot_version *saveslot_version_parse(const char *json)
{
    saveslot_version *version = version_new(saveslot_json_parse(json, strlen(json)), json);
    if (saveslot_result_is_sound(version))
        return version;
    saveslot_free(version);
    return NULL;
}

static int compare_path(const void *path, const void *file)
{
    return strcmp(path, ((const saveslot_file *)file)->path);
}

const saveslot_file *saveslot_version_file(const saveslot_version *version, const char *path)
{
    if (!version || version->file_count == 0)
        return NULL;
    return bsearch(path, version->files, version->file_count, sizeof *version->files, compare_path);
}

const char *saveslot_policy_name(saveslot_policy policy)
{
    static const char *const names[] = {
        [SAVESLOT_REJECT] = "reject",
        [SAVESLOT_KEEP_BOTH] = "keep",
        [SAVESLOT_OVERWRITE] = "overwrite",
        [SAVESLOT_HIGHER_PLAYTIME] = "playtime",
        [SAVESLOT_HIGHER_PROGRESS] = "progress",
    };
    return (size_t)policy < sizeof names / sizeof *names ? names[policy] : NULL;
}
