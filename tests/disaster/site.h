/* A bucket, and a server that ships to it. Main thread only. */
#ifndef SAVESLOT_TESTS_DISASTER_SITE_H
#define SAVESLOT_TESTS_DISASTER_SITE_H

#include "tests/api/steps.h"
#include "tests/disaster/buckets.h"

#define PASSPHRASE "it's \"only\" for $tests"

/* Starts MinIO, and sets the variables with which every saveslotd from now on ships to it. */
struct bucket *bucket_create(void);
/* From now on they also move cold content there: `maintain` moves all of it. */
void use_for_cold_content(const struct bucket *bucket);

/* On a new data folder. It returns once the first full backup is complete. */
struct server *shipping_server(void);
/* Waits until the overview gives this for `log_shipping`. */
void await_shipping(const struct server *server, const char *state);
/* Ends the log's current file, and waits until it has been shipped or dropped. */
void ship_now(const struct server *server);

/* Kills the server and its PostgreSQL at once, and deletes its data folder. */
void destroy(struct server *server);
/* Recovers into a new folder, checks it, declares it live, and serves it on the old port. */
void recover(struct server *server, const char *when);

#endif
