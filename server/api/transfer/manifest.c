#include "server/api/transfer/manifest.h"

#include "common/names.h"
#include "server/api/input/inputs.h"
#include "server/http/headers.h"
#include "server/http/multipart.h"

#include <string.h>

#define MANIFEST_FIELDS WRITE_FIELDS " files empty_folders since removed from template updates"
#define FILE_FIELDS "path part sha256 encoding shared name modified_us read_only executable"

enum {
    MAX_NAME_BYTES = 3 * 4096 /* a whole path, with every byte escaped */
};

static const char *json_text(struct request *request, const json_t *value)
{
    return request_own(request, json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY), free);
}

/* The server keeps these for clients, and never acts on them. */
static void read_attributes(const struct fields *fields, struct file *file)
{
    struct request *request = fields->request;
    const char *name = field_text(fields, "name", MAX_NAME_BYTES)
                           ? json_text(request, field_value(fields, "name"))
                           : NULL;
    bool is_read_only = field_flag(fields, "read_only", false);
    bool is_executable = field_flag(fields, "executable", false);
    if (name || is_read_only || is_executable)
        file->attributes = request_format(
            request, "%s%s%s%s", name ? ",\"name\":" : "", name ? name : "",
            is_read_only ? ",\"read_only\":true" : "", is_executable ? ",\"executable\":true" : "");
    file->modified_us = field_int8(fields, "modified_us", -MAX_EXACT_INTEGER, MAX_EXACT_INTEGER);
}

static void read_file(struct request *request, json_t *entry, size_t index, struct parts parts,
                      struct file *file)
{
    char place[32];
    snprintf(place, sizeof place, "files[%zu].", index);
    struct fields fields = fields_within(request, entry, place, FILE_FIELDS);
    field_require(&fields, "path");
    file->path = file_path(request, field_text(&fields, "path", SIZE_MAX));
    file->has_hash = field_sha256(&fields, "sha256", &file->hash);
    file->is_shared = field_flag(&fields, "shared", false);
    file->encoding = field_choice(&fields, "encoding", ENCODINGS);
    read_attributes(&fields, file);

    const char *part_name = field_text(&fields, "part", 1024);
    struct part *part = part_name ? multipart_find(parts, part_name) : NULL;
    if (part) {
        part->is_used = true;
        file->sent = part->bytes;
        if (!file->encoding)
            file->encoding = part->encoding;
    } else if (part_name) {
        request_fail(request, "invalid_multipart",
                     "\"%spart\" names \"%.100s\", but the body has no such multipart part.", place,
                     part_name);
    } else if (!file->has_hash && !file->is_shared) {
        field_fail(&fields, "part", "is required, unless \"sha256\" or \"shared\" is given");
    }
}

static void check_paths(struct request *request, const struct file *files, size_t count)
{
    for (size_t i = 0; i < count && request_ok(request); i++) {
        if (i > 0 && saveslot_path_order(&files[i - 1], &files[i]) == 0)
            request_fail(request, "invalid_field", "\"files\" lists \"%s\" twice.", files[i].path);
        size_t clash = saveslot_path_clash(files[i].path, files, count, sizeof *files);
        if (clash)
            request_fail(request, "invalid_field",
                         "\"files\" has \"%.*s\" both as a file and as a folder.", (int)clash,
                         files[i].path);
    }
}

static void read_files(struct manifest *manifest, struct parts parts)
{
    struct request *request = manifest->fields.request;
    const json_t *list = field_list(&manifest->fields, "files", MAX_FILES);
    size_t count = json_array_size(list);
    if (list && count == 0 && !manifest->since)
        field_fail(&manifest->fields, "files", "must list at least one file");
    struct file *files = count ? request_allocate(request, count, sizeof *files) : NULL;
    for (size_t i = 0; files && i < count && request_ok(request); i++)
        read_file(request, json_array_get(list, i), i, parts, &files[i]);
    if (!files || !request_ok(request))
        return;
    qsort(files, count, sizeof *files, saveslot_path_order);
    check_paths(request, files, count);
    manifest->files = files;
    manifest->file_count = count;
}

/* A list of strings, or NULL. */
static const json_t *read_texts(const struct fields *fields, const char *name, size_t max_bytes)
{
    const json_t *list = field_list(fields, name, MAX_FILES);
    for (size_t i = 0; i < json_array_size(list); i++) {
        size_t length = json_string_length(json_array_get(list, i));
        if (length == 0 || length > max_bytes) {
            request_fail(fields->request, "invalid_field",
                         "\"%s[%zu]\" must be a string of 1 to %zu bytes.", name, i, max_bytes);
            return NULL;
        }
    }
    if (list && !field_value(fields, "files"))
        field_fail(fields, name, "goes only with \"files\"");
    return list;
}

static void read_empty_folders(struct manifest *manifest)
{
    const json_t *list = read_texts(&manifest->fields, "empty_folders", MAX_NAME_BYTES);
    if (list)
        manifest->empty_folders = json_text(manifest->fields.request, list);
    for (size_t i = 0; i < manifest->file_count && !manifest->empty_folders; i++)
        if (manifest->files[i].attributes || !manifest->files[i].modified_us.is_null)
            manifest->empty_folders = "[]";
}

static void read_changes(struct manifest *manifest)
{
    const struct fields *fields = &manifest->fields;
    const json_t *list = read_texts(fields, "removed", SAVESLOT_PATH_MAX_BYTES);
    size_t count = json_array_size(list);
    struct db_value *paths = count ? request_allocate(fields->request, count, sizeof *paths) : NULL;
    for (size_t i = 0; paths && i < count; i++)
        paths[i] = db_text(json_string_value(json_array_get(list, i)));
    manifest->removed = paths;
    manifest->removed_count = count;
    manifest->since = field_ref(fields, "since");
    if (list && !manifest->since)
        field_fail(fields, "removed", "goes only with \"since\"");
    if (manifest->since && !field_value(fields, "files"))
        field_fail(fields, "since", "goes only with \"files\"");
}

static void read_source(struct manifest *manifest)
{
    const struct fields *fields = &manifest->fields;
    struct fields from =
        fields_within(fields->request, field_value(fields, "from"), "from.", "slot version");
    if (from.object)
        field_require(&from, "version");
    manifest->from_slot = slot_name(fields->request, field_text(&from, "slot", SIZE_MAX));
    manifest->from_version = field_ref(&from, "version");
    manifest->template = slot_name(fields->request, field_text(fields, "template", SIZE_MAX));
    if (!!from.object + !!manifest->template + !!field_value(fields, "files") != 1)
        request_fail(fields->request, "invalid_field",
                     "A manifest needs exactly one of \"files\", \"from\" and \"template\".");
}

static struct span decode(const struct intake *intake, struct span sent, const char *encoding,
                          uint64_t max_bytes)
{
    struct spool *storage = encoding ? request_spool(intake->request) : NULL;
    if (intake->request->lane != LANE_BULK)
        max_bytes = QUICK_BODY_BYTES;
    return body_decode(intake->request, intake->worker, sent, encoding, max_bytes, storage);
}

static struct fields read_multipart(const struct intake *intake, const char *type,
                                    struct parts *parts)
{
    struct request *request = intake->request;
    struct span body =
        decode(intake, spool_span(&request->body), request_header(request, "Content-Encoding"),
               intake->allowance.write_bytes + 2 * MAX_JSON_BYTES);
    if (request_ok(request))
        *parts = multipart_split(request, type, body);
    struct part *part = multipart_find(*parts, "manifest");
    if (!part) {
        request_fail(request, "invalid_multipart", "The body has no part named \"manifest\".");
        return (struct fields){.request = request, .place = ""};
    }
    part->is_used = true;
    return fields_of_span(request, decode(intake, part->bytes, part->encoding, MAX_JSON_BYTES),
                          MANIFEST_FIELDS);
}

struct manifest manifest_read(const struct intake *intake)
{
    struct request *request = intake->request;
    const char *type = request_header(request, "Content-Type");
    struct parts parts = {0};
    struct manifest manifest = {.fields =
                                    header_is_type(type, "multipart/form-data")
                                        ? read_multipart(intake, type, &parts)
                                        : fields_of_body(request, intake->worker, MANIFEST_FIELDS)};
    read_source(&manifest);
    read_changes(&manifest);
    read_files(&manifest, parts);
    read_empty_folders(&manifest);
    /* A part that was sent but not stored would be a file lost without a word. */
    for (size_t i = 0; i < parts.count; i++)
        if (!parts.each[i].is_used)
            request_fail(request, "invalid_multipart",
                         "No entry of \"files\" names the part \"%.100s\".", parts.each[i].name);
    return manifest;
}
