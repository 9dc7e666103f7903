/* From a request's target to its route, path parameters and query. Runs on the event loop. */
#ifndef SERVER_HTTP_ROUTER_H
#define SERVER_HTTP_ROUTER_H

#include "server/http/request.h"

/*
 * Fills in the request's route, parameters and query, or records why not. An OPTIONS request with
 * no route of its own is answered here. HEAD takes the GET route if it has none.
 */
void router_match(struct request *request, const struct route *routes, size_t route_count);

#define TUS_VERSION "1.0.0"

/* Whether the target is one of tus's, which has rules of its own for methods and replies. */
bool router_is_tus(const struct request *request);

#endif
