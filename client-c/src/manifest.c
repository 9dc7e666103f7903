#include "manifest.h"

#include "progress.h"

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
}

json_t *saveslot_manifest_new(saveslot_client *client, const saveslot_write *write)
{
    static const char *const policies[] = {
        [SAVESLOT_REJECT] = NULL,
        [SAVESLOT_KEEP_BOTH] = "keep",
        [SAVESLOT_OVERWRITE] = "overwrite",
        [SAVESLOT_HIGHER_PLAYTIME] = "playtime",
        [SAVESLOT_HIGHER_PROGRESS] = "progress",
    };
    json_t *manifest = json_object();
    put_source(client, manifest, write);
    saveslot_put_text(client, manifest, "base", write->base);
    if ((size_t)write->on_conflict < sizeof policies / sizeof *policies)
        saveslot_put_text(client, manifest, "on_conflict", policies[write->on_conflict]);
    else
        saveslot_fail(client, SAVESLOT_INVALID, "on_conflict is not a known policy.");
    saveslot_put_texts(client, manifest, "resolves", write->resolves, write->resolve_count);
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

static saveslot_number part_name(const struct saveslot_parcels *parcels,
                                 const struct saveslot_parcel *parcel)
{
    return saveslot_number_from_integer(parcel - parcels->items);
}

/* Returns whether any entry names a part. */
static bool put_files(json_t *manifest, const struct saveslot_parcels *parcels, bool with_parts)
{
    saveslot_client *client = parcels->client;
    json_t *files = parcels->count ? saveslot_put(client, manifest, "files", json_array()) : NULL;
    bool named = false;
    for (size_t i = 0; i < parcels->count; i++) {
        const struct saveslot_parcel *parcel = &parcels->items[i];
        json_t *entry = saveslot_append(client, files, json_object());
        saveslot_put_text(client, entry, "path", saveslot_parcel_path(parcel));
        saveslot_put_text(client, entry, "sha256", parcel->sha256[0] ? parcel->sha256 : NULL);
        saveslot_put_flag(client, entry, "shared", parcel->upload->shared);
        if (with_parts && parcel->carrier->unsent) {
            saveslot_put_text(client, entry, "part", part_name(parcels, parcel->carrier).text);
            saveslot_put_text(client, entry, "encoding", parcel->carrier->encoding);
            named = true;
        }
    }
    return named;
}

struct body {
    struct saveslot_parcels *parcels;
    struct saveslot_spool *spool;
    bool compressed;
    char boundary[SAVESLOT_KEY_BYTES];
};

static void add(struct body *body, const void *bytes, size_t size)
{
    if (body->compressed)
        saveslot_compress(body->parcels, body->spool, bytes, size, false);
    else
        saveslot_spool_add(body->parcels->client, body->spool, bytes, size);
}

SAVESLOT_PRINTF(2) static void add_line(struct body *body, const char *format, ...)
{
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    add(body, line, (size_t)size);
}

static void add_span(struct body *body, const struct saveslot_span *span)
{
    char chunk[16 << 10];
    saveslot_client *client = body->parcels->client;
    for (uint64_t done = 0; done < span->size && saveslot_tick(client); done += sizeof chunk) {
        size_t size = span->size - done < sizeof chunk ? (size_t)(span->size - done) : sizeof chunk;
        if (saveslot_spool_read(client, span->spool, span->offset + done, chunk, size))
            add(body, chunk, size);
    }
}

/* By hand, because libcurl's forms cannot be compressed whole, and cost twice the bytes a part. */
static void add_form(struct body *body, const char *manifest)
{
#define PART "--%s\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n"
    add_line(body, PART, body->boundary, "manifest");
    add(body, manifest, strlen(manifest));
    for (size_t i = 0; i < body->parcels->count; i++) {
        const struct saveslot_parcel *parcel = &body->parcels->items[i];
        if (parcel->unsent) {
            add_line(body, "\r\n" PART, body->boundary, part_name(body->parcels, parcel).text);
            add_span(body, &parcel->span);
        }
    }
    add_line(body, "\r\n--%s--\r\n", body->boundary);
#undef PART
}

void saveslot_manifest_attach(struct saveslot_request *request, struct saveslot_spool *spool,
                              json_t *manifest, struct saveslot_parcels *parcels, bool with_parts)
{
    bool multipart = put_files(manifest, parcels, with_parts);
    struct body body = {.parcels = parcels, .spool = spool};
    char *text = saveslot_json_dump(manifest);
    if (!text || saveslot_new_key(body.boundary) != SAVESLOT_OK) {
        free(text);
        saveslot_no_memory(request->client);
        return;
    }
    body.boundary[BOUNDARY_DIGITS] = '\0';
    body.compressed = strlen(text) > COMPRESS_ABOVE_BYTES;

    char type[128] = "application/json";
    if (multipart) {
        snprintf(type, sizeof type, "multipart/form-data; boundary=%s", body.boundary);
        add_form(&body, text);
    } else {
        add(&body, text, strlen(text));
    }
    if (body.compressed)
        saveslot_compress(parcels, spool, "", 0, true);
    free(text);
    saveslot_add_header(request, "Content-Type", type);
    saveslot_add_header(request, "Content-Encoding", body.compressed ? "zstd" : NULL);
    request->span = (struct saveslot_span){spool, 0, spool->size};
}
