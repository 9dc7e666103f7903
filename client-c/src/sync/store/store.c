#include "client-c/src/sync/store/store.h"

#include "client-c/src/base/paths.h"
#include "client-c/src/sync/base/events.h"
#include "client-c/src/sync/store/copies.h"
#include "client-c/src/sync/store/schema.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_BACKUP_BYTES = 1 << 20
};

static const char *in_folder(struct task *task, const char *name)
{
    return saveslot_task_format(task, "%s/%s", task->sync->options.folder, name);
}

static void check_file(struct task *task, bool succeeded, const char *path)
{
    if (!succeeded && saveslot_task_found_memory(task, errno != ENOMEM))
        saveslot_task_fail(task, SAVESLOT_FILE_ERROR, "%s: %s.", path, strerror(errno));
}

/* NULL if there is none. One that is there but won't open must not pass for absent. */
static FILE *open_in_folder(struct task *task, const char *name)
{
    const char *path = in_folder(task, name);
    FILE *file = path ? saveslot_file_open(path, "rb") : NULL;
    check_file(task, !path || file || errno == ENOENT, path);
    return file;
}

static bool exists(struct task *task, const char *name)
{
    FILE *file = open_in_folder(task, name);
    return file && fclose(file) == 0;
}

static void rename_if_there(struct task *task, const char *from, const char *to)
{
    const char *from_path = in_folder(task, from), *to_path = in_folder(task, to);
    if (exists(task, from))
        check_file(task, saveslot_file_replace(from_path, to_path), from_path);
}

void saveslot_store_back_up_accounts(struct task *task)
{
    struct value json = QUERY_VALUE(
        task, "SELECT json_object('game', game, 'seal', seal, 'account', account, 'accounts',"
              "  (SELECT json_group_array(json_array(id, player_id, username, device_key))"
              "   FROM accounts)) FROM store");
    const char *path = in_folder(task, "accounts.new");
    if (!json.text || !path)
        return;
    FILE *file = saveslot_file_open(path, "wb");
    check_file(task, file && fputs(json.text, file) >= 0 && saveslot_file_flush(file), path);
    if (file)
        fclose(file);
    rename_if_there(task, "accounts.new", "accounts.json");
}

static void restore_accounts(struct task *task)
{
    FILE *file = open_in_folder(task, "accounts.json");
    if (!file)
        return;
    char *json = saveslot_task_allocate(task, MAX_BACKUP_BYTES + 1, 1);
    bool has_text = json && fread(json, 1, MAX_BACKUP_BYTES, file) > 0;
    fclose(file);
    if (!has_text || !QUERY_VALUE(task, "SELECT json_valid(?)", SQL_TEXT(json)).integer)
        return;
    QUERY(
        task,
        "INSERT OR IGNORE INTO store (id, game, seal, account) VALUES (1,"
        "  json_extract(?1, '$.game'), json_extract(?1, '$.seal'), json_extract(?1, '$.account'))",
        SQL_TEXT(json));
    QUERY(task,
          "INSERT OR IGNORE INTO accounts (id, player_id, username, device_key)"
          "  SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
          "    json_extract(value, '$[2]'), json_extract(value, '$[3]')"
          "  FROM json_each(?, '$.accounts')",
          SQL_TEXT(json));
}

int64_t saveslot_store_add_account(struct task *task)
{
    char key[SAVESLOT_KEY_BYTES];
    saveslot_task_found_memory(task, saveslot_new_key(key) == SAVESLOT_OK);
    return QUERY_VALUE(task, "INSERT INTO accounts (device_key) VALUES (?) RETURNING id",
                       SQL_TEXT(key))
        .integer;
}

static const char *seal_check(struct task *task, const struct seal *seal)
{
    char signature[SAVESLOT_HASH_BYTES];
    saveslot_seal_sign(seal, NULL, 0, signature);
    return saveslot_task_text(task, signature);
}

/* Refuses the store of another game or key, and seals one that the game asks to have sealed. */
static void check_owner(struct task *task, const char *game, const char *check)
{
    const saveslot_sync_options *options = &task->sync->options;
    struct seal unkeyed = saveslot_seal_derive(NULL, 0);
    const char *our_check = seal_check(task, &task->sync->seal);
    bool is_unsealed = saveslot_same_text(check, seal_check(task, &unkeyed));

    if (!QUERY_VALUE(task, "SELECT ? = ? COLLATE NOCASE", SQL_TEXT(game), SQL_TEXT(options->game))
             .integer) {
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE,
                           "The store in %s belongs to the game \"%s\", not \"%s\". Give each game "
                           "a folder of its own.",
                           options->folder, game, options->game);
    } else if (saveslot_same_text(check, our_check)) {
        return;
    } else if (is_unsealed && options->seal_existing) {
        saveslot_copies_reseal(task, &unkeyed);
        QUERY(task, "UPDATE store SET seal = ?", SQL_TEXT(our_check));
        saveslot_store_back_up_accounts(task);
    } else {
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE, "The store in %s %s.", options->folder,
                           is_unsealed ? "is not sealed. Set seal_existing to accept it"
                           : task->sync->seal.keyed ? "is sealed with another key"
                                                    : "is sealed, and no seal_key was given");
    }
}

/* Everything in one transaction, so that a power cut leaves the same work for the next start. */
static void open_database(struct task *task)
{
    saveslot_sync *sync = task->sync;
    saveslot_db_open(task, in_folder(task, "saves.db"));
    saveslot_db_begin(task);
    int64_t version = QUERY_VALUE(task, "PRAGMA user_version").integer;
    if (version > SCHEMA_VERSION) {
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE,
                           "The store in %s was made by a newer build. Update the game.",
                           sync->options.folder);
    }
    saveslot_db_script(task, version == 0 ? schema : "");
    saveslot_db_script(task, session_schema);

    bool is_salvage = exists(task, "salvage.db");
    if (is_salvage) {
        saveslot_db_salvage(task, in_folder(task, "salvage.db"));
        saveslot_db_script(task, after_salvage);
        saveslot_events_stage(task, SAVESLOT_EVENT_DAMAGED, NULL, NULL);
    }
    if (version == 0)
        restore_accounts(task);
    if (!QUERY(task, "SELECT 1 FROM store JOIN accounts ON accounts.id = account")) {
        QUERY(task,
              "INSERT INTO store (id, game, seal, account) VALUES (1, ?1, ?2, ?3)"
              "  ON CONFLICT (id) DO UPDATE SET account = ?3",
              SQL_TEXT(sync->options.game), SQL_TEXT(seal_check(task, &sync->seal)),
              SQL_INT(saveslot_store_add_account(task)));
        saveslot_store_back_up_accounts(task);
    }
    const struct row *owner = QUERY(task, "SELECT game, seal, account FROM store");
    if (owner) {
        sync->account = owner->at[2].integer;
        check_owner(task, owner->at[0].text, owner->at[1].text);
    }
    saveslot_db_commit(task);
    if (is_salvage) {
        rename_if_there(task, "salvage.db", "damaged.db");
        rename_if_there(task, "salvage.db-wal", "damaged.db-wal");
    }
}

/* Sets a corrupt database aside, and starts a new one with all that can be read from it. */
static void repair(struct task *task)
{
    struct task reading = {.sync = task->sync};
    const struct row *played = QUERY(&reading, "SELECT slot, copy, seen FROM played");
    saveslot_db_close(task->sync);
    rename_if_there(task, "saves.db-wal", "salvage.db-wal");
    rename_if_there(task, "saves.db", "salvage.db");
    open_database(task);
    for (; played; played = played->next) {
        QUERY(task, "INSERT INTO played VALUES (?, ?, ?, NULL)", SQL_TEXT(played->at[0].text),
              SQL_INT(played->at[1].integer), SQL_INT(played->at[2].integer));
    }
    saveslot_task_end(&reading);
}

void saveslot_store_begin(struct task *task)
{
    saveslot_sync *sync = task->sync;
    saveslot_monitor_enter(sync->store);
    if (failed(task))
        return;
    if (!sync->database) {
        open_database(task);
        if (saveslot_db_is_corrupt(sync))
            saveslot_task_recover(task);
    }
    if (saveslot_db_is_corrupt(sync))
        repair(task);
    if (failed(task))
        saveslot_db_close(sync);
    saveslot_events_release(sync, !failed(task));
    saveslot_db_begin(task);
}

void saveslot_store_commit(struct task *task)
{
    saveslot_sync *sync = task->sync;
    const struct row *state =
        QUERY(task, "SELECT player_id, username,"
                    "  (SELECT count(*) FROM copies c CROSS JOIN slots s ON s.id = c.slot"
                    "   WHERE c.unsent AND s.account = a.id),"
                    "  (SELECT sum(times) FROM updates WHERE account = a.id)"
                    "FROM accounts a WHERE id = account()");
    saveslot_db_commit(task);
    if (state && !failed(task)) {
        saveslot_monitor_enter(sync->shared);
        PUT_TEXT(sync->state.player_id, state->at[0].text);
        PUT_TEXT(sync->state.username, state->at[1].text);
        sync->state.pending_saves = state->at[2].integer;
        sync->state.pending_updates = state->at[3].integer;
        sync->queue.save_count -= sync->saves_leaving_queue;
        sync->queue.update_count -= sync->updates_leaving_queue;
        saveslot_monitor_leave(sync->shared);
    }
    sync->saves_leaving_queue = sync->updates_leaving_queue = 0;
    saveslot_events_release(sync, !failed(task));
}

void saveslot_store_leave(struct task *task)
{
    saveslot_monitor_leave(task->sync->store);
}

void saveslot_store_end(struct task *task)
{
    saveslot_store_commit(task);
    saveslot_store_leave(task);
}

bool saveslot_store_may_retry(struct task *task)
{
    return task->sync->folder_lock && saveslot_task_forgive(task, "corrupt_store");
}

void saveslot_store_open(struct task *task)
{
    saveslot_sync *sync = task->sync;
    const char *lock_path = in_folder(task, "lock");
    if (!lock_path)
        return;
    check_file(task, saveslot_make_folders(sync->options.folder), sync->options.folder);
    sync->folder_lock = failed(task) ? NULL : saveslot_file_lock(lock_path);
    if (!sync->folder_lock && errno == EBUSY) {
        saveslot_task_fail(task, SAVESLOT_IN_USE,
                           "Another copy of the game is using the store in %s. Close it first.",
                           sync->options.folder);
    }
    check_file(task, sync->folder_lock != NULL, lock_path);
}

void saveslot_store_close(saveslot_sync *sync)
{
    saveslot_db_close(sync);
    saveslot_file_unlock(sync->folder_lock);
    sync->folder_lock = NULL;
}
