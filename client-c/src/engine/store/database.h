/*
 * SQLite's statements, their rows, and transactions. Any thread that holds the store's lock. In
 * SQL, account() is the id of the account in use.
 */
#ifndef SAVESLOT_ENGINE_STORE_DATABASE_H
#define SAVESLOT_ENGINE_STORE_DATABASE_H

#include "client-c/src/engine/base/task.h"

/* A parameter or a column. SQL's NULL is a NULL `text`, and zero in the other forms. */
struct value {
    enum {
        VALUE_NULL,
        VALUE_INTEGER,
        VALUE_REAL,
        VALUE_TEXT,
        VALUE_BLOB
    } type;
    int64_t integer;
    double real;
    const char *text;
    size_t size;
};

#define SQL_NULL ((struct value){.type = VALUE_NULL})
#define SQL_INT(number) ((struct value){.type = VALUE_INTEGER, .integer = (number)})
#define SQL_REAL(number) ((struct value){.type = VALUE_REAL, .real = (number)})
#define SQL_TEXT(string) ((struct value){.type = VALUE_TEXT, .text = (string)})
#define SQL_BLOB(data, bytes) \
    ((struct value){.type = VALUE_BLOB, .text = (const char *)(data), .size = (bytes)})

struct row {
    const struct row *next;
    struct value at[];
};

/*
 * Runs one statement, which must be a string literal, and returns its rows in the task's memory:
 * QUERY(task, "SELECT a, b FROM t WHERE id = ?", SQL_INT(id)).
 */
#define QUERY(task, ...) QUERY_PADDED(task, __VA_ARGS__, SQL_NULL)
#define QUERY_PADDED(task, sql, ...) \
    saveslot_db_query(task, "" sql, (const struct value[]){__VA_ARGS__})
/* The first column of the first row; NULL if there is none. */
#define QUERY_VALUE(task, ...) saveslot_db_first(QUERY(task, __VA_ARGS__))

const struct row *saveslot_db_query(struct task *task, const char *sql, const struct value *values);
struct value saveslot_db_first(const struct row *row);
size_t saveslot_db_count(const struct row *rows);
/* Runs several statements that take no parameters. */
void saveslot_db_script(struct task *task, const char *sql);

/* A file that SQLite finds corrupt fails a task with the code "corrupt_store". */
void saveslot_db_open(struct task *task, const char *path);
void saveslot_db_close(saveslot_sync *sync);
/* Whether that has happened since it was opened. */
bool saveslot_db_is_corrupt(const saveslot_sync *sync);

/* For the salvage, which moves rows from one connection to another. A failure fails the task. */
struct sqlite3 *saveslot_db_connection(const saveslot_sync *sync);
bool saveslot_db_check(struct task *task, int result);

void saveslot_db_begin(struct task *task);
/* Commits durably, or rolls back if the task has failed. */
void saveslot_db_commit(struct task *task);

#endif
