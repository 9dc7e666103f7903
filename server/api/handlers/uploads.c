/* Resumable uploads: tus 1.0, with its creation, expiration and termination extensions. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/inputs.h"
#include "server/api/transfer/intake.h"
#include "server/base/text.h"
#include "server/http/headers.h"
#include "server/http/router.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>

enum {
    MAX_METADATA_BYTES = 8 << 10
};

/* SQL's upload_state. */
struct upload {
    unsigned char owner[UUID_BYTES];
    unsigned char id[UUID_BYTES];
    uint64_t length;
    uint64_t received;
    bool is_finished;
    bool has_hash;
    struct sha256 hash;
    char encoding[16];
    char expires[32];
};

static void check_version(struct request *request)
{
    const char *version = request_header(request, "Tus-Resumable");
    if (version && strcmp(version, TUS_VERSION) == 0)
        return;
    reply_header(request, "Tus-Version", TUS_VERSION);
    request_fail(request, "tus_version", "Send the header Tus-Resumable: " TUS_VERSION ".");
}

static struct db_value count_header(struct request *request, const char *name)
{
    const char *value = request_header(request, name);
    uint64_t count = 0;
    if (!value || !text_to_count(value, &count))
        request_fail(request, "bad_request", "The header %s must be a number of bytes.", name);
    return db_int8((int64_t)count);
}

/* False if the key is absent, or has no value. */
static bool metadata(struct request *request, const char *key, char *value, size_t capacity)
{
    enum metadata_status status =
        header_metadata(request_header(request, "Upload-Metadata"), key, value, capacity);
    if (status == METADATA_MALFORMED)
        request_fail(request, "bad_request",
                     "\"%s\" in Upload-Metadata is too long, or is not text in base64.", key);
    return status == METADATA_OK && *value;
}

/* Calls a function that returns an upload_state, and keeps that. */
static bool update(struct request *request, struct worker *worker, struct upload *upload,
                   const char *function, struct db_value arguments)
{
    const struct db *db = worker->db;
    if (!call(request, worker, function, arguments))
        return false;
    db_copy(db, "owner_id", upload->owner, UUID_BYTES);
    db_copy(db, "id", upload->id, UUID_BYTES);
    upload->length = (uint64_t)db_get_number(db, "length");
    upload->received = (uint64_t)db_get_number(db, "received");
    upload->is_finished = db_get_number(db, "finished");
    upload->has_hash = db_copy(db, "sha256", &upload->hash, sizeof upload->hash);
    snprintf(upload->encoding, sizeof upload->encoding, "%s", db_get_text(db, "encoding"));
    snprintf(upload->expires, sizeof upload->expires, "%s", db_get_text(db, "expires"));
    return true;
}

static void describe(struct request *request, const struct upload *upload, unsigned status)
{
    if (!request_ok(request))
        return;
    request->reply.status = status;
    reply_number(request, "Upload-Offset", upload->received);
    reply_number(request, "Upload-Length", upload->length);
    reply_header(request, "Upload-Expires", upload->expires);
    if (upload->is_finished)
        reply_header(request, "Save-Sha256", sha256_to_hex(&upload->hash).text);
}

static void append_chunk(struct db *db, void *spool)
{
    size_t size;
    const void *bytes = db_get_bytes(db, "upload_bytes", &size);
    spool_append(spool, bytes, size);
}

/* The stored chunks and then the request's body. */
static struct span assemble(struct request *request, struct worker *worker,
                            const struct upload *upload)
{
    struct spool *whole = upload->received > 0 ? request_spool(request) : NULL;
    if (!whole)
        return spool_span(&request->body);
    spool_expect(whole, upload->received);
    call_each(
        request, worker, "upload_bytes",
        DB_ROW(db_uuid(upload->owner), db_uuid(upload->id), db_int8((int64_t)upload->received)),
        append_chunk, whole);
    spool_join(whole, &request->body);
    if (whole->error)
        request_fail_system(request, whole->error);
    else if (whole->size != upload->length)
        request_fail(request, "offset_mismatch", "The upload has moved on. Ask for its offset.");
    return spool_span(whole);
}

static void finish(struct request *request, struct worker *worker, struct upload *upload)
{
    struct intake intake = intake_begin(request, worker);
    struct file file = {.path = "The upload",
                        .has_hash = upload->has_hash,
                        .hash = upload->hash,
                        .sent = assemble(request, worker, upload),
                        .encoding = upload->encoding};
    bool was_assembled = request_ok(request);
    intake_files(&intake, &file, 1, true);
    /* Bytes that proved wrong will never be right, so they must not hold the allowance. */
    if (was_assembled && request_problem_status(request) / 100 == 4)
        tidy_up(worker, "upload_drop", DB_ROW(db_uuid(upload->owner), db_uuid(upload->id)));
    update(request, worker, upload, "upload_finish",
           DB_ROW(db_uuid(upload->owner), db_uuid(upload->id),
                  db_bytes(&file.hash, sizeof file.hash)));
    intake_end(&intake);
}

static void append(struct request *request, struct worker *worker, struct upload *upload)
{
    struct span body = spool_span(&request->body);
    struct buffer scratch = {0};
    size_t size;
    for (uint64_t offset = 0; offset < body.size && request_ok(request); offset += size) {
        const char *bytes = span_view(body, offset, PIECE_BYTES, &scratch, &size);
        if (!bytes)
            request_fail_system(request, body.spool->error);
        update(request, worker, upload, "upload_append",
               DB_ROW(db_uuid(upload->owner), db_uuid(upload->id),
                      db_int8((int64_t)upload->received), db_bytes(bytes, size)));
    }
    buffer_free(&scratch);
}

void uploads_describe(struct request *request, struct worker *worker)
{
    (void)worker;
    request->reply.status = 204;
    reply_header(request, "Tus-Version", TUS_VERSION);
    reply_header(request, "Tus-Extension", "creation,expiration,termination");
}

void upload_create(struct request *request, struct worker *worker)
{
    check_version(request);
    struct db_value length = count_header(request, "Upload-Length");
    char hex[80];
    char encoding[16];
    struct upload upload = {.has_hash = metadata(request, "sha256", hex, sizeof hex)};
    if (upload.has_hash && !sha256_from_hex(text_trim(hex), &upload.hash))
        request_fail(request, "bad_request",
                     "\"sha256\" in Upload-Metadata must be 64 hex digits.");
    if (!metadata(request, "encoding", encoding, sizeof encoding))
        snprintf(encoding, sizeof encoding, "identity");
    for (char *c = encoding; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (!text_lists(ENCODINGS, encoding))
        request_fail(request, "unsupported_encoding",
                     "\"encoding\" in Upload-Metadata must be one of: " ENCODINGS ".");
    if (request->body.size > 0)
        request_fail(request, "bad_request", "Send the bytes with PATCH, not with the creation.");
    const char *header = request_header(request, "Upload-Metadata");
    size_t header_size = header ? strlen(header) : 0;
    if (header_size > MAX_METADATA_BYTES)
        request_fail(request, "bad_request", "Upload-Metadata may be up to %d bytes.",
                     MAX_METADATA_BYTES);
    if (length.number == 0)
        request_in_lane(request, LANE_BULK);

    update(request, worker, &upload, "upload_create",
           DB_ROW(worker->caller, length, db_text(encoding),
                  db_bytes(upload.has_hash ? &upload.hash : NULL, sizeof upload.hash),
                  db_bytes(header, header_size)));
    if (request_ok(request) && upload.length == 0)
        finish(request, worker, &upload);
    char id[2 * UUID_BYTES + 1];
    sodium_bin2hex(id, sizeof id, upload.id, UUID_BYTES);
    /* A relative URL keeps the prefix that a proxy has taken off the path. */
    const char *folder = request_header(request, "X-Forwarded-Prefix") ? "uploads" : "/v1/uploads";
    if (request_ok(request))
        reply_header(request, "Location", request_format(request, "%s/%s", folder, id));
    describe(request, &upload, 201);
}

void upload_head(struct request *request, struct worker *worker)
{
    check_version(request);
    struct upload upload = {0};
    if (!update(request, worker, &upload, "upload_get",
                DB_ROW(worker->caller, id_parameter(request), db_null(DB_INT8))))
        return;
    size_t size = 0;
    const char *header = db_get_bytes(worker->db, "metadata", &size);
    if (size > 0)
        reply_header(request, "Upload-Metadata", request_copy(request, header, size));
    describe(request, &upload, 200);
}

void upload_patch(struct request *request, struct worker *worker)
{
    check_version(request);
    if (!header_is_type(request_header(request, "Content-Type"), "application/offset+octet-stream"))
        request_fail(request, "unsupported_media_type",
                     "Send Content-Type: application/offset+octet-stream.");
    if (request_header(request, "Content-Encoding"))
        request_fail(request, "unsupported_encoding",
                     "An upload's encoding goes in Upload-Metadata, not in Content-Encoding.");
    struct upload upload = {0};
    if (!update(
            request, worker, &upload, "upload_get",
            DB_ROW(worker->caller, id_parameter(request), count_header(request, "Upload-Offset"))))
        return;

    uint64_t remaining = upload.length - upload.received;
    if (request->body.size > remaining)
        request_fail(request, "too_large", "These bytes would run past the Upload-Length.");
    else if (request->body.size < remaining)
        append(request, worker, &upload);
    else if (!upload.is_finished && request_in_lane(request, LANE_BULK))
        finish(request, worker, &upload);
    describe(request, &upload, 204);
}

void upload_delete(struct request *request, struct worker *worker)
{
    check_version(request);
    answer(request, worker, "upload_delete", DB_ROW(worker->caller, id_parameter(request)));
}
