#include "session.h"

#include "slots.h"
#include "view.h"

saveslot_client *saveslot_session_open_client(struct task *task, saveslot_options options)
{
    const saveslot_sync_options *ours = &task->sync->options;
    options.server = ours->server;
    options.game = ours->game;
    options.ca_file = ours->ca_file;
    options.allow_plain_http = ours->allow_plain_http;
    if (failed(task))
        return NULL;
    saveslot_client *client;
    saveslot_status status = saveslot_open(&options, &client);
    if (saveslot_task_heard(task, client, status))
        return client;
    saveslot_close(client);
    return NULL;
}

struct identity saveslot_session_identity(struct task *task)
{
    saveslot_store_begin(task);
    const struct row *row = QUERY(
        task, "SELECT player_id, username, device_key, token FROM accounts WHERE id = account()");
    saveslot_store_end(task);
    if (!row)
        return (struct identity){0};
    return (struct identity){row->at[0].text, row->at[1].text, row->at[2].text, row->at[3].text};
}

void saveslot_session_ensure(struct task *task)
{
    struct identity identity = saveslot_session_identity(task);
    if (identity.token) {
        (void)CALL(task, saveslot_set_token, identity.token);
        return;
    }
    if (!identity.device_key)
        saveslot_task_fail(task, SAVESLOT_SIGN_IN_NEEDED, "This account is signed out.");
    /* A device that has had a player must never turn into a new, empty one unawares. */
    saveslot_credentials credentials = {.device_key = identity.device_key,
                                        .device = task->sync->options.device,
                                        .must_exist = identity.player_id != NULL};
    saveslot_account *account;
    /* If the key now leads to another player, a merge has gone through whose answer was lost. */
    if (CALL(task, saveslot_sign_in, &credentials, &account) && saveslot_task_adopt(task, account))
        saveslot_session_admit(task, account, identity.device_key, true);
}

bool saveslot_session_forgive(struct task *task)
{
    if (task->fault.status != SAVESLOT_SIGN_IN_NEEDED ||
        !saveslot_task_forgive(task, "unauthorized"))
        return false;
    saveslot_store_begin(task);
    QUERY(task, "UPDATE accounts SET token = NULL WHERE id = account()");
    saveslot_store_end(task);
    return true;
}

/*
 * Moves all that an older account of the same player holds into the one in use. Where both have a
 * slot, the game's own copy stays current, and what the other left unsent is still sent.
 */
static void absorb(struct task *task, int64_t other)
{
    QUERY(task,
          "UPDATE copies SET was_head = 0, slot = coalesce((SELECT ours.id FROM slots theirs"
          "    JOIN slots ours ON ours.name = theirs.name AND ours.account = account()"
          "    WHERE theirs.id = copies.slot), slot)"
          "  WHERE slot IN (SELECT id FROM slots WHERE account = ?)",
          SQL_INT(other));
    QUERY(task, "UPDATE OR IGNORE slots SET account = account() WHERE account = ?", SQL_INT(other));
    QUERY(task, "DELETE FROM slots WHERE account = ?", SQL_INT(other));
    QUERY(task, "UPDATE updates SET account = account() WHERE account = ?", SQL_INT(other));
    QUERY(task, "UPDATE batches SET account = account() WHERE account = ?", SQL_INT(other));
    QUERY(task, "DELETE FROM streams WHERE account = ?", SQL_INT(other));
    QUERY(task, "DELETE FROM played WHERE account = ?", SQL_INT(other));
    QUERY(task, "DELETE FROM accounts WHERE id = ?", SQL_INT(other));
}

void saveslot_session_switch(struct task *task, int64_t account)
{
    saveslot_sync *sync = task->sync;
    int64_t before = sync->account;
    QUERY(task, "UPDATE store SET account = ?", SQL_INT(account));
    sync->account = account;
    if (account != before)
        saveslot_slots_announce(task);
    saveslot_store_back_up_accounts(task);
    saveslot_store_commit(task);
    if (failed(task))
        sync->account = before;
    saveslot_view_rebuild(task);
    saveslot_store_leave(task);
}

void saveslot_session_admit(struct task *task, const saveslot_account *account,
                            const char *device_key, bool carries)
{
    const saveslot_player *player = &account->player;
    saveslot_store_begin(task);
    int64_t known =
        QUERY_VALUE(task, "SELECT id FROM accounts WHERE player_id = ?", SQL_TEXT(player->id))
            .integer;
    int64_t id = task->sync->account;
    if (!carries)
        id = known ? known : saveslot_store_add_account(task);
    else if (known && known != id)
        absorb(task, known);

    /* What was learnt of one player's slots says nothing of another's. */
    if (id != known) {
        QUERY(task, "UPDATE slots SET remote = NULL, examined = 0 WHERE account = ?", SQL_INT(id));
        QUERY(task, "UPDATE accounts SET list_tag = NULL, progress_tag = NULL WHERE id = ?",
              SQL_INT(id));
    }
    QUERY(task,
          "UPDATE accounts SET player_id = ?, username = ?, device_key = ?, token = ? WHERE id = ?",
          SQL_TEXT(player->id), SQL_TEXT(player->username), SQL_TEXT(device_key),
          SQL_TEXT(account->token), SQL_INT(id));
    saveslot_session_switch(task, id);
}
