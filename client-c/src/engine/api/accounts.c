/* The public calls for accounts. The game's thread, which borrows the link for them. */
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/store/backup.h"
#include "client-c/src/engine/threads/courier.h"
#include "client-c/src/engine/threads/queue.h"

/* What is queued belongs to the account that was in use when the game queued it. */
static struct identity begin_account_call(struct task *task)
{
    saveslot_queue_drain(task);
    saveslot_courier_borrow_link(task);
    return saveslot_session_identity(task);
}

static saveslot_status end_account_call(struct task *task, bool changes_player)
{
    saveslot_courier_return_link(task->sync, changes_player && !failed(task));
    return saveslot_task_answer(task);
}

static const char *new_device_key(struct task *task)
{
    char key[SAVESLOT_KEY_BYTES];
    saveslot_host_new_key(&task->sync->options.host, key);
    return saveslot_task_text(task, key);
}

/* Leaves the client with a token that the server has just accepted. */
static void prove_session(struct task *task)
{
    saveslot_session_ensure(task);
    if (!CALL(task, saveslot_get_player, NULL) && saveslot_session_forgive(task))
        saveslot_session_ensure(task);
}

static void refuse_if_guest_has_data(struct task *task)
{
    saveslot_store_begin(task);
    bool has_data = QUERY(task, "SELECT 1 FROM slots s JOIN copies c ON c.id = s.current"
                                "  WHERE account = account() AND NOT deleted UNION ALL"
                                "  SELECT 1 FROM updates WHERE account = account() LIMIT 1");
    saveslot_store_end(task);
    if (has_data && !failed(task)) {
        saveslot_task_fail(task, SAVESLOT_REFUSED,
                           "The guest on this device has saves or progress. Sign in again, either "
                           "merging them into the account or keeping them apart.");
        PUT_TEXT(task->fault.code, "guest_has_data");
    }
}

/* The server renumbers a guest's saves as it merges, so those that wait should get there first. */
static void send_what_waits(struct task *task)
{
    struct round round = {0};
    if (!failed(task))
        saveslot_round_run(task->sync, &round);
}

/* A device that the server has lost, or a guest's that it has signed out, becomes a new guest. */
static void start_afresh(struct task *task, const struct identity *identity)
{
    prove_session(task);
    if (!saveslot_task_forgive(task, "unknown_device") &&
        (identity->username || !saveslot_task_forgive(task, "device_revoked")))
        return;
    const char *key = new_device_key(task);
    saveslot_store_begin(task);
    QUERY(task,
          "UPDATE accounts SET player_id = NULL, username = NULL, device_key = ?"
          "  WHERE id = account()",
          SQL_TEXT(key));
    saveslot_backup_accounts(task);
    saveslot_store_end(task);
    saveslot_session_ensure(task);
}

/* If the server has lost the account, the store must know before it leaves that behind. */
static void check_if_lost(struct task *task)
{
    prove_session(task);
    if (task->fault.status == SAVESLOT_SIGN_IN_NEEDED || task->fault.status == SAVESLOT_REFUSED)
        saveslot_task_recover(task);
}

static void join_account(struct task *task, const struct identity *identity,
                         const saveslot_credentials *given, saveslot_guest_data guest_data)
{
    bool carries = !identity->username && guest_data != SAVESLOT_GUEST_KEEP;
    if (carries && guest_data == SAVESLOT_GUEST_ASK)
        refuse_if_guest_has_data(task);
    else if (carries && identity->player_id)
        send_what_waits(task);
    else if (identity->username)
        check_if_lost(task);

    saveslot_credentials credentials = {.username = given->username,
                                        .password = given->password,
                                        .pairing_code = given->pairing_code,
                                        .recovery_code = given->recovery_code,
                                        .device = task->sync->options.device,
                                        .device_key =
                                            carries ? identity->device_key : new_device_key(task),
                                        .merge = carries && guest_data == SAVESLOT_GUEST_MERGE};
    saveslot_account *account;
    if (CALL(task, (given->recovery_code ? saveslot_reset_password : saveslot_sign_in),
             &credentials, &account) &&
        saveslot_task_adopt(task, account))
        saveslot_session_admit(task, account, credentials.device_key, carries);
}

saveslot_status saveslot_sync_sign_in(saveslot_sync *sync, const saveslot_credentials *credentials,
                                      saveslot_guest_data guest_data)
{
    struct task task = saveslot_task_begin_call(sync);
    struct identity identity = begin_account_call(&task);
    if (credentials && (credentials->username || credentials->password ||
                        credentials->pairing_code || credentials->recovery_code))
        join_account(&task, &identity, credentials, guest_data);
    else
        start_afresh(&task, &identity);
    return end_account_call(&task, true);
}

saveslot_status saveslot_sync_register(saveslot_sync *sync, const char *username,
                                       const char *password, saveslot_account **out)
{
    struct task task = saveslot_task_begin_call(sync);
    if (begin_account_call(&task).username)
        saveslot_task_fail(&task, SAVESLOT_INVALID, "This player has a username. Sign out first.");
    prove_session(&task);
    saveslot_account *account = NULL;
    if (CALL(&task, saveslot_set_credentials, username, password, NULL, &account)) {
        /* The recovery codes are shown only now, so no trouble with the disk may withhold them. */
        struct task noting = {.sync = sync};
        saveslot_store_begin(&noting);
        QUERY(&noting, "UPDATE accounts SET username = ? WHERE id = account()",
              SQL_TEXT(account->player.username));
        saveslot_session_reclaim(&noting, sync->account, &account->player);
        saveslot_session_switch(&noting, sync->account);
        saveslot_task_end(&noting);
        saveslot_courier_notify(sync);
    }
    if (out)
        *out = account;
    else
        saveslot_free(account);
    return end_account_call(&task, false);
}

/* The device forgets its key either way; an unreachable server lets the session lapse. */
static void tell_server_of_sign_out(saveslot_sync *sync, const char *token)
{
    struct task task = {.sync = sync};
    saveslot_options quickly = {
        .token = token, .connect_timeout_ms = 2000, .stall_timeout_ms = 2000};
    saveslot_client *client = token ? saveslot_session_open_client(&task, quickly) : NULL;
    if (client)
        saveslot_sign_out(client, NULL, false);
    saveslot_close(client);
}

saveslot_status saveslot_sync_sign_out(saveslot_sync *sync)
{
    struct task task = saveslot_task_begin_call(sync);
    struct identity identity = begin_account_call(&task);
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);

    saveslot_store_begin(&task);
    int64_t guest = QUERY_VALUE(&task, "SELECT min(id) FROM accounts"
                                       "  WHERE username IS NULL AND id <> account()")
                        .integer;
    if (!identity.username && !guest && !state.sign_in_needed) {
        saveslot_task_fail(&task, SAVESLOT_INVALID,
                           "A guest could not sign in again. Register a username first.");
    }
    QUERY(&task, "UPDATE accounts SET device_key = NULL, token = NULL"
                 "  WHERE id = account() AND username NOT NULL");
    saveslot_session_switch(&task, guest ? guest : saveslot_store_add_account(&task));
    if (!failed(&task) && identity.username)
        tell_server_of_sign_out(sync, identity.token);
    return end_account_call(&task, true);
}

saveslot_status saveslot_sync_client(saveslot_sync *sync, saveslot_client **client)
{
    struct task task = saveslot_task_begin_call(sync);
    begin_account_call(&task);
    prove_session(&task);
    const char *token = saveslot_session_identity(&task).token;
    *client = saveslot_session_open_client(&task, (saveslot_options){.token = token});
    return end_account_call(&task, false);
}
