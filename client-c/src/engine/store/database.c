#include "client-c/src/engine/store/database.h"

#include "client-c/src/engine/base/handle.h"

#include <assert.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_SQLITE = 3038000,
    CACHED_STATEMENTS = 256
};

struct database {
    sqlite3 *connection;
    bool corrupt;
    size_t cached;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } cache[CACHED_STATEMENTS];
};

bool saveslot_db_check(struct task *task, int result)
{
    struct database *database = task->sync->database;
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    /* Our statements suit our schema, so a file that they don't fit has been damaged too. */
    bool corrupt = result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR ||
                   result == SQLITE_CONSTRAINT || result == SQLITE_MISMATCH;
    database->corrupt |= corrupt;
    saveslot_status status = corrupt ? SAVESLOT_DAMAGED : SAVESLOT_FILE_ERROR;
    saveslot_task_fail(task, result == SQLITE_NOMEM ? SAVESLOT_NO_MEMORY : status,
                       "The store in %s can't be used: %s.", task->sync->options.folder,
                       sqlite3_errmsg(database->connection));
    if (corrupt && task->fault.status == SAVESLOT_DAMAGED)
        PUT_TEXT(task->fault.code, "corrupt_store");
    return false;
}

/* The address of a literal identifies it, and the program has fewer than the cache holds. */
static sqlite3_stmt *prepare(struct task *task, const char *sql)
{
    struct database *database = task->sync->database;
    for (size_t i = 0; i < database->cached; i++) {
        if (database->cache[i].sql == sql)
            return database->cache[i].statement;
    }
    sqlite3_stmt *statement = NULL;
    if (!saveslot_task_found_memory(task, database->cached < CACHED_STATEMENTS) ||
        !saveslot_db_check(task,
                           sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
        return NULL;
    database->cache[database->cached].sql = sql;
    database->cache[database->cached++].statement = statement;
    return statement;
}

static int bind_value(sqlite3_stmt *statement, int index, struct value value)
{
    switch (value.type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, index, value.integer);
    case VALUE_REAL:
        return sqlite3_bind_double(statement, index, value.real);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_STATIC);
    case VALUE_BLOB:
        return sqlite3_bind_blob64(statement, index, value.text, value.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

static struct value read_value(struct task *task, sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return SQL_NULL;
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        return (struct value){.type = VALUE_REAL,
                              .integer = sqlite3_column_int64(statement, column),
                              .real = sqlite3_column_double(statement, column),
                              .text = ""};
    }
    const void *data = sqlite3_column_blob(statement, column);
    size_t size = (size_t)sqlite3_column_bytes(statement, column);
    saveslot_task_found_memory(task, data || size == 0);
    return SQL_BLOB(saveslot_task_copy(task, data ? data : "", size), size);
}

const struct row *saveslot_db_query(struct task *task, const char *sql, const struct value *values)
{
    sqlite3_stmt *statement = failed(task) ? NULL : prepare(task, sql);
    if (!statement)
        return NULL;
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
        saveslot_db_check(task, bind_value(statement, i + 1, values[i]));

    const struct row *first = NULL, **end = &first;
    int columns = sqlite3_column_count(statement);
    int result;
    while (!failed(task) && saveslot_db_check(task, result = sqlite3_step(statement)) &&
           result == SQLITE_ROW) {
        struct row *row =
            saveslot_task_allocate(task, 1, sizeof *row + (size_t)columns * sizeof *row->at);
        if (!row)
            break;
        for (int i = 0; i < columns; i++)
            row->at[i] = read_value(task, statement, i);
        *end = row;
        end = &row->next;
    }
    sqlite3_reset(statement);
    return failed(task) ? NULL : first;
}

struct value saveslot_db_first(const struct row *row)
{
    return row ? row->at[0] : SQL_NULL;
}

size_t saveslot_db_count(const struct row *rows)
{
    size_t count = 0;
    for (; rows; rows = rows->next)
        count++;
    return count;
}

void saveslot_db_script(struct task *task, const char *sql)
{
    if (!failed(task))
        saveslot_db_check(task,
                          sqlite3_exec(task->sync->database->connection, sql, NULL, NULL, NULL));
}

static void account_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    const saveslot_sync *sync = sqlite3_user_data(context);
    sqlite3_result_int64(context, sync->account);
}

/* These stand in for SQLite's own functions, so that they too follow the handle's host. */

static void random_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    int64_t number;
    saveslot_host_random(sqlite3_user_data(context), &number, sizeof number);
    sqlite3_result_int64(context, number);
}

static void randomblob_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    unsigned char bytes[64];
    size_t size = (size_t)sqlite3_value_int(arguments[0]);
    assert(size <= sizeof bytes);
    saveslot_host_random(sqlite3_user_data(context), bytes, size);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's constant */
    sqlite3_result_blob(context, bytes, (int)size, SQLITE_TRANSIENT);
}

static void unixepoch_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int64(context, saveslot_host_wall_ms(sqlite3_user_data(context)) / 1000);
}

static void add_host_function(struct task *task, const char *name, int argument_count,
                              void (*function)(sqlite3_context *, int, sqlite3_value **))
{
    saveslot_sync *sync = task->sync;
    saveslot_db_check(task, sqlite3_create_function(sync->database->connection, name,
                                                    argument_count, SQLITE_UTF8,
                                                    &sync->options.host, function, NULL, NULL));
}

/*
 * A file can shrink only if it was made to, which those of store 1 were not. One that is largely
 * empty is written anew, if the disk has room for that.
 */
static void allow_shrinking(struct task *task)
{
    const struct row *file =
        QUERY(task, "SELECT page_count, freelist_count > max(1024, page_count / 4)"
                    "  FROM pragma_auto_vacuum, pragma_page_count, pragma_freelist_count"
                    "  WHERE NOT auto_vacuum");
    if (file && (file->at[0].integer == 0 || file->at[1].integer))
        saveslot_db_script(task, "PRAGMA auto_vacuum = INCREMENTAL");
    if (file && file->at[1].integer)
        sqlite3_exec(task->sync->database->connection,
                     "PRAGMA synchronous = FULL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)", NULL,
                     NULL, NULL);
}

void saveslot_db_open(struct task *task, const char *path)
{
    saveslot_sync *sync = task->sync;
    if (sqlite3_libversion_number() < OLDEST_SQLITE)
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE, "The store needs SQLite 3.38 or later.");
    sync->database = failed(task) ? NULL : calloc(1, sizeof *sync->database);
    saveslot_task_found_memory(task, sync->database != NULL);
    if (!sync->database)
        return;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (!saveslot_db_check(task, sqlite3_open_v2(path, &sync->database->connection, flags, NULL)))
        return;
    /* It is constant during any one statement, which is all that an index needs. */
    saveslot_db_check(task, sqlite3_create_function(sync->database->connection, "account", 0,
                                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, sync,
                                                    account_function, NULL, NULL));
    add_host_function(task, "random", 0, random_function);
    add_host_function(task, "randomblob", 1, randomblob_function);
    add_host_function(task, "unixepoch", 0, unixepoch_function);
    /* An exclusive log needs no shared memory, which network drives and consoles lack. */
    saveslot_db_script(task, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA page_size = 8192;");
    allow_shrinking(task);
    saveslot_db_script(task, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216;"
                             "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
                             "PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY;"
                             "PRAGMA cell_size_check = ON;");
}

void saveslot_db_close(saveslot_sync *sync)
{
    struct database *database = sync->database;
    if (!database)
        return;
    for (size_t i = 0; i < database->cached; i++)
        sqlite3_finalize(database->cache[i].statement);
    sqlite3_close(database->connection);
    free(database);
    sync->database = NULL;
}

bool saveslot_db_is_corrupt(const saveslot_sync *sync)
{
    return sync->database && sync->database->corrupt;
}

sqlite3 *saveslot_db_connection(const saveslot_sync *sync)
{
    return sync->database->connection;
}

void saveslot_db_begin(struct task *task)
{
    /* Even rolling back takes memory, so the last transaction may still be open. */
    if (!failed(task) && !sqlite3_get_autocommit(task->sync->database->connection))
        QUERY(task, "ROLLBACK");
    QUERY(task, "BEGIN");
}

void saveslot_db_commit(struct task *task)
{
    struct database *database = task->sync->database;
    if (!database || !database->connection || sqlite3_get_autocommit(database->connection))
        return;
    QUERY(task, "COMMIT");
    if (failed(task))
        sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
}
