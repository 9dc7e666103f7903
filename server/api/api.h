/* The API, as the rest of the server sees it. */
#ifndef SERVER_API_API_H
#define SERVER_API_API_H

#include "server/api/storage.h"
#include "server/http/address.h"
#include "server/http/server.h"

struct api_settings {
    const char *database_url;
    bool rate_limit;
    const struct networks *trusted_proxies;
    struct storage *storage;
    struct traffic *traffic;
    atomic_bool is_draining;
};

extern const struct route api_routes[];
extern const size_t api_route_count;

/* Borrows the settings. */
struct http_application api_application(const struct api_settings *settings);

#endif
