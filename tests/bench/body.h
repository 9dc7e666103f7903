/* Request bodies that are all different, yet cost nothing to make or to check: a unique stamp, then
 * a cut from a pool of bytes that is held both plain and in base64. */
#ifndef BENCH_BODY_H
#define BENCH_BODY_H

#include "tests/bench/corpus.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

struct pool {
    unsigned char *plain;
    char *base64;
    size_t size;
};

/* The text files of the corpus, end to end; and the other files too if text is scarce. */
struct pool pool_of_text(const struct corpus *corpus);
struct pool pool_of_noise(void);
void pool_free(struct pool *pool);

struct body {
    const struct pool *pool;
    size_t offset;
    size_t size;
    uint64_t serial;
};

enum body_encoding {
    BODY_PLAIN,
    BODY_BASE64
};
enum {
    BODY_PARTS = 3
};

/* A body's bytes. The parts point into the pool and into this struct, so it must not move. */
struct body_view {
    struct iovec parts[BODY_PARTS];
    size_t size;
    char stamp[40];
    char end[8];
};

/* A body unlike any before it, of 32 bytes to 1 MiB. */
struct body body_next(const struct pool *pool, size_t size);

void body_view(const struct body *body, enum body_encoding encoding, struct body_view *view);

/* Whether the whole body occurs in `bytes`. */
bool body_found(const struct body_view *view, const char *bytes, size_t size);

#endif
