/* The private PostgreSQL in a data folder. Main thread only. Failures are logged. */
#ifndef SERVER_DB_CLUSTER_H
#define SERVER_DB_CLUSTER_H

#include "server/db/shipping.h"

#include <time.h>

struct cluster;

enum cluster_use {
    CLUSTER_SHIP,    /* creates it if it is missing; fails if another saveslotd is running it */
    CLUSTER_SERVE,   /* the same, and ends any archiving of its log */
    CLUSTER_FILL,    /* creates it if it is missing; joins another saveslotd */
    CLUSTER_VISIT,   /* fails if it is missing; joins another saveslotd */
    CLUSTER_UPGRADE, /* fails if it is missing or in use; lets no other saveslotd join */
};

/* Starts the cluster, or joins it. Borrows the path. */
struct cluster *cluster_open(const char *data_path, enum cluster_use use);
/* It serves this process and its children. */
const char *cluster_url(const struct cluster *cluster);
time_t cluster_created_at(const struct cluster *cluster);
/* The major version of PostgreSQL that the saves are in. */
long cluster_version(const struct cluster *cluster);
/* The newest that is installed, or 0 if it is no newer than that. */
long cluster_newer_version(const struct cluster *cluster);
/*
 * Moves the saves to that version, and stops PostgreSQL. However this ends, even by a kill, the
 * folder's cluster is either the old one or a whole copy.
 */
bool cluster_upgrade(struct cluster *cluster);
/*
 * Has PostgreSQL archive its log from now on, for every command, and fills in the members of
 * `shipping` that name the cluster. The first time restarts it, and changes its URL.
 */
bool cluster_start_shipping(struct cluster *cluster, struct shipping *shipping);
/* Starts PostgreSQL again if it has died. Call it now and then. */
void cluster_tend(struct cluster *cluster);
/* Stops PostgreSQL cleanly, if this process started it. */
void cluster_close(struct cluster *cluster);

/* Makes a data folder's cluster, whole or not at all, as shipping_restore() describes. */
bool cluster_recover(const char *data_path, struct shipping shipping, const char *until);
/* The same for the empty folder of a PostgreSQL that others start, and reach with `password`. */
bool cluster_recover_in_place(const char *path, struct shipping shipping, const char *until,
                              const char *password);

/* Removes the whole data folder `name`, if there is one. Returns false if it is in use. */
bool cluster_delete(int parent, const char *name);

#endif
