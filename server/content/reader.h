/* Reading stored content, whole or packed, and checking every frame. Runs on a worker or a job. */
#ifndef SERVER_CONTENT_READER_H
#define SERVER_CONTENT_READER_H

#include "server/content/codec.h"
#include "server/content/sha256.h"
#include "server/db/db.h"

struct content {
    unsigned char owner[UUID_BYTES];
    struct sha256 hash;
    uint64_t size;
    uint64_t frames_size; /* as whole zstd frames; 0 if the row didn't say */
};

enum read_status {
    READ_OK,
    READ_GONE, /* it was collected after it was located */
    READ_DAMAGED,
    READ_FAILED, /* the database, the spool or memory failed; it may work later */
    READ_COLD,   /* it is in the bucket, which is down, or which this thread may not wait for */
};

/* What to read, and where to append it. With neither spool, the content is only checked. */
struct reading {
    struct content content;
    struct spool *plain; /* gets the bytes from `offset`, `size` of them */
    /* Gets their pieces as zstd frames. For only part of a delta, the result is READ_GONE. */
    struct spool *frames;
    uint64_t offset;
    uint64_t size;
};

/* The content in the columns owner_id, sha256, size and charge of the database's current row. */
struct content content_of_row(const struct db *db);

/* A reading of all of some content. */
struct reading reading_of(struct content content, struct spool *plain, struct spool *frames);

/*
 * Damage is logged, and marked in the database so that a client that has the file sends it again.
 */
enum read_status content_read(struct db *db, struct codec *codec, struct reading reading);
/* For content of one piece whose frame is at hand. If it fails, content_read() will say why. */
bool content_read_frame(struct codec *codec, struct reading reading, const void *frame,
                        size_t frame_size);
/* The same if it may be a delta, which then follows its base's frame. `loaded` may be NULL. */
bool content_read_stored(struct codec *codec, struct reading reading, const char *frames,
                         size_t base_size, size_t frame_size, struct buffer *loaded);
/* The same for the column inline_frame of the database's current row. False if that is null. */
bool content_read_inline(const struct db *db, struct codec *codec, struct reading reading);
/* Appends all of some content to a buffer; for content that is small enough for a delta. */
enum read_status content_load(struct db *db, struct codec *codec, struct content content,
                              struct buffer *plain);

#endif
