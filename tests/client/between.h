/* What may stand between a client and the server, on loopback. Each ends with its test. */
#ifndef SAVESLOT_TESTS_CLIENT_BETWEEN_H
#define SAVESLOT_TESTS_CLIENT_BETWEEN_H

#include "tests/support/support.h"

#include <stdatomic.h>

/* A real nginx in front of the shared server, with more directives. Returns its address. */
const char *nginx_start(const char *directives);
/* The same with TLS, and a new certificate for `name`, such as "IP:127.0.0.1". */
const char *nginx_start_tls(const char *name, const char **certificate);

/* A poor link. The fields may change at any time, and 0 turns each off. */
struct relay {
    const char *url;
    atomic_size_t cut_up_after, cut_down_after; /* bytes of one connection */
    atomic_size_t flip_down_at;
    atomic_int most_cuts; /* then the link is good */
    atomic_int cuts;
    atomic_size_t bytes_up;
    atomic_int server_port;
    int listener;
};

struct relay *relay_start(const struct server *server);

#endif
