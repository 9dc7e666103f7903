/* Requests to the S3 bucket of --cold-to. Any thread, each on its own connection. */
#ifndef SERVER_BUCKET_BUCKET_H
#define SERVER_BUCKET_BUCKET_H

#include "server/base/buffer.h"
#include "server/bucket/destination.h"

#include <stdint.h>

enum {
    BUCKET_MAX_OBJECT_BYTES = 32 << 20
};

enum bucket_status {
    BUCKET_OK,
    BUCKET_MISSING, /* there is no such object, or it ends before the range */
    BUCKET_FAILED,  /* it was logged, and may work later */
};

/* How long a thread may wait for the bucket. */
enum bucket_wait {
    WAIT_NEVER,   /* the default: its requests fail without being sent */
    WAIT_BRIEFLY, /* for a player's request; while the bucket is down, they mostly fail at once */
    WAIT_LONG,
};

/*
 * Call once, before any thread starts. `authority` is a file of certificates to trust in place of
 * the system's, or NULL. Borrows both.
 */
void bucket_use(const struct destination *place, const char *authority);
bool bucket_is_configured(void);
/* For this thread's requests from now on. */
void bucket_set_wait(enum bucket_wait wait);

/* Names are relative to the destination's path, and have only letters, digits and slashes. */

/* Replaces `body` by `size` bytes of an object from `start`; with a size of 0, by all of it. */
enum bucket_status bucket_get(const char *name, uint64_t start, uint64_t size, struct buffer *body);
/* Succeeds only if the object then reads back the same. */
bool bucket_put(const char *name, const void *bytes, size_t size);
/* Succeeds if the object was gone already, too. */
bool bucket_delete(const char *name);
/* Calls `on_name` with the last part of each object's name, until that returns false. */
bool bucket_list(const char *folder, bool (*on_name)(const char *name, void *context),
                 void *context);

#endif
