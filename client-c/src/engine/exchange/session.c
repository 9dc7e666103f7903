#include "client-c/src/engine/exchange/session.h"

#include "client-c/src/base/json.h"
#include "client-c/src/engine/store/backup.h"
#include "client-c/src/engine/store/ownership.h"
#include "client-c/src/engine/store/progress_offer.h"
#include "client-c/src/engine/store/seen.h"
#include "client-c/src/engine/store/view.h"

#include <string.h>

saveslot_client *saveslot_session_open_client(struct task *task, saveslot_options options)
{
    const saveslot_sync_options *ours = &task->sync->options;
    options.server = ours->server;
    options.host = ours->host;
    options.temporary_folder = ours->folder;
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
    const struct row *row = QUERY(task, "SELECT player_id, username, device_key, token, " IS_GUEST
                                        ", lost, unexpected FROM accounts WHERE id = account()");
    saveslot_store_end(task);
    if (!row)
        return (struct identity){0};
    return (struct identity){row->at[0].text,   row->at[1].text,    row->at[2].text,
                             row->at[3].text,   row->at[4].integer, row->at[5].integer,
                             row->at[6].integer};
}

/* Nothing leads back to a player who is gone and had no username, so that one is a guest again. */
static void note_lost(struct task *refused, struct identity identity)
{
    struct task task = {.sync = refused->sync, .limit = refused->limit};
    bool is_nameless = !identity.is_guest && !identity.username;
    if (is_nameless)
        saveslot_session_require_player_gone(&task);
    bool becomes_guest = is_nameless && !failed(&task);
    saveslot_task_ignore(&task, "device_revoked");
    if (failed(&task))
        refused->fault = task.fault;
    saveslot_store_begin(&task);
    QUERY(&task,
          "UPDATE accounts SET lost = 1, registered = registered AND NOT ?1"
          "  WHERE id = account() AND (NOT lost OR ?1)",
          SQL_INT(becomes_guest));
    saveslot_store_end(&task);
    saveslot_task_end(&task);
}

/* A guest may have become an account on another device. What is here is then that account's. */
static void note_owner(struct task *refused, const char *device_key)
{
    struct task task = {.sync = refused->sync};
    const char *reply = saveslot_last_problem(task.sync->client)->json;
    json_t *problem = reply ? saveslot_task_parse(&task, reply, SIZE_MAX) : NULL;
    saveslot_account owner = {.player.id = saveslot_json_text(problem, "account")};
    if (owner.player.id)
        saveslot_session_record_sign_in(&task, &owner, device_key, FOUND_BY_KEY);
    json_decref(problem);
    if (failed(&task))
        refused->fault = task.fault;
    saveslot_task_end(&task);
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
    /*
     * A device that has had a player must never turn into a new, empty one without the program
     * asking.
     */
    saveslot_credentials credentials = {.device_key = identity.device_key,
                                        .device = task->sync->options.device,
                                        .must_exist = identity.player_id != NULL,
                                        .while_banned = true};
    saveslot_account *account;
    /* If the key now leads to another player, a merge has gone through whose answer was lost. */
    if (CALL(task, saveslot_sign_in, &credentials, &account) &&
        saveslot_task_adopt(task, account)) {
        saveslot_session_record_sign_in(task, account, identity.device_key, FOUND_BY_KEY);
    } else if (strcmp(task->fault.code, "unknown_device") == 0) {
        note_lost(task, identity);
    } else if (identity.is_guest && strcmp(task->fault.code, "device_revoked") == 0) {
        note_owner(task, identity.device_key);
    }
}

bool saveslot_session_drop_refused_token(struct task *task)
{
    if (task->fault.status != SAVESLOT_SIGN_IN_NEEDED ||
        !saveslot_task_ignore(task, "unauthorized"))
        return false;
    saveslot_store_begin(task);
    QUERY(task, "UPDATE accounts SET token = NULL WHERE id = account()");
    saveslot_store_end(task);
    return true;
}

void saveslot_session_verify(struct task *task)
{
    saveslot_player *player = NULL;
    saveslot_session_ensure(task);
    if (!CALL(task, saveslot_get_player, &player) && saveslot_session_drop_refused_token(task))
        saveslot_session_ensure(task);
    if (!player || !saveslot_task_adopt(task, player))
        return;
    saveslot_store_begin(task);
    if (QUERY(task,
              "UPDATE accounts SET username = ?1, registered = ?2,"
              "  unexpected = unexpected OR (username NOT NULL AND NOT ?2) WHERE id = account()"
              "  AND player_id = ?3 AND (username, registered) IS NOT (?1, ?2) RETURNING 1",
              SQL_TEXT(player->username), SQL_INT(!player->guest), SQL_TEXT(player->id)))
        saveslot_backup_accounts(task);
    saveslot_store_end(task);
}

void saveslot_session_forgive_refusal(struct task *task)
{
    if (task->fault.status == SAVESLOT_SIGN_IN_NEEDED || task->fault.status == SAVESLOT_REFUSED)
        saveslot_task_recover(task);
}

bool saveslot_session_check(struct task *task)
{
    if (!saveslot_session_identity(task).player_id)
        return false;
    saveslot_session_verify(task);
    bool is_signed_in = !failed(task);
    saveslot_session_forgive_refusal(task);
    return is_signed_in;
}

void saveslot_session_require_player_gone(struct task *task)
{
    struct identity identity = saveslot_session_identity(task);
    const char *body = saveslot_task_dump(
        task, json_pack("{ss?ss?ss?sb}", "game", task->sync->options.game, "device_key",
                        identity.device_key, "player_id", identity.player_id, "create", false));
    if (CALL(task, saveslot_call, "POST", "/v1/sessions", body, NULL, NULL))
        saveslot_task_fail(task, SAVESLOT_RETRY_LATER, "The server knows this device after all.");
    saveslot_task_ignore(task, "unknown_device");
}

/*
 * Moves all that an older account of the same player holds into another. Where both have a slot,
 * the program's own copy stays current, and what the older one left unsent is still sent.
 */
static void merge_account(struct task *task, int64_t account, int64_t older)
{
    struct value theirs = SQL_INT(older);
    saveslot_slots_move(task, older, account);
    saveslot_updates_move(task, older, account);
    QUERY(task, "DELETE FROM streams WHERE account = ?", theirs);
    QUERY(task, "DELETE FROM accounts WHERE id = ?", theirs);
}

/* What was learnt of one player's slots says nothing of another's. */
static void forget_server(struct task *task, int64_t account)
{
    saveslot_slots_forget_server(task, account);
    QUERY(task, "UPDATE accounts SET progress_tag = NULL WHERE id = ?", SQL_INT(account));
}

/* A name alone proves nothing: its player may have taken another, and someone else this one. */
static const struct row *lost_accounts_named_like(struct task *task, const saveslot_player *player)
{
    return QUERY(task,
                 "SELECT id FROM accounts WHERE lost AND username = ? COLLATE NOCASE"
                 "  AND player_id IS NOT ? ORDER BY id = account() DESC",
                 SQL_TEXT(player->username), SQL_TEXT(player->id));
}

void saveslot_session_take_lost_accounts(struct task *task, int64_t account,
                                         const saveslot_player *player)
{
    for (const struct row *row = lost_accounts_named_like(task, player); row; row = row->next) {
        int64_t lost = row->at[0].integer;
        saveslot_slots_resend(task, lost);
        saveslot_progress_hand_over(task, lost);
        if (lost != account)
            merge_account(task, account, lost);
        forget_server(task, account);
    }
}

void saveslot_session_switch(struct task *task, int64_t account)
{
    saveslot_sync *sync = task->sync;
    int64_t before = sync->account;
    QUERY(task, "UPDATE store SET account = ?", SQL_INT(account));
    sync->account = account;
    if (account != before) {
        saveslot_seen_forget(task);
        saveslot_slots_announce(task);
    }
    /* Only the program's thread changes accounts. The view must change with them, or not at all. */
    json_t *spare = account != before ? saveslot_view_swap(sync, NULL) : NULL;
    saveslot_view_rebuild(task);
    saveslot_backup_accounts(task);
    saveslot_store_commit(task);
    if (failed(task) && account != before) {
        sync->account = before;
        spare = saveslot_view_swap(sync, spare);
    }
    json_decref(spare);
    saveslot_store_leave(task);
}

int64_t saveslot_session_record_sign_in(struct task *task, const saveslot_account *account,
                                        const char *device_key, enum arrival arrival)
{
    bool keeps_data = arrival != ASKED_APART;
    const saveslot_player *player = &account->player;
    saveslot_store_begin(task);
    int64_t known =
        QUERY_VALUE(task, "SELECT id FROM accounts WHERE player_id = ?", SQL_TEXT(player->id))
            .integer;
    int64_t id = task->sync->account;
    if (!keeps_data && saveslot_db_first(lost_accounts_named_like(task, player)).integer != id)
        id = known ? known : saveslot_store_add_account(task);
    if (keeps_data && id != known &&
        QUERY(task, "SELECT 1 FROM accounts WHERE id = ? AND lost AND player_id NOT NULL",
              SQL_INT(id)))
        saveslot_progress_hand_over(task, id);
    if (known && known != id)
        merge_account(task, id, known);
    saveslot_session_take_lost_accounts(task, id, player);
    if (id != known)
        forget_server(task, id);
    QUERY(task,
          "UPDATE accounts SET player_id = ?1, username = ?2, registered = ?3, device_key = ?4,"
          "  token = ?5, lost = 0, unexpected = ?6 AND (unexpected OR"
          "    (username NOT NULL AND NOT ?3) OR coalesce(player_id <> ?1, ?3)) WHERE id = ?7",
          SQL_TEXT(player->id), SQL_TEXT(player->username), SQL_INT(!player->guest),
          SQL_TEXT(device_key), SQL_TEXT(account->token),
          SQL_INT(arrival == FOUND_BY_KEY && !account->created), SQL_INT(id));
    saveslot_session_switch(task, task->sync->account);
    return id;
}
