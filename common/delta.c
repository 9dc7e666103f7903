#include "common/delta.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

static const unsigned char magic[] = SAVESLOT_DELTA_MAGIC;

const unsigned char *saveslot_delta_base(const void *delta, size_t delta_size)
{
    if (delta_size < SAVESLOT_DELTA_HEADER_BYTES || memcmp(delta, magic, sizeof magic) != 0)
        return NULL;
    return (const unsigned char *)delta + sizeof magic;
}

/* zstd's defaults forget most of a large base: the window must span it, with long matching on. */
static bool configure(ZSTD_CCtx *context, size_t base_size, size_t plain_size, int level)
{
    int window_log = 10;
    while (((size_t)1 << window_log) < base_size + plain_size)
        window_log++;
#if ZSTD_VERSION_NUMBER >= 10507
    /* zstd 1.5.7 splits blocks before it looks for matches, which makes a small delta 14 times
     * larger. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_experimentalParam20 /* blockSplitterLevel */, 1);
#endif
    bool large = base_size > (256 << 10);
    return !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level)) &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1)) &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, window_log)) &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, large));
}

enum saveslot_delta_status saveslot_delta_encode(const void *base, size_t base_size,
                                                 const unsigned char base_sha256[32],
                                                 const void *plain, size_t plain_size, int level,
                                                 void **delta, size_t *delta_size)
{
    if (base_size > SAVESLOT_DELTA_MAX_FILE_BYTES || plain_size > SAVESLOT_DELTA_MAX_FILE_BYTES)
        return SAVESLOT_DELTA_TOO_LARGE;

    size_t room = ZSTD_compressBound(plain_size);
    unsigned char *output = malloc(SAVESLOT_DELTA_HEADER_BYTES + room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    bool ready = output && context && configure(context, base_size, plain_size, level) &&
                 !ZSTD_isError(ZSTD_CCtx_refPrefix(context, base, base_size));
    size_t frame_size = ready ? ZSTD_compress2(context, output + SAVESLOT_DELTA_HEADER_BYTES, room,
                                               plain, plain_size)
                              : 0;
    ZSTD_freeCCtx(context);
    if (!ready || ZSTD_isError(frame_size)) {
        free(output);
        return SAVESLOT_DELTA_NO_MEMORY;
    }
    memcpy(output, magic, sizeof magic);
    memcpy(output + sizeof magic, base_sha256, 32);
    *delta = output;
    *delta_size = SAVESLOT_DELTA_HEADER_BYTES + frame_size;
    return SAVESLOT_DELTA_OK;
}

enum saveslot_delta_status saveslot_delta_decode(const void *base, size_t base_size,
                                                 const void *delta, size_t delta_size,
                                                 size_t max_size, void **plain, size_t *plain_size)
{
    if (!saveslot_delta_base(delta, delta_size))
        return SAVESLOT_DELTA_DAMAGED;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        return SAVESLOT_DELTA_NO_MEMORY;
    enum saveslot_delta_status status = saveslot_delta_apply(
        context, base, base_size, (const char *)delta + SAVESLOT_DELTA_HEADER_BYTES,
        delta_size - SAVESLOT_DELTA_HEADER_BYTES, max_size, plain, plain_size);
    ZSTD_freeDCtx(context);
    return status;
}

enum saveslot_delta_status saveslot_delta_apply(ZSTD_DCtx *context, const void *base,
                                                size_t base_size, const void *frame,
                                                size_t frame_size, size_t max_size, void **plain,
                                                size_t *plain_size)
{
    if (ZSTD_findFrameCompressedSize(frame, frame_size) != frame_size)
        return SAVESLOT_DELTA_DAMAGED;

    /* A frame made from a pipe declares no size; then the limit is the room it gets. */
    size_t room =
        max_size < SAVESLOT_DELTA_MAX_FILE_BYTES ? max_size : SAVESLOT_DELTA_MAX_FILE_BYTES;
    unsigned long long declared = ZSTD_getFrameContentSize(frame, frame_size);
    if (declared != ZSTD_CONTENTSIZE_UNKNOWN) {
        if (declared > room)
            return SAVESLOT_DELTA_TOO_LARGE;
        room = (size_t)declared;
    }

    void *output = calloc(1, room + 1);
    bool ready = output && !ZSTD_isError(ZSTD_DCtx_refPrefix(context, base, base_size));
    size_t size = ready ? ZSTD_decompressDCtx(context, output, room, frame, frame_size) : 0;
    if (ready && !ZSTD_isError(size)) {
        *plain = output;
        *plain_size = size;
        return SAVESLOT_DELTA_OK;
    }
    free(output);
    if (!ready)
        return SAVESLOT_DELTA_NO_MEMORY;
    bool overflowed = ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall;
    return overflowed && declared == ZSTD_CONTENTSIZE_UNKNOWN ? SAVESLOT_DELTA_TOO_LARGE
                                                              : SAVESLOT_DELTA_DAMAGED;
}
