/* The flat calls that use the network, and the events. The caller's thread. */
#ifndef SAVESLOT_FLAT_NETWORK_H
#define SAVESLOT_FLAT_NETWORK_H

#include "client-c/src/flat/request.h"

/* Returns the call's id, or 0 with a failure. */
int32_t saveslot_flat_start(struct flat_request *request, const char *name, const char *json,
                            size_t size);
/* Makes the event the reply. A call that it ends is finished, and its outcome is the request's. */
void saveslot_flat_put_event(struct flat_request *request, const saveslot_sync_event *event);

#endif
