/* The workers, and the queues between them and the event loop. For http/ only. */
#ifndef SERVER_HTTP_LANES_H
#define SERVER_HTTP_LANES_H

#include "server/http/exchange.h"
#include "server/http/server.h"

struct lanes;

/* Borrows the application. `wake` is an eventfd, written when there is something to collect. */
struct lanes *lanes_start(const struct http_application *application, unsigned quick_workers,
                          int wake);
/* Call it once everything submitted has been collected. */
void lanes_stop(struct lanes *lanes);

/* Moves each exchange to its request's lane. It comes back even if the lane is full, as a 503. */
void lanes_submit(struct lanes *lanes, struct exchange_list *exchanges);
/* The exchanges that workers have finished with, as a list. */
struct exchange *lanes_collect(struct lanes *lanes);

#endif
