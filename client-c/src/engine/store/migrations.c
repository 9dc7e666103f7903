#include "client-c/src/engine/store/migrations.h"

#include "client-c/src/engine/base/handle.h"

/* Released, so it must never change. */
static const char first_schema[] =
    /* One row. `seal` tells the right key from a wrong one. */
    "CREATE TABLE store (id INTEGER PRIMARY KEY CHECK (id = 1), game TEXT NOT NULL,"
    "  seal TEXT NOT NULL, account INTEGER NOT NULL, upload_bookmark TEXT);"

    /*
     * `progress` is what the server last said. It is `lost` once the server
     * has said that it does not know the device.
     */
    "CREATE TABLE accounts (id INTEGER PRIMARY KEY, player_id TEXT, username TEXT,"
    "  device_key TEXT, token TEXT, list_tag TEXT, progress_tag TEXT, progress TEXT,"
    "  lost INTEGER NOT NULL DEFAULT 0);"

    /* The latest idempotency key of each series. */
    "CREATE TABLE streams (account INTEGER NOT NULL, purpose TEXT NOT NULL, name TEXT NOT NULL,"
    "  serial INTEGER NOT NULL, PRIMARY KEY (account, purpose));"

    /* `remote` is the slot's row in the server's list; `examined` is unset when either changes. */
    "CREATE TABLE slots (id INTEGER PRIMARY KEY, account INTEGER NOT NULL, name TEXT NOT NULL,"
    "  current INTEGER, previous INTEGER, recovery INTEGER NOT NULL DEFAULT 0, remote TEXT,"
    "  examined INTEGER NOT NULL DEFAULT 0, UNIQUE (account, name));"
    "CREATE INDEX slots_to_examine ON slots (account) WHERE NOT examined;"

    "CREATE TABLE copies (id INTEGER PRIMARY KEY AUTOINCREMENT, slot INTEGER NOT NULL,"
    "  unsent INTEGER NOT NULL, parent INTEGER, base TEXT, onto TEXT, resolves TEXT, key TEXT,"
    "  caution INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0, refusal TEXT,"
    "  rev TEXT, was_head INTEGER NOT NULL, side INTEGER NOT NULL DEFAULT 0,"
    "  made_at INTEGER NOT NULL, saved_at TEXT, template_rev TEXT, deleted INTEGER NOT NULL,"
    "  permadeath INTEGER NOT NULL, device TEXT, build TEXT, label TEXT, meta TEXT,"
    "  format INTEGER NOT NULL, playtime TEXT, progress TEXT, size INTEGER NOT NULL,"
    "  signature TEXT, manifest TEXT);"
    "CREATE INDEX copies_by_slot ON copies (slot);"
    "CREATE INDEX copies_unsent ON copies (slot) WHERE unsent;"

    "CREATE TABLE contents (sha256 TEXT NOT NULL UNIQUE, tag BLOB NOT NULL, bytes BLOB NOT NULL);"
    "CREATE TABLE uses (copy INTEGER NOT NULL, sha256 TEXT NOT NULL, PRIMARY KEY (copy, sha256));"
    "CREATE INDEX uses_by_content ON uses (sha256);"

    /* `taken` of a row's `times` are in its `batch`. */
    "CREATE TABLE updates (id INTEGER PRIMARY KEY, account INTEGER NOT NULL, run INTEGER NOT NULL,"
    "  kind INTEGER NOT NULL, name TEXT NOT NULL, part TEXT NOT NULL, value REAL NOT NULL,"
    "  times INTEGER NOT NULL, batch INTEGER, taken INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX updates_by_name ON updates (account, name, part);"
    "CREATE INDEX updates_by_run ON updates (run, value);"
    "CREATE INDEX updates_taken ON updates (batch) WHERE batch NOT NULL;"
    "CREATE TABLE batches (id INTEGER PRIMARY KEY, account INTEGER NOT NULL, key TEXT NOT NULL,"
    "  is_setting INTEGER NOT NULL, body TEXT NOT NULL);"

    "CREATE TABLE device_settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);";

static void create_first_schema(struct task *task)
{
    saveslot_db_script(task, first_schema);
}

static void migrate_to_second(struct task *task)
{
    /* The server has said that the player is no guest, though they may have no username. */
    saveslot_db_script(task, "ALTER TABLE accounts ADD registered INTEGER NOT NULL DEFAULT 0");
    /* The key may have led to another player than the program takes this one for. */
    saveslot_db_script(task, "ALTER TABLE accounts ADD unexpected INTEGER NOT NULL DEFAULT 0");
    saveslot_migrate_saves(task);
    saveslot_migrate_progress(task);
}

static const struct {
    void (*apply)(struct task *task);
    const char *new_table;
} migrations[STORE_VERSION] = {
    {create_first_schema, "store"},
    {migrate_to_second, "changes"},
};

void saveslot_migrate(struct task *task, int version)
{
    int64_t found = QUERY_VALUE(task, "PRAGMA user_version").integer;
    if (found > STORE_VERSION) {
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE,
                           "The store in %s was made by a newer build. Update the game.",
                           task->sync->options.folder);
    }
    for (int done = found > 0 ? (int)found : 0; done < version && !failed(task); done++) {
        migrations[done].apply(task);
        saveslot_db_script(task, saveslot_task_format(task, "PRAGMA user_version = %d", done + 1));
    }
}

const char *saveslot_migration_table(int version)
{
    return migrations[version - 1].new_table;
}
