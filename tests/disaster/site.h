/* A bucket, and a server that ships to it. Main thread only. */
#ifndef SAVESLOT_TESTS_DISASTER_SITE_H
#define SAVESLOT_TESTS_DISASTER_SITE_H

#include "tests/api/steps.h"

#define PASSPHRASE "it's \"only\" for $tests"

struct bucket {
    const char *folder; /* MinIO's objects/ and certs/ */
    int port;
    struct process minio;
};

/* Starts MinIO, and sets the variables with which every saveslotd from now on ships to it. */
struct bucket *bucket_create(void);
void bucket_stop(struct bucket *bucket);
void bucket_restart(struct bucket *bucket);
/* The names and times of its objects. */
const char *bucket_listing(const struct bucket *bucket);

/* On a new data folder. It returns once the first full backup is complete. */
struct server *shipping_server(void);
/* Waits until the overview gives this for `log_shipping`. */
void await_shipping(const struct server *server, const char *state);
/* Ends the log's current file, and waits until it has been shipped or dropped. */
void ship_now(const struct server *server);

/* Kills the server and its PostgreSQL at once, and deletes its data folder. */
void destroy(struct server *server);
/* Recovers into a new folder, checks that, and starts the server there, on its old port. */
void recover(struct server *server, const char *when);

#endif
