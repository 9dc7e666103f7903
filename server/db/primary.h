/*
 * Which of a URL's hosts is the primary, and whether it answers, as last seen by any of this
 * process's connections. What one learns spares the others the wait. For db/ only. Any thread.
 */
#ifndef SERVER_DB_PRIMARY_H
#define SERVER_DB_PRIMARY_H

#include <libpq-fe.h>
#include <stdbool.h>

enum {
    SUSPICIOUS_SILENCE_MS = 1000
};

/* Connects to the host that takes writes. Returns NULL after logging the reason. */
PGconn *primary_connect(const char *url);
/* Notes that some connection has just heard from the database. */
void primary_note_life(void);
/* For a connection that has gone silent: why it should stop waiting, or NULL. May take seconds. */
const char *primary_inquire(const PGconn *connection, const char *url);
/* Whether another host has been found to be the primary since this connection was made. */
bool primary_has_left(const PGconn *connection);
/* Notes that a connection broke, so that its host is no longer tried ahead of the others. */
void primary_doubt(const PGconn *connection);

#endif
