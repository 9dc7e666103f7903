#include "server/content/codec.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEVEL = 1,
    LEAST_ROOM_BYTES = 16 << 10,
    OUTPUT_BYTES = ZSTD_COMPRESSBOUND(PIECE_BYTES)
};

struct codec {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    char output[OUTPUT_BYTES];
};

struct codec *codec_create(void)
{
    struct codec *codec = calloc(1, sizeof *codec);
    if (!codec)
        return NULL;
    codec->compressor = ZSTD_createCCtx();
    codec->decompressor = ZSTD_createDCtx();
    if (!codec->compressor || !codec->decompressor) {
        codec_free(codec);
        return NULL;
    }
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_checksumFlag, 1);
    return codec;
}

void codec_free(struct codec *codec)
{
    if (!codec)
        return;
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    free(codec);
}

const char *codec_pack(struct codec *codec, const void *piece, size_t size, size_t *frame_size)
{
    *frame_size = ZSTD_compress2(codec->compressor, codec->output, OUTPUT_BYTES, piece, size);
    return ZSTD_isError(*frame_size) ? NULL : codec->output;
}

bool codec_pack_stream(struct codec *codec, struct span plain, struct spool *frame)
{
    struct buffer scratch = {0};
    ZSTD_inBuffer input = {0};
    uint64_t offset = 0;
    size_t unflushed = 1;
    ZSTD_CCtx_setPledgedSrcSize(codec->compressor, plain.size);
    while (!ZSTD_isError(unflushed) && (offset < plain.size || unflushed > 0)) {
        if (input.pos == input.size && offset < plain.size) {
            input.src = span_view(plain, offset, PIECE_BYTES, &scratch, &input.size);
            if (!input.src)
                break;
            input.pos = 0;
            offset += input.size;
        }
        ZSTD_outBuffer output = {codec->output, OUTPUT_BYTES, 0};
        unflushed = ZSTD_compressStream2(codec->compressor, &output, &input,
                                         offset < plain.size ? ZSTD_e_continue : ZSTD_e_end);
        spool_append(frame, output.dst, output.pos);
    }
    ZSTD_CCtx_reset(codec->compressor, ZSTD_reset_session_only);
    buffer_free(&scratch);
    return offset == plain.size && unflushed == 0;
}

const char *codec_unpack(struct codec *codec, const void *frame, size_t frame_size, size_t *size)
{
    *size = ZSTD_decompressDCtx(codec->decompressor, codec->output, PIECE_BYTES, frame, frame_size);
    return ZSTD_isError(*size) ? NULL : codec->output;
}

ZSTD_DCtx *codec_decompressor(struct codec *codec)
{
    return codec->decompressor;
}

/* Feeds one window of input. *unfinished is zero when it ended exactly on a frame's end. */
static enum codec_status expand_window(ZSTD_outBuffer output, ZSTD_DCtx *stream,
                                       ZSTD_inBuffer input, uint64_t max_size, struct spool *plain,
                                       size_t *unfinished)
{
    do {
        output.pos = 0;
        *unfinished = ZSTD_decompressStream(stream, &output, &input);
        if (ZSTD_isError(*unfinished))
            return CODEC_MALFORMED;
        if (output.pos > max_size - plain->size)
            return CODEC_TOO_LARGE;
        spool_append(plain, output.dst, output.pos);
        if (plain->error)
            return CODEC_SPOOL_FAILED;
    } while (input.pos < input.size || (*unfinished && output.pos == output.size));
    return CODEC_OK;
}

/* So that a flaw in zstd that crafted frames reach finds no other player's save in the buffer. */
static ZSTD_outBuffer cleared_output(struct codec *codec, unsigned long long declared_bytes)
{
    size_t size = declared_bytes < LEAST_ROOM_BYTES ? LEAST_ROOM_BYTES
                  : declared_bytes < PIECE_BYTES    ? (size_t)declared_bytes
                                                    : PIECE_BYTES;
    return (ZSTD_outBuffer){memset(codec->output, 0, size), size, 0};
}

enum codec_status codec_expand(struct codec *codec, struct span frames, uint64_t max_size,
                               struct spool *plain)
{
    /* A stream keeps the window that the sender chose, so it isn't kept for the next request. */
    ZSTD_DCtx *stream = ZSTD_createDCtx();
    if (!stream)
        return CODEC_SPOOL_FAILED;
    ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, 25);

    enum codec_status status = CODEC_OK;
    struct buffer scratch = {0};
    size_t unfinished = 1;
    ZSTD_inBuffer input = {0};
    ZSTD_outBuffer output = {0};
    for (uint64_t offset = 0; status == CODEC_OK && offset < frames.size; offset += input.size) {
        input.src = span_view(frames, offset, PIECE_BYTES, &scratch, &input.size);
        unsigned long long declared =
            input.src && offset == 0 ? ZSTD_getFrameContentSize(input.src, input.size) : 0;
        if (offset == 0)
            output = cleared_output(codec, declared);
        if (!input.src)
            status = CODEC_SPOOL_FAILED;
        else if (declared > max_size && declared < ZSTD_CONTENTSIZE_ERROR)
            status = CODEC_TOO_LARGE;
        else
            status = expand_window(output, stream, input, max_size, plain, &unfinished);
    }
    buffer_free(&scratch);
    ZSTD_freeDCtx(stream);
    return status == CODEC_OK && unfinished ? CODEC_MALFORMED : status;
}
