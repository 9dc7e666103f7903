/* A server whose only worker waits for a lock, so that requests queue up and are taken together. */
#ifndef SAVESLOT_TESTS_API_JAM_H
#define SAVESLOT_TESTS_API_JAM_H

#include "tests/api/steps.h"

struct jam {
    struct server *server;
    struct pg_conn *lock;
    int blocked; /* the connection of the request that the worker has */
};

struct jam jam_start(void);
/* Frees the worker, once all that was sent has reached the queue. */
void jam_end(struct jam jam);

struct pg_conn *lock_player(struct caller player);
long long lock_waiters(void);

/* Has PL/pgSQL run whenever the player stores a version. The trigger is named after them. */
void plant_fault(struct caller player, const char *moment, const char *statements);
void remove_fault(struct caller player);

/* Each returns the connection. Each of `headers` ends in CRLF. */
int send_bytes(const struct server *server, struct caller caller, const char *line,
               const char *headers, struct bytes body);
int send_request(const struct server *server, struct caller caller, const char *line,
                 const char *headers, const char *body);
/* Each reads the reply, and closes the connection. */
struct bytes reply_on(int connection);
long status_on(int connection);

#endif
