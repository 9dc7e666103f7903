/* Backups, made and restored by PostgreSQL's own programs. Any thread. Failures are logged. */
#ifndef SERVER_DB_BACKUP_H
#define SERVER_DB_BACKUP_H

#include <stdbool.h>
#include <sys/types.h>

/* Writes one snapshot to a descriptor: any cold content, and the tables in pg_dump's format. */
bool backup_write(const char *url, int output);
/* Only the tables, without waiting. Returns the process to wait for, or -1. */
pid_t backup_start(const char *url, int output);
/*
 * Notes in the database, or asks it, that a backup of some kind is safely stored. With
 * a schema too old for that, they fail quietly.
 */
bool backup_record(const char *url, const char *kind);
bool backup_is_recorded(const char *url, const char *kind);
/* Whether the database has yet to finish this file of its log, or is on an earlier timeline. */
bool backup_is_behind(const char *url, const char *log_file);
/* Whether the database has ever used a claim: see sql/functions/operators/live.sql. */
bool backup_has_claim(const char *url);
/* Fills a database that holds no data from a backup of any PostgreSQL, in one transaction. */
bool backup_restore(const char *url, int input);
/* A backup of the tables and its restore, with no file between them. */
bool backup_copy(const char *source_url, const char *target_url);

#endif
