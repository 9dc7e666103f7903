/* The tables of the store. Included by store.c alone. */
#ifndef SAVESLOT_ENGINE_STORE_SCHEMA_H
#define SAVESLOT_ENGINE_STORE_SCHEMA_H

enum {
    SCHEMA_VERSION = 1
};

static const char schema[] =
    "PRAGMA user_version = 1;"

    /* One row. `seal` tells the right key from a wrong one. */
    "CREATE TABLE store (id INTEGER PRIMARY KEY CHECK (id = 1), game TEXT NOT NULL,"
    "  seal TEXT NOT NULL, account INTEGER NOT NULL, upload_bookmark TEXT);"

    /*
     * `progress` is what the server last said, in the form of view.h. It is `lost` once the server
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

    /* See struct copy. */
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

    /* See updates.h. `taken` of a row's `times` are in its `batch`. */
    "CREATE TABLE updates (id INTEGER PRIMARY KEY, account INTEGER NOT NULL, run INTEGER NOT NULL,"
    "  kind INTEGER NOT NULL, name TEXT NOT NULL, part TEXT NOT NULL, value REAL NOT NULL,"
    "  times INTEGER NOT NULL, batch INTEGER, taken INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX updates_by_name ON updates (account, name, part);"
    "CREATE INDEX updates_by_run ON updates (run, value);"
    "CREATE INDEX updates_taken ON updates (batch) WHERE batch NOT NULL;"
    "CREATE TABLE batches (id INTEGER PRIMARY KEY, account INTEGER NOT NULL, key TEXT NOT NULL,"
    "  is_setting INTEGER NOT NULL, body TEXT NOT NULL);"

    "CREATE TABLE device_settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);";

/* What lasts only until the store is closed. */
static const char session_schema[] =
    /*
     * The copy that the game last loaded or saved (0 if it found none, -1 if it hasn't), the last
     * that it saw, and the rev of a save that it was told of before that was downloaded.
     */
    "CREATE TEMP TABLE played (slot TEXT PRIMARY KEY, copy, seen, awaited);"
    "CREATE TEMP TABLE seen_sides (copy INTEGER PRIMARY KEY);"
    /* How many sides of a slot's conflict the game has been told of. */
    "CREATE TEMP TABLE announced (slot INTEGER PRIMARY KEY, sides);"
    /* The latest copy that was moved out of a slot that could not take it. */
    "CREATE TEMP TABLE rescued (slot INTEGER PRIMARY KEY, copy);"
    /* The sides that the game was last shown. */
    "CREATE TEMP TABLE shown (slot INTEGER PRIMARY KEY, mine, others);"
    /* The keys of the batches that were frozen when it was opened. */
    "CREATE TEMP TABLE inherited AS SELECT key FROM batches;"
    /* The slots in the list that is being read, and those whose downloads have broken off. */
    "CREATE TEMP TABLE listed (name TEXT UNIQUE ON CONFLICT IGNORE);"
    "CREATE TEMP TABLE troubled (name TEXT UNIQUE);"
    /* How many updates of a stat may travel as one, since the server refused more. */
    "CREATE TEMP TABLE strides (name TEXT PRIMARY KEY, stride);";

#endif
