#include "client-c/cli/folders/registry.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/names.h"
#include "client-c/src/base/json.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const char *const kind_names[] = {[KIND_FOLDER] = "folder", [KIND_FILE] = "file"};

static const char *record_path(const char *slot, const char *path)
{
    return textf("%s/folders/%s.json", home_folder(), name_for(textf("%s\n%s", slot, path)));
}

static json_t *respelled(const json_t *globs, const char *(*respell)(const char *))
{
    json_t *result = keep(json_array());
    for (size_t i = 0; i < json_array_size(globs); i++) {
        const char *glob = json_string_value(json_array_get(globs, i));
        glob = glob ? respell(glob) : NULL;
        if (glob && json_array_append_new(result, json_string_nocheck(glob)) != 0)
            keep(NULL);
    }
    return result;
}

void record_set_kind(struct record *record, enum path_kind kind)
{
    struct place at = place_at(record->path, kind == KIND_FILE);
    record->kind = kind;
    record->place.root = at.root;
    record->place.name = at.name;
}

/* Zeroed if there is none. Going on without its filters could send what they keep back. */
static struct record record_read(const char *file)
{
    const char *text = read_text_if_any(file);
    if (!text)
        return (struct record){0};
    json_t *json = json_loads(text, 0, NULL);
    struct record record = {
        .slot = name_decode(saveslot_json_text(json, "slot")),
        .path = name_decode(saveslot_json_text(json, "path")),
        .place = {.excludes = respelled(json_object_get(json, "exclude"), name_decode),
                  .includes = respelled(json_object_get(json, "include"), name_decode),
                  .follows_links = saveslot_json_flag(json, "follow_links")},
        .merges = saveslot_json_flag(json, "merge"),
        .server = saveslot_json_text(json, "server"),
        .game = saveslot_json_text(json, "game"),
        .owner = saveslot_json_text(json, "owner"),
        .synced_at = saveslot_json_text(json, "synced_at"),
        .failed_at = saveslot_json_text(json, "failed_at"),
        .failure_code = saveslot_json_text(json, "failure_code"),
        .failure = saveslot_json_text(json, "failure"),
        .conflicts = (int)json_integer_value(json_object_get(json, "conflicts")),
    };
    if (!record.slot || !record.path || *record.path != '/')
        fail(EXIT_FAILED, "file_error",
             "'%s' is damaged. Remove it, and give that folder's filters again.", file);
    const char *kind = saveslot_json_text(keep(json), "kind");
    record_set_kind(&record, !kind                                      ? KIND_UNKNOWN
                             : strcmp(kind, kind_names[KIND_FILE]) == 0 ? KIND_FILE
                                                                        : KIND_FOLDER);
    return record;
}

struct record record_open(const char *slot, const char *path)
{
    struct record record = record_read(record_path(slot, path));
    record.slot = slot;
    record.path = path;
    if (option(OPTION_FORGET)) {
        record.place = (struct place){0};
        record.merges = false;
    }
    place_add_options(&record.place);
    record.merges |= option(OPTION_MERGE) != NULL;
    struct stat status;
    record_set_kind(&record, stat(path, &status) != 0  ? record.kind
                             : S_ISDIR(status.st_mode) ? KIND_FOLDER
                                                       : KIND_FILE);
    return record;
}

void record_store(const struct record *record)
{
    const struct place *place = &record->place;
    json_t *json = keep(json_pack(
        "{ss ss ss* sO sO sb sb ss* ss* ss* ss* ss* ss* ss* si}", "slot", name_encode(record->slot),
        "path", name_encode(record->path), "kind", kind_names[record->kind], "exclude",
        respelled(place->excludes, name_encode), "include", respelled(place->includes, name_encode),
        "follow_links", place->follows_links, "merge", record->merges, "server", record->server,
        "game", record->game ? printable_text(record->game) : NULL, "owner", record->owner,
        "synced_at", record->synced_at, "failed_at", record->failed_at, "failure_code",
        record->failure_code, "failure", record->failure, "conflicts", record->conflicts));
    const char *file = record_path(record->slot, record->path), *stored = read_text_if_any(file);
    const char *text = textf("%s\n", (char *)keep(json_dumps(json, JSON_INDENT(2))));
    if (stored && strcmp(stored, text) == 0)
        return;
    home_upgrade();
    write_private(file, text);
}

static int by_path(const void *first, const void *second)
{
    const struct record *one = first, *other = second;
    int order = strcmp(one->path, other->path);
    return order ? order : strcmp(one->slot, other->slot);
}

struct record *records_all(size_t *count)
{
    const char *folder = textf("%s/folders", home_folder());
    struct dirent **entries;
    int found = scandir(folder, &entries, NULL, NULL);
    if (found < 0 && errno != ENOENT)
        fail_file("read", folder);
    struct record *records = new_array(found > 0 ? (size_t)found : 0, sizeof *records);
    *count = 0;
    for (int i = 0; i < found; i++) {
        const char *name = ((struct dirent *)keep(entries[i]))->d_name;
        if (strcmp(name + strcspn(name, "."), ".json") == 0)
            records[(*count)++] = record_read(textf("%s/%s", folder, name));
    }
    if (found >= 0)
        free(entries);
    qsort(records, *count, sizeof *records, by_path);
    return records;
}

const char *time_now_text(void)
{
    char text[32];
    strftime(text, sizeof text, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    return textf("%s", text);
}
