#include "server/api/transfer/bodies.h"

#include "server/api/transfer/prefetch.h"
#include "server/api/worker/delta_bases.h"
#include "server/content/patches.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct allowance allowance_fetch(struct request *request, struct worker *worker)
{
    struct allowance allowance = {0};
    if (call(request, worker, "write_admit", DB_ROW(worker->caller))) {
        db_copy(worker->db, "owner_id", allowance.owner, UUID_BYTES);
        allowance.file_bytes = (uint64_t)db_get_number(worker->db, "file_bytes");
        allowance.write_bytes = (uint64_t)db_get_number(worker->db, "write_bytes");
    }
    return allowance;
}

/* Reads into one of `loaded` and `spooled`. */
static bool dictionary_read(struct request *request, struct worker *worker,
                            const struct sha256 *hash, bool is_required, struct buffer *loaded,
                            struct spool *spooled)
{
    if (!call(request, worker, "content_find",
              DB_ROW(worker->caller, db_bytes(hash, sizeof *hash))))
        return false;
    struct content base = content_of_row(worker->db);
    bool can_serve = db_get_text(worker->db, "sha256") != NULL &&
                     (spooled || base.size <= SAVESLOT_DELTA_MAX_FILE_BYTES);
    if (can_serve && base.size > QUICK_BODY_BYTES && !request_in_lane(request, LANE_BULK))
        return false;
    enum read_status status = READ_GONE;
    if (can_serve)
        status = spooled ? content_read(worker->db, worker->codec, reading_of(base, spooled, NULL))
                         : content_load(worker->db, worker->codec, base, loaded);
    /* While the bucket is down, the whole file can still be sent. */
    if (status == READ_COLD && request->needs_bucket)
        status = READ_GONE;
    if (checked_read(request, status) != READ_OK && is_required)
        call(request, worker, "content_refuse", DB_ROW(db_bytes(hash, sizeof *hash)));
    return status == READ_OK;
}

bool dictionary_load(struct request *request, struct worker *worker, const struct sha256 *hash,
                     bool is_required, struct buffer *bytes)
{
    return prefetch_load(worker, hash, bytes) || delta_base_load(request, worker, hash, bytes) ||
           dictionary_read(request, worker, hash, is_required, bytes, NULL);
}

bool dictionary_spool(struct request *request, struct worker *worker, const struct sha256 *hash,
                      bool is_required, struct spool *bytes)
{
    return dictionary_read(request, worker, hash, is_required, NULL, bytes);
}

static const enum codec_status statuses[] = {
    [SAVESLOT_DELTA_OK] = CODEC_OK,
    [SAVESLOT_DELTA_NO_MEMORY] = CODEC_SPOOL_FAILED,
    [SAVESLOT_DELTA_TOO_LARGE] = CODEC_TOO_LARGE,
    [SAVESLOT_DELTA_DAMAGED] = CODEC_MALFORMED,
};

static enum codec_status expand_patch(struct request *request, struct worker *worker,
                                      struct span sent, uint64_t max_bytes, struct spool *plain)
{
    unsigned char header[SAVESLOT_DELTA_HEADER_BYTES];
    if (sent.size > SAVESLOT_PATCH_MAX_BYTES)
        return CODEC_TOO_LARGE;
    if (sent.size < sizeof header)
        return CODEC_MALFORMED;
    if (!spool_read(sent.spool, sent.offset, header, sizeof header))
        return CODEC_SPOOL_FAILED;
    const unsigned char *named = saveslot_patch_base(header, sizeof header);
    if (!named)
        return CODEC_MALFORMED;
    struct sha256 base_hash;
    memcpy(&base_hash, named, sizeof base_hash);
    struct spool base = {0};
    enum codec_status status = dictionary_spool(request, worker, &base_hash, true, &base)
                                   ? statuses[patch_apply(&base, sent, max_bytes, plain)]
                                   : CODEC_MALFORMED;
    spool_free(&base);
    return status;
}

static enum codec_status expand_delta(struct request *request, struct worker *worker,
                                      struct span sent, uint64_t max_bytes, struct spool *plain)
{
    if (sent.size > SAVESLOT_DELTA_MAX_FILE_BYTES + PIECE_BYTES)
        return CODEC_TOO_LARGE;
    struct buffer scratch = {0};
    struct buffer base = {0};
    size_t size;
    const char *delta = span_view(sent, 0, SIZE_MAX, &scratch, &size);
    const unsigned char *named = delta ? saveslot_delta_base(delta, size) : NULL;
    enum codec_status status = delta ? CODEC_MALFORMED : CODEC_SPOOL_FAILED;
    struct sha256 base_hash;
    if (named)
        memcpy(&base_hash, named, sizeof base_hash);
    if (named && dictionary_load(request, worker, &base_hash, true, &base)) {
        void *bytes = NULL;
        status = statuses[saveslot_delta_apply(codec_decompressor(worker->codec), base.bytes,
                                               base.size, delta + SAVESLOT_DELTA_HEADER_BYTES,
                                               size - SAVESLOT_DELTA_HEADER_BYTES,
                                               (size_t)max_bytes, &bytes, &size)];
        if (status == CODEC_OK)
            spool_append(plain, bytes, size);
        free(bytes);
    }
    buffer_free(&base);
    buffer_free(&scratch);
    return plain->error ? CODEC_SPOOL_FAILED : status;
}

struct span body_decode(struct request *request, struct worker *worker, struct span sent,
                        const char *encoding, uint64_t max_bytes, struct spool *storage)
{
    bool is_plain = !encoding || strcasecmp(encoding, "identity") == 0;
    bool is_patch = !is_plain && strcasecmp(encoding, SAVESLOT_PATCH_CODING) == 0;
    bool is_delta = is_patch || (!is_plain && strcasecmp(encoding, "dcz") == 0);
    if (!is_plain && !is_delta && strcasecmp(encoding, "zstd") != 0)
        request_fail(request, "unsupported_encoding",
                     "The encoding \"%.40s\" is not one of: " ENCODINGS ".", encoding);
    if (!request_ok(request))
        return (struct span){sent.spool, 0, 0};

    enum codec_status status = sent.size > max_bytes ? CODEC_TOO_LARGE : CODEC_OK;
    if (!is_plain)
        status = is_patch   ? expand_patch(request, worker, sent, max_bytes, storage)
                 : is_delta ? expand_delta(request, worker, sent, max_bytes, storage)
                            : codec_expand(worker->codec, sent, max_bytes, storage);

    if (status == CODEC_SPOOL_FAILED)
        request_fail_system(request, storage->error ? storage->error : ENOMEM);
    else if (status == CODEC_MALFORMED)
        request_fail(request, "invalid_encoding", "The bytes are not valid %s%s.", encoding,
                     is_delta ? " for their base" : " with a window of at most 32 MiB");
    else if (status == CODEC_TOO_LARGE &&
             (request->route->body == BODY_SMALL || request_in_lane(request, LANE_BULK)))
        request_fail(request, "too_large", "The content passes the limit of %" PRIu64 " bytes%s.",
                     max_bytes,
                     is_patch   ? ", or a patch's own 16 MiB"
                     : is_delta ? ", or the 16 MiB that a delta may describe"
                                : "");
    return is_plain ? sent : spool_span(storage);
}

struct fields fields_of_span(struct request *request, struct span plain, const char *known)
{
    if (plain.size > MAX_JSON_BYTES)
        request_fail(request, "too_large", "The JSON may be up to %d bytes.", MAX_JSON_BYTES);
    const char *text = request_ok(request) ? request_read(request, plain) : NULL;
    return fields_of_json(request, text, (size_t)plain.size, known);
}

struct fields fields_of_body(struct request *request, struct worker *worker, const char *known)
{
    bool may_be_large = request->route->body != BODY_SMALL;
    uint64_t max_bytes = !may_be_large                ? SMALL_BODY_BYTES
                         : request->lane == LANE_BULK ? MAX_JSON_BYTES
                                                      : QUICK_BODY_BYTES;
    const char *encoding = request_header(request, "Content-Encoding");
    /* Only a caller with a good token gets megabytes expanded. */
    if (encoding && max_bytes == MAX_JSON_BYTES)
        allowance_fetch(request, worker);
    if (encoding && worker->caller.is_null &&
        (strcasecmp(encoding, "dcz") == 0 || strcasecmp(encoding, SAVESLOT_PATCH_CODING) == 0))
        request_fail(request, "unsupported_encoding", "A sign-in can't be sent as a delta.");
    struct spool storage = {0};
    struct span plain =
        body_decode(request, worker, spool_span(&request->body), encoding, max_bytes, &storage);
    struct fields fields = fields_of_span(request, plain, known);
    spool_free(&storage);
    return fields;
}
