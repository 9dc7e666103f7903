/* The HTTP server: one event loop thread, which owns every socket, and the lanes' workers. */
#ifndef SERVER_HTTP_SERVER_H
#define SERVER_HTTP_SERVER_H

#include "server/http/tls.h"
#include "server/http/traffic.h"

enum {
    MAX_GROUP_REQUESTS = 32
};

/* What the server serves. `admit` and `handle` run on a worker, with that worker's own state. */
struct http_application {
    const struct route *routes;
    size_t route_count;
    const void *context;
    struct worker *(*create_worker)(const void *context, enum lane lane);
    void (*free_worker)(struct worker *worker);
    /* On the event loop: sets the request's player_id, if its headers claim one. */
    void (*identify)(struct request *request);
    /* Before a large body is read: sets the request's body_limit, or records a problem. */
    void (*admit)(struct request *request, struct worker *worker);
    /* Runs each route's handler, or makes the next part of a stream. */
    void (*handle)(struct request *const *requests, size_t count, struct worker *worker);
    struct traffic *traffic;
};

struct http_limits {
    unsigned workers;     /* 0 for one on each core, within bounds */
    unsigned connections; /* 0 for as many as memory allows; descriptors may allow fewer */
    unsigned idle_timeout_seconds;
};

struct http_server;

/* Takes a listening socket, and borrows the rest. Returns NULL after logging why. */
struct http_server *http_start(int listener, const struct http_application *application,
                               struct http_limits limits, const struct tls_identity *tls);
/* Stops accepting, gives open requests `drain_seconds` to end, and frees everything. */
void http_stop(struct http_server *server, unsigned drain_seconds);

#endif
