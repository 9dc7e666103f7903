/* Carrying pg_dump's output to an older PostgreSQL than the one that made it. For db/ only. */
#ifndef SERVER_DB_ARCHIVE_H
#define SERVER_DB_ARCHIVE_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Copies an archive in the custom format, as one that every pg_restore from 15 on can read. What it
 * doesn't recognize is copied as it is, for pg_restore to judge.
 */
bool archive_copy(FILE *input, FILE *output);
/* Copies the SQL that pg_restore printed, without the setting that PostgreSQL 15 and 16 lack. */
bool archive_copy_script(FILE *input, FILE *output);

#endif
