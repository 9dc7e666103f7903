/*
 * Checks the ticket that a sign-in or a link brings, going by way of the outbound lane if need be.
 */
#ifndef SERVER_API_WORKER_TICKET_H
#define SERVER_API_WORKER_TICKET_H

#include "server/api/input/fields.h"
#include "server/api/worker/worker.h"

/* A provider's name, in lower case. NULL stays NULL. */
const char *provider_name(struct request *request, const char *text);

/*
 * Returns SQL's `ticket` for the field of that name, once its provider has vouched for it. Until
 * then the request is moving, or has a problem. `game` is NULL if it is the caller's.
 */
struct db_value ticket_check(const struct fields *body, struct worker *worker, const char *game,
                             const char *provider);
/*
 * Follows a call that took a ticket. False if the provider's settings changed under it: the request
 * then starts again.
 */
bool ticket_was_current(struct request *request, const struct worker *worker);

#endif
