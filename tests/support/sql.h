/* Looks into a server's database, or changes it behind the server's back. */
#ifndef SAVESLOT_TESTS_SQL_H
#define SAVESLOT_TESTS_SQL_H

#include "tests/support/server.h"

/*
 * Runs statements with the schema `saveslot` on the search path. Returns the rows of the last as
 * `psql -At` prints them, without the final newline.
 */
char *sql(const struct server *server, const char *statements);
long long sql_number(const struct server *server, const char *query);

/* Runs statements in a transaction that stays open, with its locks, until it is released. */
struct pg_conn *sql_hold(const struct server *server, const char *statements);
void sql_release(struct pg_conn *held);

/* The URL of a new database in the shared PostgreSQL: empty, or a copy that pg_dump made. */
char *database_create(void);
char *database_copy(const struct server *server);

#endif
