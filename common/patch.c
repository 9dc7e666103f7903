/* The encoder indexes the base's blocks by a rolling hash, and looks for them at every offset. */
#include "common/patch.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum {
    STEP_BYTES = 16,
    CHUNK_BYTES = 1 << 20,
    SCRATCH_BYTES = 64 << 10,
    MIN_BLOCK_BYTES = 256,
    MIN_COPY_BYTES = 64,
    MAX_BLOCKS = 1 << 19,
    MAX_WINDOW_LOG = 21,
};

/* A frame that zstd skips, like that of `dcz`. */
static const unsigned char magic[8] = {0x5f, 0x2a, 0x4d, 0x18, 0x20, 0x00, 0x00, 0x00};
static const uint64_t multiplier = 0x9e3779b97f4a7c15;

const unsigned char *saveslot_patch_base(const void *patch, size_t patch_size)
{
    if (patch_size < SAVESLOT_DELTA_HEADER_BYTES || memcmp(patch, magic, sizeof magic) != 0)
        return NULL;
    return (const unsigned char *)patch + sizeof magic;
}

static size_t smaller(uint64_t one, size_t other)
{
    return one < other ? (size_t)one : other;
}

struct block {
    uint32_t check;  /* more bits of its hash */
    uint32_t number; /* from 1; 0 in an empty bucket */
};

/* Its first failure sticks. */
struct encoder {
    enum saveslot_delta_status status;
    struct saveslot_source base;
    struct saveslot_output patch;
    ZSTD_CCtx *compressor;
    size_t block_bytes;
    uint64_t oldest_weight; /* in a block's hash, of its first byte */
    struct block *blocks;
    int table_bits;
    uint64_t base_next; /* where the last copy ended */
    uint64_t new_bytes, patch_bytes;
    size_t false_matches;
    unsigned char chunk[CHUNK_BYTES], scratch[SCRATCH_BYTES];
};

static bool read_source(struct encoder *encoder, struct saveslot_source source, uint64_t offset,
                        void *bytes, size_t size)
{
    if (encoder->status == SAVESLOT_DELTA_OK && !source.read(source.context, offset, bytes, size))
        encoder->status = SAVESLOT_DELTA_NO_MEMORY;
    return encoder->status == SAVESLOT_DELTA_OK;
}

static uint64_t hash_of(const unsigned char *bytes, size_t size)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash + bytes[i]) * multiplier;
    return hash;
}

static struct block *bucket_of(const struct encoder *encoder, uint64_t hash)
{
    return &encoder->blocks[hash >> (64 - encoder->table_bits)];
}

static uint32_t check_of(uint64_t hash)
{
    return (uint32_t)(hash >> 12);
}

static void index_base(struct encoder *encoder)
{
    size_t block_bytes = MIN_BLOCK_BYTES;
    while (encoder->base.size / block_bytes > MAX_BLOCKS && block_bytes < SCRATCH_BYTES)
        block_bytes *= 2;
    size_t count = smaller(encoder->base.size / block_bytes, MAX_BLOCKS);
    encoder->block_bytes = block_bytes;
    encoder->oldest_weight = 1;
    for (size_t i = 0; i < block_bytes; i++)
        encoder->oldest_weight *= multiplier;
    for (encoder->table_bits = 1; (size_t)1 << encoder->table_bits < 2 * count;)
        encoder->table_bits++;
    encoder->blocks = calloc((size_t)1 << encoder->table_bits, sizeof *encoder->blocks);
    if (!encoder->blocks)
        encoder->status = SAVESLOT_DELTA_NO_MEMORY;

    for (size_t i = 0; i < count && encoder->status == SAVESLOT_DELTA_OK; i++) {
        uint64_t offset = (uint64_t)i * block_bytes;
        if (offset % CHUNK_BYTES == 0)
            read_source(encoder, encoder->base, offset, encoder->chunk,
                        smaller(encoder->base.size - offset, CHUNK_BYTES));
        uint64_t hash = hash_of(encoder->chunk + offset % CHUNK_BYTES, block_bytes);
        struct block *block = bucket_of(encoder, hash);
        if (block->number == 0)
            *block = (struct block){check_of(hash), (uint32_t)i + 1};
    }
}

/* How many of these bytes match the base, from `offset` on. */
static size_t match_after(struct encoder *encoder, uint64_t offset, const unsigned char *bytes,
                          size_t size)
{
    size = smaller(encoder->base.size - offset, size);
    size_t length = 0;
    while (length < size) {
        size_t part = smaller(size - length, smaller(length + encoder->block_bytes, SCRATCH_BYTES));
        if (!read_source(encoder, encoder->base, offset + length, encoder->scratch, part))
            break;
        if (memcmp(encoder->scratch, bytes + length, part) != 0) {
            for (size_t i = 0; encoder->scratch[i] == bytes[length]; i++)
                length++;
            break;
        }
        length += part;
    }
    return length;
}

/* How many of the `size` bytes before `end` match the base, going back from `offset`. */
static size_t match_before(struct encoder *encoder, uint64_t offset, const unsigned char *end,
                           size_t size)
{
    size = smaller(offset, smaller(size, smaller(8 * encoder->block_bytes, SCRATCH_BYTES)));
    size_t length = 0;
    if (size > 0 && read_source(encoder, encoder->base, offset - size, encoder->scratch, size))
        while (length < size && encoder->scratch[size - length - 1] == *(end - length - 1))
            length++;
    return length;
}

static void compress(struct encoder *encoder, const void *bytes, size_t size, bool is_last)
{
    ZSTD_inBuffer input = {bytes, size, 0};
    for (bool has_more = true; has_more && encoder->status == SAVESLOT_DELTA_OK;) {
        ZSTD_outBuffer output = {encoder->scratch, SCRATCH_BYTES, 0};
        size_t left = ZSTD_compressStream2(encoder->compressor, &output, &input,
                                           is_last ? ZSTD_e_end : ZSTD_e_continue);
        encoder->patch_bytes += output.pos;
        if (encoder->patch_bytes > SAVESLOT_PATCH_MAX_BYTES)
            encoder->status = SAVESLOT_DELTA_TOO_LARGE;
        else if (ZSTD_isError(left) ||
                 (output.pos &&
                  !encoder->patch.write(encoder->patch.context, output.dst, output.pos)))
            encoder->status = SAVESLOT_DELTA_NO_MEMORY;
        has_more = is_last ? left > 0 : input.pos < input.size;
    }
}

static void put_number(unsigned char *bytes, int size, uint64_t number)
{
    for (; size > 0; number >>= 8)
        bytes[--size] = (unsigned char)number;
}

static void write_step(struct encoder *encoder, const unsigned char *new_bytes, size_t new_size,
                       uint64_t offset, size_t copy_size)
{
    unsigned char step[STEP_BYTES];
    put_number(step, 4, new_size);
    put_number(step + 4, 4, copy_size);
    put_number(step + 8, 8, offset);
    compress(encoder, step, sizeof step, false);
    compress(encoder, new_bytes, new_size, false);
    encoder->new_bytes += new_size;
    encoder->base_next = offset + copy_size;
}

/* Writes the chunk's bytes from `start` to the end of the next match, and returns that end. */
static size_t write_next_match(struct encoder *encoder, size_t start, size_t size)
{
    const unsigned char *chunk = encoder->chunk;
    size_t block_bytes = encoder->block_bytes;
    uint64_t hash = size - start >= block_bytes ? hash_of(chunk + start, block_bytes) : 0;
    for (size_t at = start; at + block_bytes <= size; at++) {
        const struct block *block = bucket_of(encoder, hash);
        /* Bytes can be made to have the hashes of others, and each false match costs a read. */
        if (block->check == check_of(hash) && block->number &&
            encoder->false_matches < MAX_BLOCKS) {
            uint64_t offset = (uint64_t)(block->number - 1) * block_bytes;
            size_t after = match_after(encoder, offset, chunk + at, size - at);
            if (after >= block_bytes) {
                size_t before = match_before(encoder, offset, chunk + at, at - start);
                write_step(encoder, chunk + start, at - before - start, offset - before,
                           before + after);
                return at + after;
            }
            encoder->false_matches++;
        }
        if (at + block_bytes < size)
            hash =
                (hash - chunk[at] * encoder->oldest_weight + chunk[at + block_bytes]) * multiplier;
    }
    write_step(encoder, chunk + start, size - start, encoder->base_next, 0);
    return size;
}

static void write_chunk(struct encoder *encoder, size_t size)
{
    size_t done = match_after(encoder, encoder->base_next, encoder->chunk, size);
    if (done >= MIN_COPY_BYTES)
        write_step(encoder, encoder->chunk, 0, encoder->base_next, done);
    else
        done = 0;
    while (done < size && encoder->status == SAVESLOT_DELTA_OK)
        done = write_next_match(encoder, done, size);
}

enum saveslot_delta_status saveslot_patch_encode(struct saveslot_source base,
                                                 const unsigned char base_sha256[32],
                                                 struct saveslot_source plain,
                                                 struct saveslot_output patch)
{
    struct encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return SAVESLOT_DELTA_NO_MEMORY;
    encoder->base = base;
    encoder->patch = patch;
    encoder->patch_bytes = SAVESLOT_DELTA_HEADER_BYTES;
    encoder->compressor = ZSTD_createCCtx();
    if (!encoder->compressor || !patch.write(patch.context, magic, sizeof magic) ||
        !patch.write(patch.context, base_sha256, 32))
        encoder->status = SAVESLOT_DELTA_NO_MEMORY;
    else
        ZSTD_CCtx_setParameter(encoder->compressor, ZSTD_c_checksumFlag, 1);
    index_base(encoder);

    for (uint64_t offset = 0; offset < plain.size && encoder->status == SAVESLOT_DELTA_OK;
         offset += CHUNK_BYTES) {
        size_t size = smaller(plain.size - offset, CHUNK_BYTES);
        if (read_source(encoder, plain, offset, encoder->chunk, size))
            write_chunk(encoder, size);
        if (encoder->status == SAVESLOT_DELTA_OK && encoder->new_bytes > plain.size / 2)
            encoder->status = SAVESLOT_DELTA_TOO_LARGE;
    }
    compress(encoder, "", 0, true);

    enum saveslot_delta_status status = encoder->status;
    ZSTD_freeCCtx(encoder->compressor);
    free(encoder->blocks);
    free(encoder);
    return status;
}

struct decoder {
    struct saveslot_source base;
    struct saveslot_output plain;
    ZSTD_DCtx *decompressor;
    ZSTD_inBuffer input;
    bool has_ended; /* with the whole of its frame */
    unsigned char scratch[SCRATCH_BYTES];
};

/* Returns how many bytes it put in `scratch`: fewer than `size` at the end, or after a fault. */
static size_t decompress(struct decoder *decoder, size_t size)
{
    ZSTD_outBuffer output = {decoder->scratch, size, 0};
    for (bool has_moved = true; has_moved && output.pos < size && !decoder->has_ended;) {
        size_t before = output.pos + decoder->input.pos;
        size_t left = ZSTD_decompressStream(decoder->decompressor, &output, &decoder->input);
        decoder->has_ended = left == 0;
        has_moved = !ZSTD_isError(left) && output.pos + decoder->input.pos > before;
    }
    return output.pos;
}

static uint64_t number_at(const unsigned char *bytes, int size)
{
    uint64_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static enum saveslot_delta_status take_step(struct decoder *decoder, uint64_t new_size,
                                            uint64_t copy_size, uint64_t offset)
{
    if (offset > decoder->base.size || copy_size > decoder->base.size - offset)
        return SAVESLOT_DELTA_DAMAGED;
    for (size_t part; new_size > 0; new_size -= part) {
        part = smaller(new_size, SCRATCH_BYTES);
        if (decompress(decoder, part) < part)
            return SAVESLOT_DELTA_DAMAGED;
        if (!decoder->plain.write(decoder->plain.context, decoder->scratch, part))
            return SAVESLOT_DELTA_NO_MEMORY;
    }
    for (size_t part; copy_size > 0; copy_size -= part, offset += part) {
        part = smaller(copy_size, SCRATCH_BYTES);
        if (!decoder->base.read(decoder->base.context, offset, decoder->scratch, part) ||
            !decoder->plain.write(decoder->plain.context, decoder->scratch, part))
            return SAVESLOT_DELTA_NO_MEMORY;
    }
    return SAVESLOT_DELTA_OK;
}

static enum saveslot_delta_status take_steps(struct decoder *decoder, uint64_t max_size)
{
    enum saveslot_delta_status status = SAVESLOT_DELTA_OK;
    for (uint64_t size = 0, steps = 0; status == SAVESLOT_DELTA_OK; steps++) {
        size_t step_size = decompress(decoder, STEP_BYTES);
        if (step_size == 0 && decoder->has_ended && decoder->input.pos == decoder->input.size)
            break;
        /* Steps must produce output, or a short patch could keep a decoder busy for hours. */
        if (step_size < STEP_BYTES || steps > 16 + size / (MIN_COPY_BYTES / 2))
            return SAVESLOT_DELTA_DAMAGED;
        uint64_t new_size = number_at(decoder->scratch, 4);
        uint64_t copy_size = number_at(decoder->scratch + 4, 4);
        if (new_size + copy_size > max_size - size)
            return SAVESLOT_DELTA_TOO_LARGE;
        size += new_size + copy_size;
        status = take_step(decoder, new_size, copy_size, number_at(decoder->scratch + 8, 8));
    }
    return status;
}

enum saveslot_delta_status saveslot_patch_decode(struct saveslot_source base, const void *patch,
                                                 size_t patch_size, uint64_t max_size,
                                                 struct saveslot_output plain)
{
    if (!saveslot_patch_base(patch, patch_size))
        return SAVESLOT_DELTA_DAMAGED;
    struct decoder *decoder = calloc(1, sizeof *decoder);
    ZSTD_DCtx *decompressor = ZSTD_createDCtx();
    enum saveslot_delta_status status = SAVESLOT_DELTA_NO_MEMORY;
    if (decoder && decompressor) {
        ZSTD_DCtx_setParameter(decompressor, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
        decoder->base = base;
        decoder->plain = plain;
        decoder->decompressor = decompressor;
        decoder->input = (ZSTD_inBuffer){patch, patch_size, SAVESLOT_DELTA_HEADER_BYTES};
        status = take_steps(decoder, max_size);
    }
    ZSTD_freeDCtx(decompressor);
    free(decoder);
    return status;
}
