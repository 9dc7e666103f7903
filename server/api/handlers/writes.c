/* The two ways to write a version. A PUT is a manifest of one file. */
#include "common/names.h"
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/input/updates.h"
#include "server/api/transfer/manifest.h"
#include "server/http/multipart.h"

/* The largest whole number that a double, and so every JSON parser, holds exactly. */
static const double max_measure = 9007199254740992.0;

/* The files as SQL takes them: an array for each property. */
struct columns {
    struct db_value paths, hashes, shared, sizes, frames;
};

/* Allocates the arrays, so that a draft can refer to them before fill_columns() has run. */
static struct columns make_columns(struct request *request, const struct manifest *manifest)
{
    size_t count = manifest->file_count;
    struct db_value *values = count ? request_allocate(request, 5 * count, sizeof *values) : NULL;
    bool has_shared = false;
    for (size_t i = 0; i < count; i++)
        has_shared |= manifest->files[i].is_shared;
    return (struct columns){
        db_array(DB_TEXT, values, count),
        db_array(DB_BYTES, values ? values + count : NULL, count),
        db_array(DB_BOOL, values && has_shared ? values + 2 * count : NULL, count),
        db_array(DB_INT8, values ? values + 3 * count : NULL, count),
        db_array(DB_BYTES, values ? values + 4 * count : NULL, count),
    };
}

static void fill_columns(const struct columns *columns, const struct file *files, size_t count)
{
    struct db_value *values = (struct db_value *)columns->paths.data;
    for (size_t i = 0; values && i < count; i++) {
        const struct file *file = &files[i];
        values[i] = db_text(file->path);
        values[count + i] = db_bytes(file->has_hash ? &file->hash : NULL, sizeof file->hash);
        values[2 * count + i] = db_bool(file->is_shared);
        values[3 * count + i] = file->is_carried ? db_int8((int64_t)file->size) : db_null(DB_INT8);
        values[4 * count + i] = db_bytes(file->frame, file->frame_size);
    }
}

static void write_version(struct intake *intake, const struct manifest *manifest)
{
    struct request *request = intake->request;
    const struct fields *fields = &manifest->fields;
    const char *policy =
        field_choice(fields, "on_conflict", "reject keep overwrite playtime progress");
    struct columns columns = make_columns(request, manifest);
    // clang-format off
    struct db_value draft = DB_ROW(
        slot_parameter(request),
        db_bool(fields->is_query),
        db_text(policy ? policy : "reject"),
        field_bool(fields, "permadeath"),
        db_bool(field_flag(fields, "allow_downgrade", false)),
        db_text(field_text(fields, "label", SAVESLOT_LABEL_MAX_BYTES)),
        field_int4(fields, "format", 0, INT32_MAX),
        db_text(field_text(fields, "build", SAVESLOT_BUILD_MAX_BYTES)),
        field_float8(fields, "playtime", 0, max_measure),
        field_float8(fields, "progress", 0, max_measure),
        db_text(field_time(fields, "played_at")),
        db_text(field_json(fields, "meta", SAVESLOT_META_MAX_BYTES)),
        db_text(manifest->from_slot),
        db_text(manifest->from_version),
        db_text(manifest->template),
        columns.paths, columns.hashes, columns.shared,
        db_text(field_playthrough(fields, "playthrough", false)),
        age_header(request));
    // clang-format on
    struct db_value expected = precondition(fields);
    struct db_value updates = updates_of_manifest(fields);
    struct db_value key = idempotency_key(request);

    /* Content is the costly part, so it waits until all else has been found in order. */
    intake_files(intake, manifest->files, manifest->file_count, false);
    fill_columns(&columns, manifest->files, manifest->file_count);
    call_last(request, intake->worker, "slot_write",
              DB_ROW(intake->worker->caller, key, draft, expected, columns.sizes, columns.frames,
                     updates),
              answer_with_row);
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
    fetch_uploaded_body(request, worker);
    struct intake intake = intake_begin(request, worker);
    struct manifest manifest = manifest_read(&intake);
    write_version(&intake, &manifest);
}
