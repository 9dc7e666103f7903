#include "server/jobs/outgoing.h"

#include <sodium.h>
#include <string.h>

enum {
    MAX_FRAMES = 8192,
    FRAMES_IN_A_CALL = 256, /* which holds their owner's lock */
};

struct sent_frame {
    unsigned char owner[UUID_BYTES];
    struct frame_place place;
    int64_t written_by;
    struct cold_reference reference;
};

struct addition {
    struct outgoing *outgoing;
    const unsigned char *owner;
};

struct frame_place frame_place_of_row(const struct db *db)
{
    struct frame_place place = {.number = (int32_t)db_get_number(db, "number")};
    db_copy(db, "sha256", &place.hash, sizeof place.hash);
    return place;
}

static size_t frame_count(const struct outgoing *outgoing)
{
    return outgoing->frames.size / sizeof(struct sent_frame);
}

bool outgoing_is_full(const struct outgoing *outgoing, size_t count, size_t bytes)
{
    return frame_count(outgoing) + count >= MAX_FRAMES ||
           outgoing->bytes.size + bytes >= COLD_OBJECT_BYTES;
}

static void take_frame(struct db *db, void *context)
{
    const struct addition *addition = context;
    struct outgoing *outgoing = addition->outgoing;
    struct sent_frame sent = {.place = frame_place_of_row(db),
                              .written_by = db_get_number(db, "written_by")};
    memcpy(sent.owner, addition->owner, UUID_BYTES);
    size_t size;
    const void *frame = db_get_bytes(db, "frame", &size);
    if (cold_append(&outgoing->bytes, &outgoing->id, frame, size, &sent.reference))
        buffer_append(&outgoing->frames, &sent, sizeof sent);
}

enum db_status outgoing_add(struct outgoing *outgoing, struct db *db, const unsigned char *owner,
                            const struct frame_place *places, size_t count)
{
    if (outgoing->bytes.size == 0)
        randombytes_buf(outgoing->id.name, sizeof outgoing->id.name);
    struct db_value *values = calloc(2 * count + 1, sizeof *values);
    if (!values)
        return DB_UNAVAILABLE;
    for (size_t i = 0; i < count; i++) {
        values[i] = db_bytes(&places[i].hash, sizeof places[i].hash);
        values[count + i] = db_int4(places[i].number);
    }
    enum db_status status = db_each(db, "cold_read",
                                    DB_ROW(db_uuid(owner), db_array(DB_BYTES, values, count),
                                           db_array(DB_INT4, values + count, count)),
                                    take_frame, &(struct addition){outgoing, owner});
    free(values);
    return status;
}

/* Lets go of the first few frames, which have one owner. Returns how many, or 0 for a failure. */
static size_t let_go(struct db *db, const struct sent_frame *frames, size_t frames_left)
{
    struct db_value hashes[FRAMES_IN_A_CALL], numbers[FRAMES_IN_A_CALL];
    struct db_value writers[FRAMES_IN_A_CALL], references[FRAMES_IN_A_CALL];
    size_t count = 0;
    for (; count < frames_left && count < FRAMES_IN_A_CALL &&
           memcmp(frames[count].owner, frames->owner, UUID_BYTES) == 0;
         count++) {
        const struct sent_frame *frame = &frames[count];
        hashes[count] = db_bytes(&frame->place.hash, sizeof frame->place.hash);
        numbers[count] = db_int4(frame->place.number);
        writers[count] = db_int8(frame->written_by);
        references[count] = db_bytes(&frame->reference, sizeof frame->reference);
    }
    enum db_status status =
        db_call(db, "cold_let_go",
                DB_ROW(db_uuid(frames->owner), db_array(DB_BYTES, hashes, count),
                       db_array(DB_INT4, numbers, count), db_array(DB_INT8, writers, count),
                       db_array(DB_BYTES, references, count)));
    return status == DB_OK ? count : 0;
}

bool outgoing_send(struct outgoing *outgoing, struct db *db)
{
    const struct buffer *bytes = &outgoing->bytes;
    const struct sent_frame *frames = (const void *)outgoing->frames.bytes;
    size_t count = frame_count(outgoing);
    bool is_sent = !bytes->failed && !outgoing->frames.failed;
    if (is_sent && count > 0)
        is_sent = bucket_put(cold_object_name(&outgoing->id).text, bytes->bytes, bytes->size) &&
                  db_call(db, "cold_object_add",
                          DB_ROW(db_bytes(&outgoing->id, sizeof outgoing->id),
                                 db_int8((int64_t)bytes->size))) == DB_OK;
    for (size_t done = 0; is_sent && done < count;) {
        size_t step = let_go(db, frames + done, count - done);
        done += step;
        is_sent = step > 0;
    }
    outgoing->bytes.size = outgoing->frames.size = 0;
    return is_sent;
}

void outgoing_free(struct outgoing *outgoing)
{
    buffer_free(&outgoing->bytes);
    buffer_free(&outgoing->frames);
}
