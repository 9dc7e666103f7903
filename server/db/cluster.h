/* The private PostgreSQL in a data folder. Main thread only. Failures are logged. */
#ifndef SERVER_DB_CLUSTER_H
#define SERVER_DB_CLUSTER_H

#include <stdbool.h>

struct cluster;

enum cluster_use {
    CLUSTER_SERVE, /* creates it if it is missing; fails if another saveslotd is running it */
    CLUSTER_FILL,  /* creates it if it is missing; joins another saveslotd */
    CLUSTER_VISIT, /* fails if it is missing; joins another saveslotd */
};

/* Starts the cluster, or joins it. Borrows the path. */
struct cluster *cluster_open(const char *data_path, enum cluster_use use);
/* It serves this process and its children. */
const char *cluster_url(const struct cluster *cluster);
/* Starts PostgreSQL again if it has died. Call it now and then. */
void cluster_tend(struct cluster *cluster);
/* Stops PostgreSQL cleanly, if this process started it. */
void cluster_close(struct cluster *cluster);

#endif
