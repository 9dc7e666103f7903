/* The HOST:PORT that the server listens on. Main thread. Failures are logged. */
#ifndef SERVER_HTTP_ENDPOINT_H
#define SERVER_HTTP_ENDPOINT_H

#include <stdbool.h>

struct endpoint {
    char host[256];
    char port[8];
    bool has_tls;
};

struct endpoint_url {
    char text[288];
};

/* Reads HOST:PORT or [IPV6]:PORT. With no host, as in :8080, it is every IPv4 address. */
bool endpoint_parse(const char *text, struct endpoint *endpoint);
/* Returns a listening socket, or -1. A port of 0 becomes the one that was picked. */
int endpoint_listen(struct endpoint *endpoint);
/* A URL that reaches the endpoint from this machine. */
struct endpoint_url endpoint_url(const struct endpoint *endpoint);
/* Whether a server there answers /readyz with 200. */
bool endpoint_is_ready(const struct endpoint *endpoint);

#endif
