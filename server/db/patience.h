/* Waiting for PostgreSQL: as long as it is at work, and no longer. For db/ only. */
#ifndef SERVER_DB_PATIENCE_H
#define SERVER_DB_PATIENCE_H

#include <libpq-fe.h>
#include <stdbool.h>
#include <stdint.h>

bool has_input(const PGconn *connection);
/*
 * Sends what a nonblocking connection has left to send, and waits until PQgetResult() won't block.
 * Returns NULL, or why it gave up; the connection is then of no more use.
 */
const char *await_result(PGconn *connection, const char *url, int64_t silence_limit_ms);

#endif
