/*
 * One cluster within a data folder, and its PostgreSQL. For db/ only. Main thread. Logs failures.
 */
#ifndef SERVER_DB_POSTMASTER_H
#define SERVER_DB_POSTMASTER_H

#include "server/db/programs.h"

enum {
    PORT = 5432,
    UNSHARED_PORT = 5433, /* where no other saveslotd looks, so that none can write */
};

/* Its user zeroes it, fills in the first four members, and ends with postmaster_close(). */
struct postmaster {
    const char *data_path;       /* borrowed; for messages */
    const char *folder;          /* borrowed; the cluster's name within the data folder */
    const char *const *settings; /* borrowed; up to eight more arguments for postgres, or NULL */
    struct programs programs;

    int socket_folder; /* open once `url` is set */
    char url[96];      /* for this process and its children */
    int port;
    pid_t pid;
};

/* Logs errno as the reason that `what` could not be done. Returns false. */
bool postmaster_failed(const struct postmaster *postmaster, const char *what);

/* Makes the folder, if it is missing, for the account that PostgreSQL will run as. */
bool postmaster_make_folder(const struct postmaster *postmaster);
/* Makes the folder, and in it a cluster with an empty database. */
bool postmaster_create(struct postmaster *postmaster);
/* Sets the URL. The port only names the socket. */
bool postmaster_locate(struct postmaster *postmaster, int port);
/* Starts PostgreSQL, without waiting for it. */
bool postmaster_launch(struct postmaster *postmaster);
/* Locates and launches it, and waits until it is ready. */
bool postmaster_start(struct postmaster *postmaster, int port);
/* Stops PostgreSQL if we started it. Returns whether it then ended cleanly. */
bool postmaster_close(struct postmaster *postmaster);

#endif
