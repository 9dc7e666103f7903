/*
 * The real saveslotd, on a free port. A program's tests share one server and its private
 * PostgreSQL, and keep apart by using players and games of their own. A test that stops or
 * configures a server starts another, which must exit cleanly when the test ends. Main thread only.
 */
#ifndef SAVESLOT_TESTS_SERVER_H
#define SAVESLOT_TESTS_SERVER_H

#include "tests/support/process.h"

#define ADMIN_TOKEN "ssa_only-for-tests-0123456789abcdefghijklmnopqrstuvwxyz"

struct server_options {
    const char *data;     /* a folder for a private PostgreSQL, or */
    const char *database; /* a URL; with neither, the shared server's database */
    bool rate_limit;
    bool no_admin_token; /* rather than ADMIN_TOKEN */
    const char *flags[8];
    const char *env[4];
};

struct server {
    const char *url; /* http://127.0.0.1:PORT */
    int port;
    const char *database; /* its URL */
    struct process process;
    bool running;
    struct server_options options;
    struct server *next;
};

struct server *shared_server(void);
/* From here on, this test's shared server is one of its own, on an empty database. */
void use_own_database(void);
/* Another server on the shared database. */
struct server *server_start_node(void);
/* server_start(.data = temp_folder(), .rate_limit = true) */
#define server_start(...) server_await(server_launch((struct server_options){__VA_ARGS__}))
/* The two halves of server_start, for starting several at once. */
struct server *server_launch(struct server_options options);
struct server *server_await(struct server *server);

/* SIGTERM, which must end in exit code 0. */
void server_stop(struct server *server);
/* SIGKILL. */
void server_kill(struct server *server);
/* Sends any signal, and waits for the end. */
struct outcome server_end(struct server *server, int signal_number);
/* Starts a server that has ended again, on the same port. */
void server_restart(struct server *server);
/* Runs `saveslotd maintain` on the server's database. */
void server_maintain(const struct server *server);
/* What it has written to stderr since it last started. */
const char *server_log(const struct server *server);

/* For the runner. */
void shared_server_start(void);
void servers_stop_all(void);

#endif
