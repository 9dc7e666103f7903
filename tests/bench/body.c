#include "tests/bench/body.h"

#include "tests/bench/bench.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Stamps and offsets are multiples of 3, so that a cut of the base64 is the base64 of the cut. */
enum {
    STAMP_BYTES = 24
};
#define POOL_MIN_BYTES (2 * MIB)
#define NOISE_BYTES (8 * MIB)

static size_t encode(char *base64, size_t capacity, const void *bytes, size_t size)
{
    return strlen(sodium_bin2base64(base64, capacity, bytes, size, sodium_base64_VARIANT_ORIGINAL));
}

static struct pool with_base64(struct pool pool)
{
    size_t capacity = sodium_base64_encoded_len(pool.size, sodium_base64_VARIANT_ORIGINAL);
    pool.base64 = allocate(capacity, 1);
    encode(pool.base64, capacity, pool.plain, pool.size);
    return pool;
}

static void append_save(struct pool *pool, const struct corpus_save *save, bool text_only)
{
    for (const struct corpus_file *file = save->files; file < save->files + save->count; file++) {
        if (text_only && memchr(file->bytes, '\0', file->size))
            continue;
        pool->plain = resize(pool->plain, pool->size + file->size, 1);
        memcpy(pool->plain + pool->size, file->bytes, file->size);
        pool->size += file->size;
    }
}

static void append_corpus(struct pool *pool, const struct corpus *corpus, bool text_only)
{
    for (size_t i = 0; i < corpus->count; i++)
        for (size_t j = 0; j < corpus->sequences[i].count; j++)
            append_save(pool, &corpus->sequences[i].saves[j], text_only);
}

struct pool pool_of_text(const struct corpus *corpus)
{
    struct pool pool = {0};
    append_corpus(&pool, corpus, true);
    if (pool.size < POOL_MIN_BYTES)
        append_corpus(&pool, corpus, false);
    if (pool.size < POOL_MIN_BYTES)
        die("the saves come to less than 2 MiB, too little to cut bodies from");
    return with_base64(pool);
}

struct pool pool_of_noise(void)
{
    struct pool pool = {.plain = allocate(NOISE_BYTES, 1), .size = NOISE_BYTES};
    randombytes_buf(pool.plain, pool.size);
    return with_base64(pool);
}

void pool_free(struct pool *pool)
{
    free(pool->plain);
    free(pool->base64);
}

struct body body_next(const struct pool *pool, size_t size)
{
    static unsigned short state[3];
    static uint64_t serial;
    size_t offset = (size_t)nrand48(state) % ((pool->size - size) / 3) * 3;
    return (struct body){pool, offset, size, ++serial};
}

void body_view(const struct body *body, enum body_encoding encoding, struct body_view *view)
{
    char stamp[STAMP_BYTES + 1];
    snprintf(stamp, sizeof stamp, "save = %016" PRIx64 "\n", body->serial);
    size_t end_bytes = body->size % 3;
    size_t cut_bytes = body->size - STAMP_BYTES - end_bytes;
    unsigned char *cut = body->pool->plain + body->offset;

    if (encoding == BODY_PLAIN) {
        view->parts[0] = (struct iovec){memcpy(view->stamp, stamp, STAMP_BYTES), STAMP_BYTES};
        view->parts[1] = (struct iovec){cut, cut_bytes};
        view->parts[2] = (struct iovec){cut + cut_bytes, end_bytes};
    } else {
        size_t stamp_length = encode(view->stamp, sizeof view->stamp, stamp, STAMP_BYTES);
        size_t end_length = encode(view->end, sizeof view->end, cut + cut_bytes, end_bytes);
        char *encoded_cut = body->pool->base64 + body->offset / 3 * 4;
        view->parts[0] = (struct iovec){view->stamp, stamp_length};
        view->parts[1] = (struct iovec){encoded_cut, cut_bytes / 3 * 4};
        view->parts[2] = (struct iovec){view->end, end_length};
    }
    view->size = view->parts[0].iov_len + view->parts[1].iov_len + view->parts[2].iov_len;
}

bool body_found(const struct body_view *view, const char *bytes, size_t size)
{
    const char *at = memmem(bytes, size, view->parts[0].iov_base, view->parts[0].iov_len);
    if (!at || (size_t)(bytes + size - at) < view->size)
        return false;
    for (size_t i = 0; i < BODY_PARTS; i++) {
        if (memcmp(at, view->parts[i].iov_base, view->parts[i].iov_len) != 0)
            return false;
        at += view->parts[i].iov_len;
    }
    return true;
}
