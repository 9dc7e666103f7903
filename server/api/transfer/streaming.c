#include "server/api/transfer/streaming.h"

#include "server/api/transfer/delivery.h"

enum {
    PART_BYTES = 8 * PIECE_BYTES
};

/* The stored size of the pieces that a reading covers. 0 if they are not there, or are damaged. */
static uint64_t stored_bytes(struct request *request, struct worker *worker, struct reading reading)
{
    const struct content *content = &reading.content;
    bool is_answered =
        call(request, worker, "pieces_size",
             DB_ROW(db_uuid(content->owner), db_bytes(&content->hash, sizeof content->hash),
                    db_int4((int32_t)(reading.offset / PIECE_BYTES)),
                    db_int4((int32_t)((reading.offset + reading.size - 1) / PIECE_BYTES))));
    return is_answered ? (uint64_t)db_get_number(worker->db, "bytes") : 0;
}

/* It ends where a piece does, so that no piece is read twice. */
static struct reading first_part(struct reading rest)
{
    uint64_t size = PART_BYTES - rest.offset % PIECE_BYTES;
    rest.size = size < rest.size ? size : rest.size;
    return rest;
}

static void pass_over(struct reading *rest, uint64_t size)
{
    rest->offset += size;
    rest->size -= size;
}

static void send_part(struct request *request, struct worker *worker)
{
    struct reading *rest = request->reply.stream;
    struct reading part = first_part(*rest);
    /* If it has been packed meanwhile, each part would cost as much as the whole. */
    bool is_in_pieces = stored_bytes(request, worker, part) > 0;
    if (!is_in_pieces)
        part = *rest;
    /* Frames that were made afresh would not add up to the length that has been declared. */
    if (!request_ok(request) || (!is_in_pieces && part.frames) ||
        content_read(worker->db, worker->codec, part) != READ_OK)
        request_fail(request, "unavailable", "The rest of the file could not be read.");
    pass_over(rest, part.size);
    if (rest->size == 0)
        request->reply.more = NULL;
}

bool streaming_begin(struct request *request, struct worker *worker, struct reading reading)
{
    uint64_t frames_size =
        reading.size > MAX_UNSTREAMED_BYTES ? stored_bytes(request, worker, reading) : 0;
    if (frames_size == 0)
        return false;
    if (db_get_number(worker->db, "has_cold") && !request_with_bucket(request))
        return true;
    struct reading part = first_part(reading);
    delivery_check(request, worker, content_read(worker->db, worker->codec, part));
    struct reading *rest = request_allocate(request, 1, sizeof *rest);
    if (!request_ok(request))
        return true;
    *rest = reading;
    pass_over(rest, part.size);
    request_keep(request);
    request->reply.stream = rest;
    request->reply.stream_size = reading.frames ? frames_size : reading.size;
    request->reply.more = send_part;
    return true;
}
