#include "client-c/src/protocol/content/manifest.h"

#include "client-c/src/core/arguments.h"
#include "client-c/src/protocol/content/changes.h"
#include "client-c/src/protocol/model/updates.h"
#include "client-c/src/protocol/model/version.h"

#include <stdlib.h>
#include <string.h>

enum {
    COMPRESS_ABOVE_BYTES = 16 << 10, /* of manifest: thousands of entries must fit past a proxy */
    BOUNDARY_DIGITS = 24,
};

static void put_source(saveslot_client *client, json_t *manifest, const saveslot_write *write)
{
    bool from = write->from_version || write->from_slot;
    if ((write->file_count > 0) + from + (write->template_name != NULL) != 1)
        saveslot_fail(client, SAVESLOT_INVALID,
                      "A write needs exactly one of: files, a version to copy, or a template.");
    if (from) {
        json_t *source = saveslot_put(client, manifest, "from", json_object());
        saveslot_put_text(client, source, "slot", write->from_slot);
        saveslot_put_text(client, source, "version",
                          write->from_version ? write->from_version : "head");
    }
    saveslot_put_text(client, manifest, "template", write->template_name);
    if (write->empty_folders && write->empty_folder_count == 0)
        saveslot_put(client, manifest, "empty_folders", json_array());
    saveslot_put_texts(client, manifest, "empty_folders", write->empty_folders,
                       write->empty_folder_count);
}

json_t *saveslot_manifest_new(saveslot_client *client, const saveslot_write *write)
{
    json_t *manifest = json_object();
    put_source(client, manifest, write);
    saveslot_put_text(client, manifest, "base", write->base);
    if (!saveslot_policy_name(write->on_conflict))
        saveslot_fail(client, SAVESLOT_INVALID, "on_conflict is not a known policy.");
    if (write->on_conflict != SAVESLOT_REJECT)
        saveslot_put_text(client, manifest, "on_conflict",
                          saveslot_policy_name(write->on_conflict));
    saveslot_put_texts(client, manifest, "resolves", write->resolves, write->resolve_count);
    saveslot_put_text(client, manifest, "playthrough", write->playthrough);
    saveslot_put_text(client, manifest, "label", write->label);
    saveslot_put_text(client, manifest, "build", write->build);
    saveslot_put_text(client, manifest, "played_at", write->played_at);
    if (write->format != 0)
        saveslot_put_number(client, manifest, "format",
                            saveslot_number_from_integer(write->format));
    saveslot_put_number(client, manifest, "playtime", write->playtime);
    saveslot_put_number(client, manifest, "progress", write->progress);
    saveslot_put_flag(client, manifest, "permadeath", write->permadeath);
    saveslot_put_flag(client, manifest, "allow_downgrade", write->allow_downgrade);
    if (write->meta)
        saveslot_put(client, manifest, "meta",
                     saveslot_parse_argument(client, "meta", write->meta));
    if (write->updates)
        saveslot_put(client, manifest, "updates", saveslot_updates_json(client, write->updates));
    return manifest;
}

static saveslot_number part_name(const struct saveslot_packed_files *files,
                                 const struct saveslot_packed_file *file)
{
    return saveslot_number_from_integer(file - files->items);
}

static bool states_attributes(const json_t *manifest, const struct saveslot_packed_files *files)
{
    static const saveslot_attributes none;
    bool states = json_object_get(manifest, "empty_folders") != NULL;
    for (size_t i = 0; i < files->count && !states; i++)
        states = !saveslot_attributes_equal(&files->items[i].upload->attributes, &none);
    return states;
}

/*
 * Marks the files that a list of changes leaves out, and the known files that stay. False if the
 * whole list must go: to bring what the server lacks, to keep links, or to have a fault named.
 */
static bool mark_unchanged(const struct saveslot_packed_files *files, bool with_attributes,
                           bool *is_unchanged, bool *stays)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct saveslot_packed_file *file = &files->items[i];
        const saveslot_file *old =
            saveslot_version_file(files->since, saveslot_packed_file_path(file));
        is_unchanged[i] = old && strcmp(old->sha256, file->sha256) == 0 &&
                          (!with_attributes ||
                           saveslot_attributes_equal(&old->attributes, &file->upload->attributes));
        if (file->upload->shared || (is_unchanged[i] && file->original->unsent) ||
            (old && stays[old - files->since->files]))
            return false;
        if (old)
            stays[old - files->since->files] = true;
    }
    return true;
}

/* Returns which files to leave out, for free(); or NULL to list them all. */
static bool *put_changes(json_t *manifest, const struct saveslot_packed_files *files)
{
    saveslot_client *client = files->client;
    const saveslot_version *since = files->count ? files->since : NULL;
    json_object_del(manifest, "since");
    json_object_del(manifest, "removed");
    bool *marks = since ? calloc(files->count + since->file_count, sizeof *marks) : NULL;
    bool with_attributes = marks && states_attributes(manifest, files);
    if (!marks || !mark_unchanged(files, with_attributes, marks, marks + files->count)) {
        free(marks);
        return NULL;
    }
    saveslot_put_text(client, manifest, "since", since->rev);
    json_t *removed = saveslot_put(client, manifest, "removed", json_array());
    for (size_t i = 0; i < since->file_count; i++)
        if (!marks[files->count + i])
            saveslot_append(client, removed, json_string(since->files[i].path));
    if (with_attributes && !json_object_get(manifest, "empty_folders"))
        saveslot_put(client, manifest, "empty_folders", json_array());
    return marks;
}

/* Returns whether any entry names a part. */
static bool put_files(json_t *manifest, const struct saveslot_packed_files *files, bool with_parts)
{
    saveslot_client *client = files->client;
    json_t *entries = files->count ? saveslot_put(client, manifest, "files", json_array()) : NULL;
    bool *is_unchanged = put_changes(manifest, files);
    bool named = false;
    for (size_t i = 0; i < files->count; i++) {
        if (is_unchanged && is_unchanged[i])
            continue;
        const struct saveslot_packed_file *file = &files->items[i];
        json_t *entry = saveslot_append(client, entries, json_object());
        saveslot_put_text(client, entry, "path", saveslot_packed_file_path(file));
        saveslot_put_text(client, entry, "sha256", file->sha256[0] ? file->sha256 : NULL);
        saveslot_put_flag(client, entry, "shared", file->upload->shared);
        saveslot_attributes_put(client, entry, &file->upload->attributes);
        if (with_parts && file->original->unsent) {
            saveslot_put_text(client, entry, "part", part_name(files, file->original).text);
            saveslot_put_text(client, entry, "encoding", file->original->encoding);
            named = true;
        }
    }
    free(is_unchanged);
    return named;
}

struct writer {
    struct saveslot_packed_files *files;
    struct saveslot_spool *spool;
    bool compressed;
    char boundary[BOUNDARY_DIGITS + 1];
};

static void add(struct writer *writer, const void *bytes, size_t size)
{
    if (writer->compressed)
        saveslot_compress(writer->files, writer->spool, bytes, size, false);
    else
        saveslot_spool_add(writer->files->client, writer->spool, bytes, size);
}

SAVESLOT_PRINTF(2) static void add_line(struct writer *writer, const char *format, ...)
{
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    add(writer, line, (size_t)size);
}

static void add_span(struct writer *writer, const struct saveslot_span *span)
{
    char chunk[16 << 10];
    saveslot_client *client = writer->files->client;
    for (uint64_t done = 0; done < span->size && saveslot_tick(client); done += sizeof chunk) {
        size_t size = span->size - done < sizeof chunk ? (size_t)(span->size - done) : sizeof chunk;
        if (saveslot_spool_read(client, span->spool, span->offset + done, chunk, size))
            add(writer, chunk, size);
    }
}

/* By hand, because libcurl's forms cannot be compressed whole, and cost twice the bytes a part. */
static void add_form(struct writer *writer, const char *manifest)
{
#define PART "--%s\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n"
    add_line(writer, PART, writer->boundary, "manifest");
    add(writer, manifest, strlen(manifest));
    for (size_t i = 0; i < writer->files->count; i++) {
        const struct saveslot_packed_file *file = &writer->files->items[i];
        if (file->unsent) {
            add_line(writer, "\r\n" PART, writer->boundary, part_name(writer->files, file).text);
            add_span(writer, &file->span);
        }
    }
    add_line(writer, "\r\n--%s--\r\n", writer->boundary);
#undef PART
}

void saveslot_body_build(struct saveslot_body *body, json_t *manifest,
                         struct saveslot_packed_files *files, bool with_parts)
{
    bool multipart = put_files(manifest, files, with_parts);
    char *text = saveslot_json_dump(manifest);
    if (!text) {
        saveslot_no_memory(files->client);
        return;
    }
    saveslot_hash_bytes(text, strlen(text), body->name);
    body->compressed = strlen(text) > COMPRESS_ABOVE_BYTES;

    /* No file can hold a boundary that is made from its own hash. */
    struct writer writer = {files, &body->spool, body->compressed, ""};
    memcpy(writer.boundary, body->name, BOUNDARY_DIGITS);
    if (multipart) {
        snprintf(body->type, sizeof body->type, "multipart/form-data; boundary=%s",
                 writer.boundary);
        add_form(&writer, text);
    } else {
        snprintf(body->type, sizeof body->type, "application/json");
        add(&writer, text, strlen(text));
    }
    if (body->compressed)
        saveslot_compress(files, &body->spool, "", 0, true);
    free(text);
}
