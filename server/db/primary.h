/*
 * Which of a URL's hosts is the primary, as last seen by any of this process's connections. What
 * one learns about a failover spares the others the wait. For db/ only. Any thread.
 */
#ifndef SERVER_DB_PRIMARY_H
#define SERVER_DB_PRIMARY_H

#include <libpq-fe.h>
#include <stdbool.h>

/* Connects to the host that takes writes. Returns NULL after logging the reason. */
PGconn *primary_connect(const char *url);
/* Asks the URL's hosts afresh which is the primary, if it has several. */
void primary_look_again(const char *url);
/* Whether another host has been found to be the primary since this connection was made. */
bool primary_has_left(const PGconn *connection);
/* Notes that a connection broke, so that its host is no longer tried ahead of the others. */
void primary_doubt(const PGconn *connection);

#endif
