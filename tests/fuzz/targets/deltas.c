/*
 * Deltas and zstd frames, as sent and as stored. The input is a size limit on a line, then bytes.
 */
#include "common/delta.h"
#include "server/content/reader.h"
#include "tests/fuzz/fuzz.h"

#include <zstd.h>

enum {
    MAX_LIMIT = 1 << 16
};

static struct bytes base;
static struct sha256 base_hash;
static struct codec *codec;

static struct bytes encode(struct bytes plain)
{
    void *delta;
    size_t size;
    holds(saveslot_delta_encode(base.data, base.size, base_hash.bytes, plain.data, plain.size, 1,
                                &delta, &size) == SAVESLOT_DELTA_OK);
    return (struct bytes){delta, size};
}

/* As `zstd` writes from a pipe. With no checksum, a changed frame may well be another valid one. */
static struct bytes frame_of_no_size(struct bytes plain)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    struct bytes frame = bytes_new(ZSTD_compressBound(plain.size));
    ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, 0);
    frame.size = ZSTD_compress2(context, frame.data, frame.size, plain.data, plain.size);
    ZSTD_freeCCtx(context);
    return frame;
}

static void prepare(void)
{
    base = random_text(1, 600);
    base_hash = sha256_of(base.data, base.size);
    codec = codec_create();
    struct bytes plain = random_edit(2, base, 3);
    struct bytes delta = encode(plain);
    struct bytes limit = bytes_of("600\n");
    keep(delta.data);
    seed_bytes(bytes_join(limit, delta));
    seed_bytes(bytes_join(bytes_join(limit, bytes_slice(delta, 0, SAVESLOT_DELTA_HEADER_BYTES)),
                          frame_of_no_size(plain)));
    seed_bytes(bytes_join(limit, zstd_pack(plain)));
    seed_bytes(bytes_join(limit, frame_of_no_size(bytes_new(60000))));
    seed_bytes(bytes_join(bytes_of("1200\n"), bytes_join(frame_of_no_size(base), zstd_pack(base))));
    seed_bytes(bytes_join(bytes_of("0\n"), zstd_pack(bytes_new(0))));
}

static enum saveslot_delta_status decode(struct bytes delta, size_t limit, struct bytes *plain)
{
    void *bytes = NULL;
    enum saveslot_delta_status status = saveslot_delta_decode(
        base.data, base.size, delta.data, delta.size, limit, &bytes, &plain->size);
    holds(status != SAVESLOT_DELTA_NO_MEMORY && (status == SAVESLOT_DELTA_OK) == (bytes != NULL));
    plain->data = bytes;
    return status;
}

/* The limit is exact: what fits is given, and a byte less is refused. */
static void check_decoding(struct bytes delta, size_t limit)
{
    struct bytes plain = {0}, again = {0}, none = {0};
    if (decode(delta, limit, &plain) != SAVESLOT_DELTA_OK)
        return;
    holds(plain.size <= limit && saveslot_delta_base(delta.data, delta.size));
    holds(decode(delta, plain.size, &again) == SAVESLOT_DELTA_OK && bytes_equal(plain, again));
    holds(plain.size == 0 || decode(delta, plain.size - 1, &none) == SAVESLOT_DELTA_TOO_LARGE);
    free(plain.data);
    free(again.data);
}

static void check_round_trip(struct bytes plain, size_t cut)
{
    struct bytes delta = encode(plain), back = {0}, none = {0};
    holds(memcmp(saveslot_delta_base(delta.data, delta.size), &base_hash, sizeof base_hash) == 0);
    holds(decode(delta, plain.size, &back) == SAVESLOT_DELTA_OK && bytes_equal(back, plain));
    holds(decode((struct bytes){delta.data, cut % delta.size}, plain.size, &none) ==
          SAVESLOT_DELTA_DAMAGED);
    free(back.data);
    free(delta.data);
}

/* Expanding as a stream agrees with doing so at once, which is how stored frames are read. */
static void check_frames(struct bytes frames, size_t limit)
{
    struct spool sent = {0}, plain = {0}, part = {0};
    spool_append(&sent, frames.data, frames.size);
    enum codec_status status = codec_expand(codec, spool_span(&sent), limit, &plain);
    holds(status != CODEC_SPOOL_FAILED && plain.size <= limit);

    struct content content = {.size = status == CODEC_OK ? plain.size : limit};
    struct reading reading = {content, &part, NULL, content.size / 3, content.size / 2};
    if (content_read_frame(codec, reading, frames.data, frames.size)) {
        holds(part.size == reading.size);
        holds(status != CODEC_OK || part.size == 0 ||
              memcmp(part.memory.bytes, plain.memory.bytes + reading.offset, part.size) == 0);
    }
    spool_free(&sent);
    spool_free(&plain);
    spool_free(&part);
}

static void check_input(struct bytes input)
{
    size_t limit = take_number(&input) % MAX_LIMIT;
    check_decoding(input, limit);
    check_frames(input, limit);
    check_round_trip(input, limit);
}

const struct target deltas = {"deltas", false, 500, prepare, check_input};
