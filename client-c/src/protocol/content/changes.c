#include "client-c/src/protocol/content/changes.h"

#include "client-c/src/core/arguments.h"
#include "client-c/src/protocol/http/request.h"

#include <string.h>

enum {
    SHORT_LIST_FILES = 64
};

const saveslot_version *saveslot_changes_base(const saveslot_version *known, const char *slot)
{
    bool serves = known && known->file_count > SHORT_LIST_FILES && known->rev && known->slot &&
                  slot && strcmp(known->slot, slot) == 0 && !known->template_name;
    for (size_t i = 0; serves && i < known->file_count; i++)
        serves = !known->files[i].shared;
    return serves ? known : NULL;
}

void saveslot_attributes_put(saveslot_client *client, json_t *entry,
                             const saveslot_attributes *attributes)
{
    saveslot_put_text(client, entry, "name", attributes->name);
    if (attributes->modified_us != 0)
        saveslot_put_number(client, entry, "modified_us",
                            saveslot_number_from_integer(attributes->modified_us));
    saveslot_put_flag(client, entry, "read_only", attributes->read_only);
    saveslot_put_flag(client, entry, "executable", attributes->executable);
}

bool saveslot_attributes_equal(const saveslot_attributes *one, const saveslot_attributes *other)
{
    return strcmp(one->name ? one->name : "", other->name ? other->name : "") == 0 &&
           one->modified_us == other->modified_us && one->read_only == other->read_only &&
           one->executable == other->executable;
}

static void append_file(saveslot_client *client, json_t *files, const saveslot_file *file)
{
    json_t *entry = saveslot_append(client, files, json_object());
    saveslot_put_text(client, entry, "path", file->path);
    saveslot_put_number(client, entry, "size", saveslot_number_from_integer((int64_t)file->size));
    saveslot_put_text(client, entry, "sha256", file->sha256);
    saveslot_attributes_put(client, entry, &file->attributes);
}

/* Past the end of a list, where `other` is NULL, every path comes first. */
static int order(const char *path, const char *other)
{
    return other ? strcmp(path, other) : -1;
}

/* All three lists are sorted by path. If the reply's are not, reading the result refuses it. */
static json_t *merged(saveslot_client *client, const saveslot_version *known, const json_t *changed,
                      const json_t *removed)
{
    json_t *files = json_array();
    size_t next_changed = 0, next_removed = 0;
    for (size_t i = 0; i < known->file_count && saveslot_ok(client); i++) {
        const char *path = known->files[i].path;
        int place;
        json_t *entry;
        while (entry = json_array_get(changed, next_changed),
               (place = order(path, saveslot_json_text(entry, "path"))) > 0) {
            saveslot_append(client, files, json_incref(entry));
            next_changed++;
        }
        if (order(path, json_string_value(json_array_get(removed, next_removed))) == 0)
            next_removed++;
        else if (place != 0)
            append_file(client, files, &known->files[i]);
    }
    for (; next_changed < json_array_size(changed); next_changed++)
        saveslot_append(client, files, json_incref(json_array_get(changed, next_changed)));
    if (next_removed < json_array_size(removed))
        saveslot_foreign_reply(client, 200);
    return files;
}

json_t *saveslot_changes_apply(saveslot_client *client, json_t *reply,
                               const saveslot_version *known)
{
    const char *since = saveslot_json_text(reply, "since");
    if (!since)
        return reply;
    if (known && strcmp(since, known->rev) == 0)
        saveslot_put(client, reply, "files",
                     merged(client, known, json_object_get(reply, "files"),
                            json_object_get(reply, "removed")));
    else
        saveslot_foreign_reply(client, 200);
    json_object_del(reply, "since");
    json_object_del(reply, "removed");
    return reply;
}
