/* What goes wrong behind a connection pooler, such as PgBouncer. For db/ only. Any thread. */
#ifndef SERVER_DB_POOLER_H
#define SERVER_DB_POOLER_H

#include <libpq-fe.h>
#include <stdbool.h>

/* Whether a new connection has a PostgreSQL session all to itself. Logs the reason if not. */
bool pooler_gives_session(PGconn *connection, const char *url);
/*
 * Whether a connection has just timed out waiting for a session, so the next should fail at once.
 */
bool pooler_is_exhausted(void);

#endif
