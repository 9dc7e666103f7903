/*
 * Lets ordinary calls share a round trip. While a client has a batch, nothing reaches the network:
 * a request is answered from the batch if its reply is there. Otherwise the call fails as if it
 * were offline, and the request is noted. So a caller makes its calls, sends the batch, and makes
 * the same calls again. The thread that uses the client.
 */
#ifndef SAVESLOT_HTTP_BATCH_H
#define SAVESLOT_HTTP_BATCH_H

#include "client-c/src/core/client.h"

enum {
    SAVESLOT_BATCH_REQUESTS = 64 /* the server's limit */
};

/* Starts zeroed. Both objects are keyed by a hash of the request. */
struct saveslot_batch {
    json_t *waiting;
    json_t *replies; /* null for a request that the server wants to have alone */
    size_t waiting_bytes;
    bool has_deferred; /* a request had no reply here; for the caller to clear */
};

/* Stands in for the host's HTTP function. */
saveslot_http_result saveslot_batch_answer(saveslot_client *client, saveslot_http *http);
/*
 * Sends the requests that wait, and keeps their replies. The client must have no batch meanwhile.
 */
saveslot_status saveslot_batch_send(saveslot_client *client, struct saveslot_batch *batch);
void saveslot_batch_free(struct saveslot_batch *batch);

#endif
