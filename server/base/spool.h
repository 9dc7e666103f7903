/*
 * Bytes of any length in bounded memory: small ones stay on the heap, and the rest go to an
 * unlinked file. A zeroed spool is empty. One thread at a time uses each.
 */
#ifndef SERVER_BASE_SPOOL_H
#define SERVER_BASE_SPOOL_H

#include "server/base/buffer.h"

#include <stdint.h>

struct spool {
    struct buffer memory;
    bool on_disk;
    int file;
    uint64_t size;
    uint64_t disk_bytes;
    struct spool *tail; /* borrowed: see spool_join() */
    int error;          /* the errno of the first failure; after it, nothing is appended */
};

/* A run of a spool's bytes. */
struct span {
    struct spool *spool;
    uint64_t offset;
    uint64_t size;
};

/* Call once, before any thread starts. Borrows the path. Returns 0, or why it is unusable. */
int spool_use_directory(const char *path);
/* Likewise. Spools then fail rather than leave less than this free on their disk. */
void spool_keep_free(uint64_t bytes);
/* Likewise. Lowers what all spools together keep on the heap. */
void spool_limit_memory(uint64_t bytes);

/* Says how much is coming, which spares regrowing. */
void spool_expect(struct spool *spool, uint64_t size);
void spool_append(struct spool *spool, const void *bytes, size_t size);
/* Copies out bytes that it has. False means failure, which its error names. */
bool spool_read(struct spool *spool, uint64_t offset, void *bytes, size_t size);
void spool_overwrite(struct spool *spool, uint64_t offset, const void *bytes, size_t size);
/* Puts `tail`'s bytes after the spool's own, without a copy. From then on it may only be read. */
void spool_join(struct spool *spool, struct spool *tail);
/* Drops the bytes, but keeps their memory or file, which is quicker to fill than a new one. */
void spool_empty(struct spool *spool);
void spool_free(struct spool *spool);

struct span spool_span(struct spool *spool);
/*
 * Up to `max_size` bytes of a span, from `offset` in it; *size gets how many. They are valid until
 * the spool or `scratch` changes. NULL means failure, which the spool's error names.
 */
const char *span_view(struct span span, uint64_t offset, size_t max_size, struct buffer *scratch,
                      size_t *size);
/* Appends a span to another spool, whose error then names any failure. */
void span_copy(struct span span, struct spool *destination);

#endif
