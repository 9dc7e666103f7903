/*
 * Cold frames. An object in the bucket is many frames end to end, each encrypted under a key of its
 * own. The database keeps a reference in the frame's place, and only that has the key. So deleting
 * a row makes its part of the object unreadable, whatever becomes of the rest. Any thread.
 */
#ifndef SERVER_BUCKET_COLD_H
#define SERVER_BUCKET_COLD_H

#include "server/bucket/bucket.h"

enum {
    COLD_TAG_BYTES = 16,         /* what encryption adds to a frame */
    COLD_OBJECT_BYTES = 8 << 20, /* an object is full once it has this many */
};

struct object_id {
    unsigned char folder[6]; /* drawn once for a database, and shared by its copies */
    unsigned char name[10];
};

/* A stored format, which sql/functions/content/cold.sql reads too. Numbers are big-endian. */
struct cold_reference {
    char mark[4]; /* "COLD", which no zstd frame or patch starts with */
    struct object_id object;
    unsigned char start[4];
    unsigned char size[4]; /* with the tag */
    unsigned char key[32];
};

enum cold_status {
    COLD_OK,
    COLD_UNREACHABLE, /* for now, or from this thread */
    COLD_DAMAGED,
};

struct object_name {
    char text[48];
};

struct object_name cold_object_name(const struct object_id *object);
/* Of the folder that an object is in; and of the object there that says which database is live. */
struct object_name cold_folder_name(const struct object_id *object);
struct object_name cold_claim_name(const struct object_id *object);

/* What the database holds for a frame, as a reference; NULL if it is the frame itself. */
const struct cold_reference *cold_reference_in(const void *stored, size_t size);
size_t cold_start(const struct cold_reference *reference);
size_t cold_size(const struct cold_reference *reference);
/* Whether `next` starts where `last` ends, so that one request can fetch both. */
bool cold_follows(const struct cold_reference *last, const struct cold_reference *next);

/* Encrypts a frame onto the end of an object's bytes. A failure adds nothing. */
bool cold_append(struct buffer *bytes, const struct object_id *object, const void *frame,
                 size_t size, struct cold_reference *reference);
/* Both work in place, on cold_size() bytes that start with the frame. Decrypting verifies it. */
bool cold_encrypt(const struct cold_reference *reference, char *bytes);
bool cold_decrypt(const struct cold_reference *reference, char *bytes);

/* Replaces `bytes` by frames that follow each other, decrypted, each in its cold_size() bytes. */
enum cold_status cold_fetch(const struct cold_reference *references, size_t count,
                            struct buffer *bytes);
/*
 * This thread's own buffer to fetch into, which spares fresh pages each time. NULL for no memory.
 */
struct buffer *cold_scratch(void);
/*
 * Frees that, and the whole objects that a thread keeps once it has fetched many of their frames.
 */
void cold_forget(void);

#endif
