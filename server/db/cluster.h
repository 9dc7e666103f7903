/* The private PostgreSQL in a data folder. Main thread only. Failures are logged. */
#ifndef SERVER_DB_CLUSTER_H
#define SERVER_DB_CLUSTER_H

#include <stdbool.h>

struct cluster;

/*
 * Creates the cluster if it is missing, and starts it. If another saveslotd is running it, then
 * `may_share` joins that one, and otherwise this fails. Borrows the path.
 */
struct cluster *cluster_open(const char *data_path, bool may_share);
const char *cluster_url(const struct cluster *cluster);
/* Starts PostgreSQL again if it has died. Call it now and then. */
void cluster_tend(struct cluster *cluster);
/* Stops PostgreSQL cleanly, if this process started it. */
void cluster_close(struct cluster *cluster);

#endif
