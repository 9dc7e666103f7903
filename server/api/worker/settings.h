/* What all the workers share. */
#ifndef SERVER_API_WORKER_SETTINGS_H
#define SERVER_API_WORKER_SETTINGS_H

#include "server/api/worker/storage.h"
#include "server/http/address.h"
#include "server/http/traffic.h"
#include "server/providers/openid.h"

struct api_settings {
    const char *database_url;
    bool rate_limit;
    const struct networks *trusted_proxies;
    struct storage *storage;
    struct traffic *traffic;
    struct key_cache *provider_keys;
    unsigned quick_limit_ms; /* for a statement on the quick lane; 0 for none */
    const struct route *routes;
    size_t route_count;
    atomic_bool is_draining;
};

#endif
