/* The saveslotd under measurement, with a connection to its database. One runs at a time. It is
 * stopped, and its temporary folder removed, even if the benchmark fails or is interrupted. */
#ifndef BENCH_SERVER_H
#define BENCH_SERVER_H

#include "tests/bench/bench.h"

#include <libpq-fe.h>
#include <sys/types.h>

struct server {
    const struct options *options;
    const char *folder; /* on disk, and removed with all that is put in it */
    pid_t pid;
    char url[64];
    char admin_token[64];
    char *database_url;
    PGconn *database;
};

struct server server_start(const struct options *options);
void server_stop(struct server *server);

/* Runs `saveslotd maintain` to its end. */
void server_maintain(const struct server *server);

/* The number that a query returns. `parameter` is its $1, or NULL if it has none. */
double server_query(const struct server *server, const char *sql, const char *parameter);

/* Prints the hardware and the database's settings, and dies unless commits are durable. */
void server_describe(const struct server *server);

/* A process's peak resident memory so far. */
double peak_memory_mib(pid_t pid);

#endif
