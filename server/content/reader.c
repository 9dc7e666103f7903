#include "server/content/reader.h"

#include "common/delta.h"
#include "server/base/log.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    struct codec *codec;
    struct reading reading;
    struct buffer *loaded; /* a third place for the bytes */
    struct buffer base;
    uint64_t position; /* in the content, of the next piece */
    bool has_rows;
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
    buffer_append(&reader->base, piece, size);
    return reader->base.failed ? READ_FAILED : READ_OK;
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

static enum read_status take_delta(struct reader *reader, const void *frame, size_t frame_size)
{
    void *plain;
    size_t size;
    enum saveslot_delta_status applied =
        saveslot_delta_apply(reader->base.bytes, reader->base.size, frame, frame_size,
                             (size_t)reader->reading.content.size, &plain, &size);
    if (applied != SAVESLOT_DELTA_OK)
        return applied == SAVESLOT_DELTA_NO_MEMORY ? READ_FAILED : READ_DAMAGED;
    reader->position = 0;
    deliver(reader, plain, size);
    enum read_status status = reader->reading.frames ? repack(reader, plain, size) : READ_OK;
    free(plain);
    return status;
}

static void take_row(struct db *db, void *context)
{
    struct reader *reader = context;
    size_t size;
    const void *frame = db_get_bytes(db, "frame", &size);
    const char *role = db_get_text(db, "role");
    reader->has_rows = true;
    if (reader->status == READ_OK)
        reader->status = strcmp(role, "base") == 0    ? take_base(reader, frame, size)
                         : strcmp(role, "delta") == 0 ? take_delta(reader, frame, size)
                                                      : take_piece(reader, frame, size);
}

static enum read_status conclude(const struct reader *reader)
{
    const struct reading *reading = &reader->reading;
    if (reader->status != READ_OK)
        return reader->status;
    if ((reading->plain && reading->plain->error) || (reading->frames && reading->frames->error) ||
        (reader->loaded && reader->loaded->failed))
        return READ_FAILED;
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
    buffer_free(&reader.base);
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
    struct reader reader = {.codec = codec, .reading = reading};
    reader.status = take_piece(&reader, frame, frame_size);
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
