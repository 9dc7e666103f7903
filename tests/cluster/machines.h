/* What surrounds the servers of a cluster, as processes on loopback. Main thread only. */
#ifndef SAVESLOT_TESTS_CLUSTER_MACHINES_H
#define SAVESLOT_TESTS_CLUSTER_MACHINES_H

#include "tests/support/support.h"

struct postgres {
    const char *folder;
    int port;
    const char *url;
    struct process process;
};

struct postgres primary_start(void);
struct postgres standby_start(const struct postgres *primary);
/* From its return on, the primary confirms no commit that its standby lacks. */
void primary_require_standby(const struct postgres *primary);
/* Returns once it takes writes. */
void standby_promote(const struct postgres *standby);
/* Stops all its processes at once. Its connections stay open, and silent. */
void postgres_freeze(const struct postgres *postgres);
/* SIGKILL for all its processes at once. */
void postgres_kill(const struct postgres *postgres);
void postgres_stop(const struct postgres *postgres);
/* Frees the shared memory that a killed one leaves behind. */
void postgres_tidy(const struct postgres *postgres);

struct balancer {
    const char *url;
    struct process process;
};

/* Caddy, as docker/Caddyfile sets it up, but with plain HTTP. */
struct balancer balancer_start(const struct server *first, const struct server *second);

#endif
