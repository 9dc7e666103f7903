#include "client-c/src/engine/store/salvage.h"

#include "client-c/src/engine/store/copies.h"
#include "client-c/src/engine/store/migrations.h"
#include "client-c/src/engine/store/progress_tables.h"

#include <sqlite3.h>

#define LAST_ROWID (INT64_C(1) << 53)

static const char repairs[] =
    "UPDATE copies SET parent = NULL WHERE parent NOT IN (SELECT id FROM copies);"
    "DELETE FROM changes WHERE copy NOT IN (SELECT id FROM copies);"
    "DELETE FROM settled WHERE side NOT IN (SELECT id FROM copies);"
    /* Of a slot that only the index remembered, the likeliest copy. */
    "UPDATE slots SET current = (SELECT id FROM copies WHERE slot = slots.id AND NOT side"
    "    AND (deleted OR manifest NOT NULL) ORDER BY id IN (SELECT copy FROM changes) DESC, id "
    "DESC)"
    "  WHERE current IS NULL;"
    "UPDATE slots SET current = previous, previous = NULL, recovery = 2 WHERE current"
    "  AND current NOT IN (SELECT id FROM copies) AND previous IN (SELECT id FROM copies);"
    /* A save that was waiting, or that a lost copy had superseded, is sent. */
    "INSERT OR IGNORE INTO changes (copy) SELECT id FROM copies WHERE rev IS NULL"
    "  AND manifest NOT NULL AND (side OR id IN (SELECT current FROM slots));"
    "UPDATE copies SET side = 0 WHERE id IN (SELECT current FROM slots);"
    "UPDATE slots SET news = 1;"
    "UPDATE accounts SET list_tag = NULL, progress_tag = NULL;"
    "DELETE FROM copies WHERE slot NOT IN (SELECT id FROM slots);"
    /* The game may hold a lost copy's id, which must never come to mean another. */
    "DELETE FROM sqlite_sequence;"
    "INSERT INTO sqlite_sequence SELECT 'copies', max(coalesce(max(id), 0), unixepoch() * 1000)"
    "  FROM copies;";

/*
 * Damage is expected of the old file. A fault that may pass must stop the salvage, not shorten it.
 */
static int from_old(struct task *task, int result)
{
    saveslot_task_found_memory(task, result != SQLITE_NOMEM);
    if (result == SQLITE_CANTOPEN || result == SQLITE_BUSY || result == SQLITE_FULL)
        saveslot_task_fail(task, SAVESLOT_FILE_ERROR,
                           "The damaged store in %s can't be read just now: %s.",
                           task->sync->options.folder, sqlite3_errstr(result));
    return result;
}

/* Each is NULL after a failure, which for the old file may be mere damage. */
static sqlite3_stmt *prepare_read(struct task *task, sqlite3 *old, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!failed(task))
        from_old(task, sqlite3_prepare_v2(old, sql, -1, &statement, NULL));
    return statement;
}

static sqlite3_stmt *prepare_write(struct task *task, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!failed(task))
        saveslot_db_check(task, sqlite3_prepare_v2(saveslot_db_connection(task->sync), sql, -1,
                                                   &statement, NULL));
    return statement;
}

static void copy_rows(struct task *task, sqlite3_stmt *read, sqlite3_stmt *write)
{
    while (read && !failed(task) && from_old(task, sqlite3_step(read)) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(read); i++)
            from_old(task, sqlite3_bind_value(write, i + 1, sqlite3_column_value(read, i)));
        saveslot_db_check(task, sqlite3_step(write));
        sqlite3_reset(write);
    }
    sqlite3_reset(read);
}

/* The rowids are listed apart from the rows, so that one broken row costs only itself. */
struct table {
    sqlite3_stmt *upwards, *downwards, *read, *write;
};

/* Copies rows from a rowid on, while they can be listed. Returns whether that was to the end. */
static bool copy_run(struct task *task, const struct table *table, sqlite3_stmt *list, int64_t from,
                     int64_t *highest)
{
    int result = SQLITE_DONE;
    sqlite3_bind_int64(list, 1, from);
    while (!failed(task) && (result = from_old(task, sqlite3_step(list))) == SQLITE_ROW) {
        int64_t rowid = sqlite3_column_int64(list, 0);
        *highest = rowid > *highest && rowid < LAST_ROWID ? rowid : *highest;
        sqlite3_bind_int64(table->read, 1, rowid);
        copy_rows(task, table->read, table->write);
    }
    sqlite3_reset(list);
    return result == SQLITE_DONE;
}

/*
 * A listing ends at a broken page, and the newest rows lie beyond it. So it is begun again further
 * and further on, and from where it succeeds, the rows that were stepped over are read backwards.
 */
static void copy_table(struct task *task, const struct table *table)
{
    int64_t reached = 0;
    for (int64_t from = 1; from < LAST_ROWID && !failed(task);) {
        int64_t highest = 0;
        bool has_ended = copy_run(task, table, table->upwards, from, &highest);
        if (has_ended || highest >= from) {
            copy_run(task, table, table->downwards, from, &highest);
            reached = from = highest > from ? highest : from;
        }
        from = has_ended ? LAST_ROWID : from + 1 + (from - reached) / 64;
    }
}

static bool can_read(struct task *task, sqlite3 *old, const char *column, const char *table)
{
    sqlite3_stmt *statement =
        prepare_read(task, old, saveslot_task_format(task, "SELECT %s FROM %s", column, table));
    sqlite3_finalize(statement);
    return statement != NULL;
}

/* What to select for each column of the new table. One that the old table lacks gets a default. */
static const char *list_columns(struct task *task, sqlite3 *old, const char *table)
{
    const char *list = "";
    const struct row *row =
        QUERY(task,
              "SELECT format('[%s]', name), coalesce(dflt_value, iif(\"notnull\", '0', 'NULL'))"
              "  FROM pragma_table_info(?) ORDER BY cid",
              SQL_TEXT(table));
    for (; row && list; row = row->next) {
        const char *column = row->at[0].text;
        list = saveslot_task_format(task, "%s%s%s", list, *list ? "," : "",
                                    can_read(task, old, column, table) ? column : row->at[1].text);
    }
    return list;
}

static void salvage_table(struct task *task, sqlite3 *old, const char *name)
{
    const char *columns = list_columns(task, old, name);
    const char *marks =
        QUERY_VALUE(task, "SELECT group_concat('?') FROM pragma_table_info(?)", SQL_TEXT(name))
            .text;
    const char *list = saveslot_task_format(task, "SELECT rowid FROM %s NOT INDEXED", name);
    struct table table = {
        prepare_read(task, old, saveslot_task_format(task, "%s WHERE rowid >= ?", list)),
        prepare_read(task, old,
                     saveslot_task_format(task, "%s WHERE rowid < ? ORDER BY rowid DESC", list)),
        prepare_read(
            task, old,
            saveslot_task_format(task, "SELECT %s FROM %s WHERE rowid = ?", columns, name)),
        prepare_write(
            task, saveslot_task_format(task, "INSERT OR IGNORE INTO %s VALUES (%s)", name, marks)),
    };
    if (table.upwards && table.downwards)
        copy_table(task, &table);
    sqlite3_finalize(table.upwards);
    sqlite3_finalize(table.downwards);
    sqlite3_finalize(table.read);
    sqlite3_finalize(table.write);
}

/* A copy is signed with its slot's name, so it is lost unless the table or its index has that. */
static void salvage_slot_names(struct task *task, sqlite3 *old)
{
    sqlite3_stmt *read = prepare_read(
        task, old, "SELECT id, account, name FROM slots INDEXED BY sqlite_autoindex_slots_1");
    sqlite3_stmt *write =
        prepare_write(task, "INSERT OR IGNORE INTO slots (id, account, name) VALUES (?, ?, ?)");
    copy_rows(task, read, write);
    sqlite3_finalize(read);
    sqlite3_finalize(write);
}

/* The rows go into tables of the old file's own version, and are then migrated like any others. */
static void salvage_tables(struct task *task, sqlite3 *old)
{
    int version = STORE_VERSION;
    while (version > 1 && !can_read(task, old, "1", saveslot_migration_table(version)))
        version--;
    saveslot_migrate(task, version);
    const struct row *table = QUERY(task, "SELECT name FROM sqlite_schema "
                                          "WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
    for (; table; table = table->next)
        salvage_table(task, old, table->at[0].text);
    salvage_slot_names(task, old);
}

void saveslot_salvage(struct task *task, const char *path)
{
    sqlite3 *old = NULL;
    if (!failed(task) &&
        from_old(task, sqlite3_open_v2(path, &old, SQLITE_OPEN_READWRITE, NULL)) == SQLITE_OK) {
        /* The second lets SQLite read a file that is shorter than its header says. */
        from_old(task,
                 sqlite3_exec(old, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA writable_schema = ON",
                              NULL, NULL, NULL));
        salvage_tables(task, old);
    }
    sqlite3_close(old);
    saveslot_migrate(task, STORE_VERSION);
    saveslot_db_script(task, repairs);
    saveslot_progress_repair(task);
    saveslot_copies_recount(task);
}
