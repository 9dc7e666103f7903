/* zstd, for pieces at rest and for bodies on the wire. A codec belongs to one thread. */
#ifndef SERVER_CONTENT_CODEC_H
#define SERVER_CONTENT_CODEC_H

#include "server/base/spool.h"

#include <zstd.h>

/* Part of the stored format, and the same as piece_bytes() in SQL. */
enum {
    PIECE_BYTES = 1 << 20
};

struct codec;

enum codec_status {
    CODEC_OK,
    CODEC_TOO_LARGE,
    CODEC_MALFORMED,
    CODEC_SPOOL_FAILED,
};

struct codec *codec_create(void);
void codec_free(struct codec *codec);

/*
 * Each returns bytes that last until the codec's next use, or NULL. A frame carries a checksum,
 * so codec_unpack() returns NULL for a damaged one.
 */
const char *codec_pack(struct codec *codec, const void *piece, size_t size, size_t *frame_size);
const char *codec_unpack(struct codec *codec, const void *frame, size_t frame_size, size_t *size);

/* For saveslot_delta_apply(). */
ZSTD_DCtx *codec_decompressor(struct codec *codec);

/* Appends bytes of any length to `frame`, as one frame. False if they could not be read. */
bool codec_pack_stream(struct codec *codec, struct span plain, struct spool *frame);

/* Expands a sender's zstd frames into `plain`, stopping as soon as they pass `max_size`. */
enum codec_status codec_expand(struct codec *codec, struct span frames, uint64_t max_size,
                               struct spool *plain);

#endif
