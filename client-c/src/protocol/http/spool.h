/* Bytes waiting to be sent: in memory while they are few, then in a temporary file. */
#ifndef SAVESLOT_HTTP_SPOOL_H
#define SAVESLOT_HTTP_SPOOL_H

#include "client-c/src/core/client.h"
#include "common/buffer.h"

#include <stdio.h>

struct saveslot_spool {
    struct saveslot_buffer memory;
    FILE *file;
    uint64_t size;
    bool was_read; /* the file's position is no longer at its end */
};

struct saveslot_span {
    struct saveslot_spool *spool;
    uint64_t offset, size;
};

/* These do nothing once the client has a problem, and return whether it still has none. */
bool saveslot_spool_add(saveslot_client *client, struct saveslot_spool *spool, const void *bytes,
                        size_t size);
bool saveslot_spool_read(saveslot_client *client, struct saveslot_spool *spool, uint64_t offset,
                         void *bytes, size_t size);

void saveslot_spool_free(struct saveslot_spool *spool);

#endif
