/* The object that is being filled with cold frames. One thread at a time. Failures are logged. */
#ifndef SERVER_JOBS_OUTGOING_H
#define SERVER_JOBS_OUTGOING_H

#include "server/bucket/cold.h"
#include "server/content/sha256.h"
#include "server/db/db.h"

/* Where an owner's frame is in the database. */
struct frame_place {
    struct sha256 hash;
    int32_t number;
};

/* Its user zeroes it, and fills in the id's folder. */
struct outgoing {
    struct object_id id;
    struct buffer bytes;
    struct buffer frames;
};

/* From the columns sha256 and number of the database's current row. */
struct frame_place frame_place_of_row(const struct db *db);

/* Whether a frame of this size should wait for the next object, if `count` others come first. */
bool outgoing_is_full(const struct outgoing *outgoing, size_t count, size_t bytes);
/* Reads some of an owner's frames into the object. Those that have gone are passed over. */
enum db_status outgoing_add(struct outgoing *outgoing, struct db *db, const unsigned char *owner,
                            const struct frame_place *places, size_t count);
/*
 * Stores the object, reads it back, and only then has the database replace its frames by
 * references. It leaves the object empty either way.
 */
bool outgoing_send(struct outgoing *outgoing, struct db *db);
void outgoing_free(struct outgoing *outgoing);

#endif
