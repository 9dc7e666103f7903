/* Keeps a continuous backup going, on a thread of its own. */
#ifndef SERVER_JOBS_SHIPPER_H
#define SERVER_JOBS_SHIPPER_H

#include "server/base/background.h"
#include "server/db/shipping.h"

/* Its user zeroes it, and fills in the first two members. */
struct shipper {
    const char *database_url; /* borrowed */
    struct shipping shipping;
    struct background background;
};

/* Logs a failure. One of the destination's is no failure to start. */
bool shipper_start(struct shipper *shipper);
/* Abandons a backup that is under way. Does nothing if it was never started. */
void shipper_stop(struct shipper *shipper);

#endif
