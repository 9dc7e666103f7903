/* The API, as the rest of the server sees it. */
#ifndef SERVER_API_API_H
#define SERVER_API_API_H

#include "server/api/worker/settings.h"
#include "server/http/server.h"

extern const struct route api_routes[];
extern const size_t api_route_count;

/* Borrows the settings. */
struct http_application api_application(const struct api_settings *settings);
/*
 * Runs the handlers of routed requests, whose last calls share a transaction if there are several.
 */
void api_handle(struct request *const *requests, size_t count, struct worker *worker);
/* The handler that makes requests of its own, and passes them to api_handle(). */
void batch_post(struct request *request, struct worker *worker);

#endif
