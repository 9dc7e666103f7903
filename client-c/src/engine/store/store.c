#include "client-c/src/engine/store/store.h"

#include "client-c/src/engine/base/events.h"
#include "client-c/src/engine/store/backup.h"
#include "client-c/src/engine/store/copies.h"
#include "client-c/src/engine/store/folder.h"
#include "client-c/src/engine/store/migrations.h"
#include "client-c/src/engine/store/progress_tables.h"
#include "client-c/src/engine/store/salvage.h"

enum {
    SPARE_BYTES = 8 << 20
};

/* What lasts only until the store is closed. See seen.h and fetches.h. */
static const char session_schema[] =
    "CREATE TEMP TABLE seen (slot TEXT PRIMARY KEY, played DEFAULT -1, latest DEFAULT -1,"
    "  known_sides, shown_sides, own_side, announced DEFAULT 0);"
    "CREATE TEMP TABLE fetch_order (slot TEXT PRIMARY KEY, is_asked, failures);";

int64_t saveslot_store_add_account(struct task *task)
{
    char key[SAVESLOT_KEY_BYTES];
    saveslot_host_new_key(&task->sync->options.host, key);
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
        saveslot_backup_accounts(task);
    } else {
        saveslot_task_fail(task, SAVESLOT_INCOMPATIBLE, "The store in %s %s.", options->folder,
                           is_unsealed ? "is not sealed. Set seal_existing to accept it"
                           : task->sync->seal.keyed ? "is sealed with another key"
                                                    : "is sealed, and no seal_key was given");
    }
}

/* The table `seen` goes with its connection, and a repair may take several tries. */
static void keep_seen(saveslot_sync *sync)
{
    if (sync->seen_rows)
        return;
    saveslot_task_end(&sync->seen_memory);
    sync->seen_memory = (struct task){.sync = sync};
    sync->seen_rows = QUERY(&sync->seen_memory, "SELECT slot, played, latest FROM seen");
    sync->expects_empty_slots |= sync->seen_memory.fault.status == SAVESLOT_NO_MEMORY;
}

static void restore_seen(struct task *task)
{
    for (const struct row *row = task->sync->seen_rows; row; row = row->next) {
        QUERY(task, "INSERT INTO seen (slot, played, latest) VALUES (?, ?, ?)",
              SQL_TEXT(row->at[0].text), SQL_INT(row->at[1].integer), SQL_INT(row->at[2].integer));
    }
    if (!failed(task))
        task->sync->seen_rows = NULL;
}

/* Everything in one transaction, so that a power cut leaves the same work for the next start. */
static void open_database(struct task *task)
{
    saveslot_sync *sync = task->sync;
    bool is_salvage = saveslot_folder_has(task, "salvage.db");
    /*
     * The log of a database that was just set aside, which may hold its latest saves, follows it.
     */
    if (is_salvage && !saveslot_folder_has(task, "saves.db"))
        saveslot_folder_rename(task, "saves.db-wal", "salvage.db-wal");
    saveslot_db_open(task, saveslot_folder_path(task, "saves.db"));
    saveslot_db_begin(task);
    bool is_new = QUERY_VALUE(task, "PRAGMA user_version").integer == 0;
    if (is_salvage && is_new)
        saveslot_salvage(task, saveslot_folder_path(task, "salvage.db"));
    if (is_salvage)
        saveslot_events_stage(task, SAVESLOT_EVENT_DAMAGED, NULL, NULL);
    saveslot_migrate(task, STORE_VERSION);
    saveslot_db_script(task, session_schema);
    saveslot_progress_open(task);
    if (is_new)
        saveslot_backup_restore(task);
    if (!QUERY(task, "SELECT 1 FROM store JOIN accounts ON accounts.id = account")) {
        /* If only the note of which account is in use was lost, its saves must not seem gone. */
        int64_t account = QUERY_VALUE(task, "SELECT max(id) FROM accounts WHERE device_key NOT NULL"
                                            "  AND NOT EXISTS (SELECT 1 FROM store)")
                              .integer;
        QUERY(task,
              "INSERT INTO store (id, game, seal, account) VALUES (1, ?1, ?2, ?3)"
              "  ON CONFLICT (id) DO UPDATE SET account = ?3",
              SQL_TEXT(sync->options.game), SQL_TEXT(seal_check(task, &sync->seal)),
              SQL_INT(account ? account : saveslot_store_add_account(task)));
        saveslot_backup_accounts(task);
    }
    const struct row *owner = QUERY(task, "SELECT game, seal, account FROM store");
    if (owner) {
        sync->account = owner->at[2].integer;
        check_owner(task, owner->at[0].text, owner->at[1].text);
    }
    saveslot_db_commit(task);
    if (is_salvage) {
        saveslot_folder_rename(task, "salvage.db-wal", "damaged.db-wal");
        saveslot_folder_rename(task, "salvage.db", "damaged.db");
    }
    restore_seen(task);
}

/* Sets a corrupt database aside, and starts a new one with all that can be read from it. */
static void repair(struct task *task)
{
    keep_seen(task->sync);
    saveslot_db_close(task->sync);
    /* While a salvage is unfinished, the new database holds nothing of its own. */
    bool is_spare = saveslot_folder_has(task, "salvage.db");
    if (is_spare)
        saveslot_folder_rename(task, "saves.db-wal", "damaged.db-wal");
    saveslot_folder_rename(task, "saves.db", is_spare ? "damaged.db" : "salvage.db");
    open_database(task);
}

void saveslot_store_begin(struct task *task)
{
    saveslot_sync *sync = task->sync;
    if (task->enclosing) {
        if (!failed(task))
            task->fault = task->enclosing->fault;
        task->has_begun_part = !failed(task);
        return;
    }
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
    if (task->enclosing) {
        if (task->has_begun_part && failed(task))
            task->enclosing->fault = task->fault;
        return;
    }
    const struct row *state =
        QUERY(task, "SELECT player_id, username,"
                    "  (SELECT count(*) FROM changes CROSS JOIN copies c ON c.id = copy"
                    "   CROSS JOIN slots s ON s.id = c.slot WHERE s.account = a.id), registered "
                    "FROM accounts a WHERE id = account()");
    int64_t pending_updates = saveslot_progress_waiting(task);
    saveslot_db_commit(task);
    if (state && !failed(task)) {
        saveslot_monitor_enter(sync->shared);
        PUT_TEXT(sync->state.player_id, state->at[0].text);
        PUT_TEXT(sync->state.username, state->at[1].text);
        sync->state.guest = !state->at[1].text && !state->at[3].integer;
        sync->state.pending_saves = state->at[2].integer;
        sync->state.pending_updates = pending_updates;
        sync->queue.save_count -= sync->saves_leaving_queue;
        sync->queue.update_count -= sync->updates_leaving_queue;
        saveslot_monitor_leave(sync->shared);
    }
    sync->saves_leaving_queue = sync->updates_leaving_queue = 0;
    saveslot_events_release(sync, !failed(task));
}

void saveslot_store_leave(struct task *task)
{
    if (!task->enclosing)
        saveslot_monitor_leave(task->sync->store);
}

void saveslot_store_end(struct task *task)
{
    saveslot_store_commit(task);
    saveslot_store_leave(task);
}

/* Room for the largest save is kept, for its next version. */
static bool has_spare_pages(struct task *task, int64_t allowed_bytes)
{
    return QUERY(task,
                 "SELECT 1 FROM pragma_auto_vacuum, pragma_page_size, pragma_freelist_count"
                 "  WHERE auto_vacuum AND freelist_count * page_size > ?1 AND freelist_count *"
                 "  page_size > ?1 + (SELECT total(size) FROM (SELECT max(size) AS size"
                 "    FROM copies WHERE manifest NOT NULL))",
                 SQL_INT(allowed_bytes));
}

/* In steps, so that the game never waits long. */
void saveslot_store_shrink(struct task *task)
{
    struct task step = saveslot_task_begin_step(task);
    bool has_shrunk = false;
    for (bool more = true; more && !failed(&step);) {
        saveslot_store_begin(&step);
        more = has_spare_pages(&step, has_shrunk ? 0 : SPARE_BYTES);
        if (more)
            saveslot_db_script(&step, "PRAGMA incremental_vacuum(1024)");
        saveslot_store_commit(&step);
        if (has_shrunk && !more)
            saveslot_db_script(&step, "PRAGMA wal_checkpoint(TRUNCATE)");
        saveslot_store_leave(&step);
        has_shrunk = true;
    }
    saveslot_task_end(&step);
}

/* SQLite zeroes a deleted row within its page, but not a page that it frees, nor the log. */
void saveslot_store_remove_traces(struct task *task)
{
    saveslot_folder_remove(task, "damaged.db");
    saveslot_folder_remove(task, "damaged.db-wal");
    saveslot_store_begin(task);
    saveslot_db_script(task, "PRAGMA incremental_vacuum");
    saveslot_store_commit(task);
    /* A file from store 1 keeps its free pages until it is written anew. */
    if (!QUERY_VALUE(task, "PRAGMA auto_vacuum").integer)
        saveslot_db_script(task, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    saveslot_db_script(task, "PRAGMA wal_checkpoint(TRUNCATE)");
    saveslot_store_leave(task);
}

bool saveslot_store_may_retry(struct task *task)
{
    return task->sync->folder_lock && saveslot_task_ignore(task, "corrupt_store");
}

void saveslot_store_close(saveslot_sync *sync)
{
    saveslot_db_close(sync);
    saveslot_task_end(&sync->seen_memory);
    sync->seen_rows = NULL;
    saveslot_file_unlock(sync->folder_lock);
    sync->folder_lock = NULL;
}
