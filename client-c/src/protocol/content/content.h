/* Reads and hashes a file's bytes, wherever the caller keeps them. */
#ifndef SAVESLOT_CONTENT_CONTENT_H
#define SAVESLOT_CONTENT_CONTENT_H

#include "client-c/src/base/hash.h"
#include "client-c/src/core/client.h"
#include "common/patch.h"

#include <stdio.h>

enum {
    SAVESLOT_CHUNK_BYTES = 256 << 10,
};

bool saveslot_has_bytes(const saveslot_content *content);

/* Hands out content a chunk at a time, hashing it and ticking the client's meter. */
struct saveslot_reader {
    saveslot_client *client;
    const saveslot_content *content;
    FILE *file;
    char *chunk;
    uint64_t size, offset;
    struct saveslot_hasher hash;
};

/* Close the reader even if this fails. */
bool saveslot_reader_open(struct saveslot_reader *reader, saveslot_client *client,
                          const saveslot_content *content);
/* Up to `most` bytes, which must not grow between calls. NULL at the end, or with a problem. */
const char *saveslot_reader_next(struct saveslot_reader *reader, size_t most, size_t *size);
void saveslot_reader_close(struct saveslot_reader *reader);
/* Fails with the code "file_changed". */
void saveslot_content_changed(saveslot_client *client, const char *name);

/* Content to make or apply a delta against. */
struct saveslot_base {
    const void *bytes;
    size_t size;
    void *owned; /* for free() */
};

/* False, and no problem, if it is absent, unreadable or too large: a base is only ever a help. */
bool saveslot_base_load(const saveslot_content *content, struct saveslot_base *base);
/* The content's stated hash, or else that of the loaded bytes. */
void saveslot_base_hash(const saveslot_content *content, const struct saveslot_base *base,
                        char sha256[SAVESLOT_HASH_BYTES]);

/* Content of any size, to make or apply a patch with. Reading it ticks the client's meter. */
struct saveslot_seekable {
    struct saveslot_source source;
    saveslot_client *client;
    const saveslot_content *content;
    FILE *file;
};

/* False, and no problem, if it is absent or unreadable. Close it either way. */
bool saveslot_seekable_open(struct saveslot_seekable *seekable, saveslot_client *client,
                            const saveslot_content *content);
void saveslot_seekable_close(struct saveslot_seekable *seekable);
/*
 * The content's stated hash, or else that of its bytes. False, and no problem, if it has neither.
 */
bool saveslot_content_hash(saveslot_client *client, const saveslot_content *content,
                           char sha256[SAVESLOT_HASH_BYTES]);

#endif
