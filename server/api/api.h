/* The API, as the rest of the server sees it. */
#ifndef SERVER_API_API_H
#define SERVER_API_API_H

#include "server/api/worker/settings.h"
#include "server/http/server.h"

extern const struct route api_routes[];
extern const size_t api_route_count;

/* Borrows the settings. */
struct http_application api_application(const struct api_settings *settings);

#endif
