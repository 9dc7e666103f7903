#include "server/content/reader.h"

#include "server/base/log.h"
#include "server/bucket/cold.h"
#include "server/content/patches.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

struct reader;
typedef enum read_status frame_taker(struct reader *reader, const void *frame, size_t frame_size);

struct reader {
    struct codec *codec;
    struct reading reading;
    struct buffer *loaded; /* a third place for the bytes */
    struct spool base;
    struct buffer piece; /* what a patch has rebuilt of the next piece */
    uint64_t position;   /* in the content, of the next piece */
    bool has_rows;
    bool is_suspect; /* marked as damaged, so all of it comes, and is hashed */
    crypto_hash_sha256_state hashing;
    /* References to cold frames that follow each other, and so wait to be fetched together. */
    struct buffer waiting;
    frame_taker *take_waiting;
    enum read_status status;
};

static uint64_t smaller(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

/* Hands on the part of a piece that was asked for. */
static void deliver(struct reader *reader, const char *piece, size_t size)
{
    const struct reading *reading = &reader->reading;
    uint64_t start = reading->offset > reader->position ? reading->offset : reader->position;
    uint64_t end = smaller(reading->offset + reading->size, reader->position + size);
    if (reading->plain && start < end)
        spool_append(reading->plain, piece + (start - reader->position), (size_t)(end - start));
    if (reader->loaded)
        buffer_append(reader->loaded, piece, size);
    if (reader->is_suspect)
        crypto_hash_sha256_update(&reader->hashing, (const unsigned char *)piece, size);
    reader->position += size;
}

static enum read_status take_piece(struct reader *reader, const void *frame, size_t frame_size)
{
    size_t size;
    const char *piece = codec_unpack(reader->codec, frame, frame_size, &size);
    if (!piece || size != smaller(reader->reading.content.size - reader->position, PIECE_BYTES))
        return READ_DAMAGED;
    deliver(reader, piece, size);
    if (reader->reading.frames)
        spool_append(reader->reading.frames, frame, frame_size);
    return READ_OK;
}

static enum read_status take_base(struct reader *reader, const void *frame, size_t frame_size)
{
    size_t size;
    const char *piece = codec_unpack(reader->codec, frame, frame_size, &size);
    if (!piece)
        return READ_DAMAGED;
    spool_append(&reader->base, piece, size);
    return reader->base.error ? READ_FAILED : READ_OK;
}

static enum read_status repack(struct reader *reader, const char *plain, size_t size)
{
    size_t offset = 0;
    do {
        size_t frame_size;
        const char *frame = codec_pack(reader->codec, plain + offset,
                                       (size_t)smaller(size - offset, PIECE_BYTES), &frame_size);
        if (!frame)
            return READ_FAILED;
        spool_append(reader->reading.frames, frame, frame_size);
        offset += PIECE_BYTES;
    } while (offset < size);
    return READ_OK;
}

static enum read_status take_rebuilt(struct reader *reader, const char *plain, size_t size)
{
    deliver(reader, plain, size);
    return reader->reading.frames ? repack(reader, plain, size) : READ_OK;
}

static enum read_status status_of_delta(enum saveslot_delta_status status)
{
    return status == SAVESLOT_DELTA_OK          ? READ_OK
           : status == SAVESLOT_DELTA_NO_MEMORY ? READ_FAILED
                                                : READ_DAMAGED;
}

static bool gather_piece(void *context, const void *bytes, size_t size)
{
    struct reader *reader = context;
    struct buffer *piece = &reader->piece;
    buffer_append(piece, bytes, size);
    if (piece->failed)
        return false;
    if (piece->size < PIECE_BYTES && reader->position + piece->size < reader->reading.content.size)
        return true;
    enum read_status status = take_rebuilt(reader, piece->bytes, piece->size);
    piece->size = 0;
    return status == READ_OK;
}

static enum read_status take_patch(struct reader *reader, const void *patch, size_t patch_size)
{
    enum saveslot_delta_status status = saveslot_patch_decode(
        spool_as_source(&reader->base), patch, patch_size, reader->reading.content.size,
        (struct saveslot_output){gather_piece, reader});
    buffer_free(&reader->piece);
    return status_of_delta(status);
}

/* The frames of only a part can't be picked out when all of the content comes. */
static enum read_status start_over(struct reader *reader)
{
    reader->position = 0;
    return reader->reading.frames && reader->reading.size < reader->reading.content.size ? READ_GONE
                                                                                         : READ_OK;
}

static enum read_status take_delta(struct reader *reader, const void *frame, size_t frame_size)
{
    if (start_over(reader) != READ_OK)
        return READ_GONE;
    if (saveslot_patch_base(frame, frame_size))
        return take_patch(reader, frame, frame_size);
    struct buffer scratch = {0};
    size_t base_size, size;
    const char *base = span_view(spool_span(&reader->base), 0, SIZE_MAX, &scratch, &base_size);
    void *plain = NULL;
    enum read_status status =
        base ? status_of_delta(saveslot_delta_apply(
                   codec_decompressor(reader->codec), base, base_size, frame, frame_size,
                   (size_t)reader->reading.content.size, &plain, &size))
             : READ_FAILED;
    buffer_free(&scratch);
    if (status == READ_OK)
        status = take_rebuilt(reader, plain, size);
    free(plain);
    return status;
}

static void fetch_waiting(struct reader *reader)
{
    static const enum read_status statuses[] = {
        [COLD_OK] = READ_OK, [COLD_UNREACHABLE] = READ_COLD, [COLD_DAMAGED] = READ_DAMAGED};
    const struct cold_reference *references = (const void *)reader->waiting.bytes;
    size_t count = reader->waiting.size / sizeof *references;
    if (count == 0 && !reader->waiting.failed)
        return;
    struct buffer *fetched = reader->waiting.failed ? NULL : cold_scratch();
    if (reader->status == READ_OK)
        reader->status = fetched ? statuses[cold_fetch(references, count, fetched)] : READ_FAILED;
    const char *frame = fetched ? fetched->bytes : NULL;
    for (size_t i = 0; i < count && reader->status == READ_OK; frame += cold_size(&references[i++]))
        reader->status =
            reader->take_waiting(reader, frame, cold_size(&references[i]) - COLD_TAG_BYTES);
    reader->waiting.size = 0;
}

static void take_row(struct db *db, void *context)
{
    struct reader *reader = context;
    size_t size;
    const void *frame = db_get_bytes(db, "frame", &size);
    const char *role = db_get_text(db, "role");
    if (strcmp(role, "suspect") == 0) {
        reader->is_suspect = true;
        crypto_hash_sha256_init(&reader->hashing);
        reader->status = start_over(reader);
        return;
    }
    frame_taker *take = strcmp(role, "base") == 0    ? take_base
                        : strcmp(role, "delta") == 0 ? take_delta
                                                     : take_piece;
    const struct cold_reference *reference = cold_reference_in(frame, size);
    struct buffer *waiting = &reader->waiting;
    reader->has_rows = true;
    if (waiting->size > 0 &&
        !(reference && take == reader->take_waiting &&
          cold_follows((const void *)(waiting->bytes + waiting->size - size), reference)))
        fetch_waiting(reader);
    reader->take_waiting = take;
    if (reference)
        buffer_append(waiting, reference, size);
    else if (reader->status == READ_OK)
        reader->status = waiting->failed ? READ_FAILED
                         : frame         ? take(reader, frame, size)
                                         : READ_DAMAGED;
}

static enum read_status conclude(struct reader *reader)
{
    const struct reading *reading = &reader->reading;
    if (reader->status != READ_OK)
        return reader->status;
    if ((reading->plain && reading->plain->error) || (reading->frames && reading->frames->error) ||
        (reader->loaded && reader->loaded->failed))
        return READ_FAILED;
    struct sha256 hash = reading->content.hash;
    if (reader->is_suspect)
        crypto_hash_sha256_final(&reader->hashing, hash.bytes);
    if (!sha256_equal(&hash, &reading->content.hash))
        return READ_DAMAGED;
    return reader->position < reading->offset + reading->size ? READ_DAMAGED : READ_OK;
}

static enum read_status read_rows(struct db *db, struct reader reader)
{
    const struct reading *reading = &reader.reading;
    uint64_t first = reading->offset / PIECE_BYTES;
    uint64_t last = (reading->offset + reading->size - (reading->size > 0)) / PIECE_BYTES;
    reader.position = first * PIECE_BYTES;
    struct db_value owner = db_uuid(reading->content.owner);
    struct db_value hash = db_bytes(&reading->content.hash, sizeof reading->content.hash);
    enum db_status called = db_each(
        db, "content_frames", DB_ROW(owner, hash, db_int4((int32_t)first), db_int4((int32_t)last)),
        take_row, &reader);
    fetch_waiting(&reader);
    buffer_free(&reader.waiting);
    spool_free(&reader.base);
    if (called != DB_OK && called != DB_DAMAGED)
        return READ_FAILED;
    enum read_status status = reader.has_rows ? conclude(&reader) : READ_GONE;
    if (called == DB_OK && status != READ_DAMAGED)
        return status;
    log_line("stored content %s is damaged", sha256_to_hex(&reading->content.hash).text);
    enum db_status marked = db_call(db, "content_mark_damaged", DB_ROW(owner, hash));
    (void)marked; /* it is damaged either way */
    return READ_DAMAGED;
}

struct content content_of_row(const struct db *db)
{
    struct content content = {.size = (uint64_t)db_get_number(db, "size"),
                              .frames_size = (uint64_t)db_get_number(db, "charge")};
    db_copy(db, "owner_id", content.owner, sizeof content.owner);
    db_copy(db, "sha256", &content.hash, sizeof content.hash);
    return content;
}

struct reading reading_of(struct content content, struct spool *plain, struct spool *frames)
{
    return (struct reading){content, plain, frames, 0, content.size};
}

enum read_status content_read(struct db *db, struct codec *codec, struct reading reading)
{
    return read_rows(db, (struct reader){.codec = codec, .reading = reading});
}

bool content_read_frame(struct codec *codec, struct reading reading, const void *frame,
                        size_t frame_size)
{
    return content_read_stored(codec, reading, frame, 0, frame_size, NULL);
}

bool content_read_stored(struct codec *codec, struct reading reading, const char *frames,
                         size_t base_size, size_t frame_size, struct buffer *loaded)
{
    struct reader reader = {.codec = codec, .reading = reading, .loaded = loaded};
    reader.status =
        base_size ? take_base(&reader, frames, base_size) : take_piece(&reader, frames, frame_size);
    if (base_size && reader.status == READ_OK)
        reader.status = take_delta(&reader, frames + base_size, frame_size);
    spool_free(&reader.base);
    return conclude(&reader) == READ_OK;
}

bool content_read_inline(const struct db *db, struct codec *codec, struct reading reading)
{
    size_t size;
    const void *frame = db_get_bytes(db, "inline_frame", &size);
    return frame && content_read_frame(codec, reading, frame, size);
}

enum read_status content_load(struct db *db, struct codec *codec, struct content content,
                              struct buffer *plain)
{
    buffer_reserve(plain, (size_t)content.size);
    return read_rows(db, (struct reader){.codec = codec,
                                         .reading = reading_of(content, NULL, NULL),
                                         .loaded = plain});
}
