/* The two ways to write a version. A PUT is a manifest of one file. */
#include "common/names.h"
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/input/updates.h"
#include "server/api/transfer/manifest.h"
#include "server/base/clock.h"
#include "server/http/multipart.h"

enum {
    /* Past this, copying a write into a batch costs more than the batch saves. */
    MAX_BATCHED_BYTES = 256 << 10
};

/* The files as SQL takes them: an array for each property. */
enum column {
    PATHS,
    HASHES,
    SIZES,
    FRAMES,
    SHARED,
    ATTRIBUTES,
    MODIFIED,
    COLUMN_COUNT
};

/* An array is null if no file has its property. */
static void make_columns(struct request *request, const struct manifest *manifest,
                         struct db_value columns[COLUMN_COUNT])
{
    static const enum db_type types[] = {DB_TEXT, DB_BYTES, DB_INT8, DB_BYTES,
                                         DB_BOOL, DB_TEXT,  DB_INT8};
    size_t count = manifest->file_count;
    struct db_value *values =
        count ? request_allocate(request, COLUMN_COUNT * count, sizeof *values) : NULL;
    bool is_used[COLUMN_COUNT] = {true, true, true, true};
    for (size_t i = 0; values && i < count; i++) {
        const struct file *file = &manifest->files[i];
        values[PATHS * count + i] = db_text(file->path);
        values[HASHES * count + i] =
            db_bytes(file->has_hash ? &file->hash : NULL, sizeof file->hash);
        values[SIZES * count + i] =
            file->is_carried ? db_int8((int64_t)file->size) : db_null(DB_INT8);
        values[FRAMES * count + i] = db_bytes(file->frame, file->frame_size);
        values[SHARED * count + i] = db_bool(file->is_shared);
        values[ATTRIBUTES * count + i] = db_text(file->attributes);
        values[MODIFIED * count + i] = file->modified_us;
        is_used[SHARED] |= file->is_shared;
        is_used[ATTRIBUTES] |= file->attributes != NULL;
        is_used[MODIFIED] |= !file->modified_us.is_null;
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        columns[i] = db_array(types[i], values && is_used[i] ? values + i * count : NULL, count);
}

static void write_version(struct intake *intake, const struct manifest *manifest)
{
    struct request *request = intake->request;
    const struct fields *fields = &manifest->fields;
    const char *policy =
        field_choice(fields, "on_conflict", "reject keep overwrite playtime progress");
    struct db_value slot = slot_parameter(request);
    struct db_value permadeath = field_bool(fields, "permadeath");
    bool allows_downgrade = field_flag(fields, "allow_downgrade", false);
    const char *label = field_text(fields, "label", SAVESLOT_LABEL_MAX_BYTES);
    struct db_value format = field_int4(fields, "format", 0, INT32_MAX);
    const char *build = field_text(fields, "build", SAVESLOT_BUILD_MAX_BYTES);
    struct db_value playtime = field_float8(fields, "playtime", 0, MAX_EXACT_INTEGER);
    struct db_value progress = field_float8(fields, "progress", 0, MAX_EXACT_INTEGER);
    const char *played_at = field_time(fields, "played_at");
    const char *meta = field_json(fields, "meta", SAVESLOT_META_MAX_BYTES);
    const char *playthrough = field_playthrough(fields, "playthrough", false);
    struct db_value age_ms = age_header(request);
    struct db_value expected = precondition(fields);
    struct db_value updates = updates_of_manifest(fields);
    struct db_value key = idempotency_key(request);

    /* Content is the costly part, so it waits until all else has been found in order. */
    intake_files(intake, manifest->files, manifest->file_count, false);
    age_ms.number += clock_ms() - request->started_ms;
    struct db_value columns[COLUMN_COUNT];
    make_columns(request, manifest, columns);
    struct db_value draft =
        DB_ROW(slot, db_bool(fields->is_query), db_text(policy ? policy : "reject"), permadeath,
               db_bool(allows_downgrade), db_text(label), format, db_text(build), playtime,
               progress, db_text(played_at), db_text(meta), db_text(manifest->from_slot),
               db_text(manifest->from_version), db_text(manifest->template), columns[PATHS],
               columns[HASHES], columns[SHARED], db_text(playthrough), age_ms, columns[ATTRIBUTES],
               columns[MODIFIED], db_text(manifest->empty_folders), db_text(manifest->since),
               db_array(DB_TEXT, manifest->removed, manifest->removed_count));
    struct db_value write = DB_ROW(intake->worker->caller, key, draft, expected, columns[SIZES],
                                   columns[FRAMES], updates);
    call_last(request, intake->worker, "slot_write", DB_ROW(write), answer_with_row);
    if (updates.is_null && request->body.size <= MAX_BATCHED_BYTES)
        offer_to_batch(request, intake->worker, "slot_write_batch", write);
    intake_end(intake);
}

void slot_put(struct request *request, struct worker *worker)
{
    if (multipart_wraps(request_header(request, "Content-Type"), spool_span(&request->body)))
        request_fail(request, "bad_request",
                     "A PUT's body is the save itself, but this is a multipart form. Send the bare "
                     "bytes (curl --data-binary @FILE), or POST the form to the slot's /versions.");
    const char *checksum = request_header(request, "Save-Sha256");
    struct file file = {.path = "save",
                        .modified_us = db_null(DB_INT8),
                        .has_hash = checksum != NULL,
                        .sent = spool_span(&request->body),
                        .encoding = request_header(request, "Content-Encoding")};
    if (checksum && !sha256_from_hex(checksum, &file.hash))
        request_fail(request, "bad_request", "Save-Sha256 must be a SHA-256 in 64 hex digits.");
    struct intake intake = intake_begin(request, worker);
    write_version(&intake, &(struct manifest){fields_of_query(request), .files = &file, 1});
}

/* A body too large for a proxy can go ahead as an upload, which Save-Upload then names. */
static void fetch_uploaded_body(struct request *request, struct worker *worker)
{
    const char *named = request_header(request, "Save-Upload");
    struct sha256 hash;
    if (named && (!sha256_from_hex(named, &hash) || request->body.size > 0))
        request_fail(
            request, "bad_request",
            "Save-Upload must be a finished upload's SHA-256, and takes the body's place.");
    if (!named || !request_in_lane(request, LANE_BULK) ||
        !call(request, worker, "content_find",
              DB_ROW(worker->caller, db_bytes(&hash, sizeof hash))))
        return;
    struct reading reading = reading_of(content_of_row(worker->db), &request->body, NULL);
    enum read_status status = db_get_text(worker->db, "sha256")
                                  ? content_read(worker->db, worker->codec, reading)
                                  : READ_GONE;
    if (status == READ_FAILED)
        request_fail(request, "unavailable", "The upload could not be read just now. Try again.");
    else if (status != READ_OK)
        call(request, worker, "content_refuse", DB_ROW(db_bytes(&hash, sizeof hash)));
}

void version_post(struct request *request, struct worker *worker)
{
    bool came_empty = request->body.size == 0;
    fetch_uploaded_body(request, worker);
    struct intake intake = intake_begin(request, worker);
    struct manifest manifest = manifest_read(&intake);
    write_version(&intake, &manifest);
    /* It may run again on another lane, and must then be as it came. */
    if (came_empty)
        spool_free(&request->body);
}
