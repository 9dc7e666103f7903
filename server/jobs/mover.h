/*
 * Moves cold content to the bucket and back, and deletes the objects that nothing needs. It is safe
 * beside writes and other movers, and may be killed at any point. Failures are logged.
 */
#ifndef SERVER_JOBS_MOVER_H
#define SERVER_JOBS_MOVER_H

#include "server/base/background.h"
#include "server/jobs/claim.h"

/* Its user zeroes it, and fills in all but the last member. */
struct mover {
    const char *database_url; /* borrowed */
    unsigned after_days;
    unsigned keep_days;
    const char *disk; /* borrowed: a folder on the database's, or NULL */
    uint64_t min_free_bytes;
    struct background background;
};

/* Runs a round each day, on a thread of its own. */
bool mover_start(struct mover *mover);
/* Does nothing if it was never started. */
void mover_stop(struct mover *mover);
/* What this process's mover last found. */
enum cold_state mover_state(void);

/* Runs a whole round on this thread. */
bool mover_run_now(struct mover *mover);
/*
 * Stops the moving, and brings all cold content back, if the disk can hold it. It changes
 * nothing in the bucket.
 */
bool mover_bring_all_back(struct mover *mover);

#endif
