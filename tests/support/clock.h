/*
 * Moves a server's clock. Every rule reads the time in SQL, so this replaces now() and
 * clock_timestamp() in one database, and the server needs no hook for it:
 *
 *     struct server *server = server_start(.database = database_create_with_clock());
 *     clock_advance(server->database, 31 * DAY);
 *
 * The clock starts at the true time. It holds for any
 * server on that database, and for a backup that is restored into it. `current_date` does not
 * follow it.
 */
#ifndef SAVESLOT_TESTS_CLOCK_H
#define SAVESLOT_TESTS_CLOCK_H

#include <stdint.h>

#define HOUR INT64_C(3600)
#define DAY (24 * HOUR)

/* As database_create(). */
char *database_create_with_clock(void);

/* Moves it by this many seconds, which may be negative. */
void clock_advance(const char *database, int64_t seconds);
/* Sets it to a time such as "2027-03-01 12:00Z", from which it runs on. */
void clock_set(const char *database, const char *time);

#endif
