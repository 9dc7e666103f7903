/* Backups, made and restored by PostgreSQL's own programs. Main thread. Failures are logged. */
#ifndef SERVER_DB_BACKUP_H
#define SERVER_DB_BACKUP_H

#include <stdbool.h>

/* Writes one snapshot of the tables to a descriptor, in pg_dump's custom format. */
bool backup_write(const char *url, int output);
/* Fills a database that holds no data from a backup, in one transaction. */
bool backup_restore(const char *url, int input);

#endif
