/*
 * One connection to PostgreSQL, for one thread. It calls the functions in sql/functions, each call
 * a transaction that has committed when it returns. It connects, and reconnects, as needed.
 */
#ifndef SERVER_DB_DB_H
#define SERVER_DB_DB_H

#include "server/db/value.h"

struct db;

enum db_status {
    DB_OK,
    DB_UNAVAILABLE, /* passing; a write may or may not have committed */
    DB_TIMED_OUT,   /* see db_limit_time(); the call was undone */
    DB_FULL,        /* out of disk */
    DB_DAMAGED,     /* a page that the call needs has gone bad on disk */
    DB_BAD_VALUE,   /* PostgreSQL can't represent an input, which db_error() describes */
    DB_BUG,
};

/* Borrows the URL. Returns NULL if memory runs out. */
struct db *db_create(const char *url);
void db_free(struct db *db);
/*
 * Before the first call: limits each call's time, which counts waits for locks but not the commit.
 * SQL sees `is_quick` as the setting saveslot.is_quick.
 */
void db_limit_time(struct db *db, unsigned limit_ms, bool is_quick);
/* How many calls have ended in DB_TIMED_OUT. */
uint64_t db_timeouts(const struct db *db);

/*
 * Calls a function with a DB_ROW of arguments. `function` must be a string literal. Failures are
 * logged. The accessors then read the first row, until the next call or db_forget().
 */
enum db_status db_call(struct db *db, const char *function, struct db_value arguments)
    __attribute__((warn_unused_result));

/* The same for many rows, holding only one at a time. `on_row` reads it, and makes no call. */
enum db_status db_each(struct db *db, const char *function, struct db_value arguments,
                       void (*on_row)(struct db *db, void *context), void *context)
    __attribute__((warn_unused_result));

/* Frees the last result. */
void db_forget(struct db *db);
const char *db_error(const struct db *db);

/* A scalar function's column has the function's name. Null, or no row, reads as NULL or 0. */
const char *db_get_text(const struct db *db, const char *column);
const void *db_get_bytes(const struct db *db, const char *column, size_t *size);
/* For any integer type, and for booleans. */
int64_t db_get_number(const struct db *db, const char *column);
/* Copies a column of exactly `size` bytes, such as a UUID or a hash. False if it is null. */
bool db_copy(const struct db *db, const char *column, void *bytes, size_t size);

#endif
