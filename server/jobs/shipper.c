#include "server/jobs/shipper.h"

enum {
    LOOK_INTERVAL_MS = 2000,
    LAST_RETRY_MS = 300000,
};

static void run_rounds(void *context)
{
    struct shipper *shipper = context;
    int64_t rest_ms = LOOK_INTERVAL_MS;
    do {
        if (shipping_tend(&shipper->shipping, shipper->database_url))
            rest_ms = LOOK_INTERVAL_MS;
        else
            rest_ms = rest_ms < LAST_RETRY_MS / 2 ? 2 * rest_ms : LAST_RETRY_MS;
    } while (background_rest(&shipper->background, rest_ms));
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
