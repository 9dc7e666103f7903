/*
 * The continuous backup of a cluster on this machine, by pgBackRest. Any thread, one at a time.
 * Failures are logged.
 */
#ifndef SERVER_DB_SHIPPING_H
#define SERVER_DB_SHIPPING_H

#include "server/bucket/destination.h"

#include <stdatomic.h>
#include <stdint.h>

/* Within the cluster's folder. PostgreSQL must archive its log for as long as this exists. */
#define SHIPPING_FOLDER "shipping"
/* docker/database.sh has the same. The timeout bounds what a disaster can lose. */
#define SHIPPING_POSTGRES_SETTINGS                \
    "--archive_mode=on", "--archive_timeout=30s", \
        "--archive_command=[ ! -e shipping/unbroken ] || sh shipping/pgbackrest.sh push %p"

enum {
    SHIPPING_KEPT_DAYS = 14
};

/* What a database is known by: see sql/functions/operators/live.sql. */
struct claim {
    char text[40];
    bool may_take_over;
};

/* It borrows the pointers. */
struct shipping {
    const struct destination *destination;
    const char *passphrase;
    uint64_t max_waiting_bytes;
    uint64_t spare_bytes;        /* with less free on the cluster's disk, no log may wait */
    int cluster;                 /* its folder */
    const char *cluster_path;    /* that folder as its PostgreSQL knows it */
    const atomic_bool *stopping; /* ends a command that is under way; may be NULL */
    int64_t confirmed_ms;        /* when the destination was last seen to be ours */
};

/* Whether pgBackRest is installed. */
bool shipping_is_possible(void);
/* Puts the settings in the cluster's folder, where its PostgreSQL finds them. */
bool shipping_install(const struct shipping *shipping);
/*
 * Starts the log's shipping if that has broken off, and takes any backup that is due. It stops the
 * shipping instead if the destination's latest backup has another claim.
 */
bool shipping_tend(struct shipping *shipping, const char *database_url, const struct claim *claim);

/*
 * Fills the cluster's empty folder from the last backup before `until`, and leaves it to replay the
 * log to that time when it starts. The time is as pgBackRest writes one, or NULL for the latest.
 */
bool shipping_restore(const struct shipping *shipping, const char *until);

#endif
