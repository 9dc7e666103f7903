/*
 * The part of a backup that holds cold content. It comes before pg_dump's archive, and only if
 * there is such content: a line, then each frame's reference and its bytes as they are in the
 * bucket, and then a reference of zeros. For db/ only. Failures are logged.
 */
#ifndef SERVER_DB_COLD_SECTION_H
#define SERVER_DB_COLD_SECTION_H

#include <libpq-fe.h>
#include <stdbool.h>
#include <stdio.h>

/* For all that the connection's transaction sees. */
bool cold_section_write(PGconn *connection, FILE *output);
/*
 * Reads the section, if the backup starts with one, and writes what psql must run to fill the table
 * that restore_opening.sql makes for it.
 */
bool cold_section_read(FILE *input, FILE *script);

#endif
