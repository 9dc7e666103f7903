/*
 * Downloading many files of one version at once. For each file, in the order asked for, the body
 * has a length in eight big-endian bytes, and then a delta or zstd frames of that length.
 */
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/delivery.h"
#include "server/api/transfer/manifest.h"
#include "server/api/transfer/prefetch.h"

#include <endian.h>
#include <string.h>

enum {
    MAX_QUICK_FILES = 16
};

struct wanted {
    bool has_dictionary;
    struct sha256 dictionary;
    struct content content;
    struct span frame; /* if it came with its location, and is sound; else empty */
};

struct bundle {
    struct codec *codec;
    struct spool frames;
    struct wanted *files;
    size_t located;
    uint64_t total_bytes;
    char rev[24];
};

static void read_wanted(struct request *request, const json_t *list, struct db_value *paths,
                        struct wanted *files)
{
    json_t *seen = request_own_json(request, json_object());
    for (size_t i = 0; i < json_array_size(list) && request_ok(request); i++) {
        char place[32];
        snprintf(place, sizeof place, "files[%zu].", i);
        struct fields entry =
            fields_within(request, json_array_get(list, i), place, "path dictionary");
        field_require(&entry, "path");
        const char *path = file_path(request, field_text(&entry, "path", SIZE_MAX));
        if (json_object_get(seen, path))
            field_fail(&entry, "path", "repeats an earlier one");
        json_object_set(seen, path, json_true());
        paths[i] = db_text(path);
        files[i].has_dictionary = field_sha256(&entry, "dictionary", &files[i].dictionary);
    }
}

static void take_location(struct db *db, void *context)
{
    struct bundle *bundle = context;
    struct content content = content_of_row(db);
    struct wanted *file = &bundle->files[bundle->located++];
    file->content = content;
    uint64_t start = bundle->frames.size;
    if (content_read_inline(db, bundle->codec, reading_of(content, NULL, &bundle->frames)))
        file->frame = (struct span){&bundle->frames, start, bundle->frames.size - start};
    bundle->total_bytes += content.size;
    snprintf(bundle->rev, sizeof bundle->rev, "%s", db_get_text(db, "rev"));
}

static void append_file(struct request *request, struct worker *worker, const struct wanted *file)
{
    struct spool *body = &request->reply.body;
    uint64_t start = body->size;
    uint64_t length = 0;
    spool_append(body, &length, sizeof length);
    bool is_delta = file->has_dictionary &&
                    delivery_as_delta(request, worker, &file->content, &file->dictionary);
    if (!is_delta && file->frame.size > 0)
        span_copy(file->frame, body);
    else if (!is_delta && request_ok(request) &&
             !prefetch_frames(worker, &file->content.hash, body))
        delivery_check(
            request, worker,
            content_read(worker->db, worker->codec, reading_of(file->content, NULL, body)));
    length = htobe64(body->size - start - sizeof length);
    spool_overwrite(body, start, &length, sizeof length);
}

static void prefetch_wanted(struct request *request, struct worker *worker,
                            const struct wanted *files, size_t count)
{
    struct buffer hashes = {0};
    for (size_t i = 0; i < count && request_ok(request); i++) {
        if (files[i].has_dictionary)
            buffer_append(&hashes, &files[i].dictionary, sizeof(struct sha256));
        if (files[i].has_dictionary || files[i].frame.size == 0)
            buffer_append(&hashes, &files[i].content.hash, sizeof(struct sha256));
    }
    prefetch_begin(request, worker, &hashes);
}

void files_download(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, "files");
    const json_t *list = field_list(&body, "files", MAX_FILES);
    size_t count = json_array_size(list);
    if (count == 0)
        field_fail(&body, "files", "must list at least one file");
    if (count > MAX_QUICK_FILES)
        request_in_lane(request, LANE_BULK);
    struct db_value *paths = request_allocate(request, count, sizeof *paths);
    struct bundle bundle = {.codec = worker->codec,
                            .files = request_allocate(request, count, sizeof *bundle.files)};
    read_wanted(request, list, paths, bundle.files);
    call_each(request, worker, "files_locate",
              DB_ROW(worker->caller, slot_parameter(request), version_parameter(request),
                     db_array(DB_TEXT, paths, count)),
              take_location, &bundle);
    if (bundle.total_bytes > QUICK_BODY_BYTES)
        request_in_lane(request, LANE_BULK);

    prefetch_wanted(request, worker, bundle.files, count);
    for (size_t i = 0; i < count && request_ok(request); i++)
        append_file(request, worker, &bundle.files[i]);
    prefetch_end(worker);
    spool_free(&bundle.frames);
    if (request->reply.body.error)
        request_fail_system(request, request->reply.body.error);
    if (request_ok(request)) {
        reply_with(request, 200, "application/octet-stream", "");
        reply_header(request, "Save-Rev", bundle.rev);
    }
}
