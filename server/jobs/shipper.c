#include "server/jobs/shipper.h"

#include "server/base/clock.h"
#include "server/jobs/claim.h"

#include <string.h>

enum {
    LOOK_INTERVAL_MS = 2000,
    LAST_RETRY_MS = 300000,
};

/* After a failure it waits longer and longer, unless `go-live` has changed the claim. */
static void run_rounds(void *context)
{
    struct shipper *shipper = context;
    struct db *db = db_create(shipper->database_url);
    struct claim tried = {0};
    int64_t retry_ms = 0;
    int64_t failed_ms = 0;
    do {
        struct claim claim;
        if (!db || !claim_read(db, "shipping", &claim) ||
            (strcmp(claim.text, tried.text) == 0 && clock_ms() < failed_ms + retry_ms))
            continue;
        tried = claim;
        if (shipping_tend(&shipper->shipping, shipper->database_url, &claim) &&
            claim_settle(db, "shipping", &claim)) {
            retry_ms = 0;
        } else {
            failed_ms = clock_ms();
            retry_ms =
                retry_ms < LAST_RETRY_MS / 2 ? 2 * retry_ms + LOOK_INTERVAL_MS : LAST_RETRY_MS;
        }
    } while (background_rest(&shipper->background, LOOK_INTERVAL_MS));
    db_free(db);
}

bool shipper_start(struct shipper *shipper)
{
    shipper->shipping.stopping = &shipper->background.stopping;
    return shipping_install(&shipper->shipping) &&
           background_start(&shipper->background, run_rounds, shipper);
}

void shipper_stop(struct shipper *shipper)
{
    background_stop(&shipper->background);
}
