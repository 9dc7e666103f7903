/* Whether this database is the live one: see sql/functions/operators/live.sql. Any thread. */
#ifndef SERVER_JOBS_CLAIM_H
#define SERVER_JOBS_CLAIM_H

#include "server/bucket/cold.h"
#include "server/db/db.h"
#include "server/db/shipping.h"

enum cold_state {
    COLD_WORKING,
    COLD_FAILING,
    COLD_NOT_LIVE, /* another database writes to the bucket */
    COLD_PAUSED,   /* nothing moves out, since `bring-back` */
    COLD_STATE_COUNT
};

/* The row of cold_begin(). */
struct cold_progress {
    struct object_id folder;
    bool is_due;
    unsigned char last_owner[UUID_BYTES];
};

/* `use` is "shipping" or "cold". */
bool claim_read(struct db *db, const char *use, struct claim *claim);
/* Notes that the destination now has this claim. */
bool claim_settle(struct db *db, const char *use, const struct claim *claim);

/* Checks the claim in the bucket, and writes ours there if we may. Failures are logged. */
enum cold_state claim_bucket(struct db *db, struct cold_progress *progress);

#endif
