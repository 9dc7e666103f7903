/* The calls that change the account, or who is signed in to it. They hold the link. */
#include "client-c/src/engine/calls/work.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/store/backup.h"
#include "client-c/src/engine/store/progress_offer.h"
#include "client-c/src/engine/threads/link.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/rounds.h"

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
                                "  SELECT 1 FROM requests WHERE account = account() UNION ALL"
                                "  SELECT 1 FROM accounts WHERE id = account() AND lost LIMIT 1");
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
    saveslot_progress_hand_over(task, task->sync->account);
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

static void join_account(struct call *call, const struct identity *identity)
{
    struct task *task = &call->task;
    const saveslot_credentials *given = &call->given.credentials;
    saveslot_guest_data guest_data = call->given.guest_data;
    bool carries = !identity->username && guest_data != SAVESLOT_GUEST_KEEP;
    if (identity->player_id)
        check_if_lost(task);
    if (carries && guest_data == SAVESLOT_GUEST_ASK)
        refuse_if_guest_has_data(task);
    else if (carries && identity->player_id)
        send_what_waits(task);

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
        call->next_account = saveslot_session_admit(task, account, credentials.device_key, carries);
}

void saveslot_call_sign_in(struct call *call)
{
    const saveslot_credentials *given = &call->given.credentials;
    struct identity identity = saveslot_session_identity(&call->task);
    if (given->username || given->password || given->pairing_code || given->recovery_code)
        join_account(call, &identity);
    else
        start_afresh(&call->task, &identity);
}

/* What is queued belongs to the account that was in use when the game queued it. */
static void begin_switch(struct task *task)
{
    saveslot_queue_drain(task);
    saveslot_store_begin(task);
}

static void end_switch(struct task *task, int64_t account)
{
    saveslot_session_switch(task, account);
    if (!failed(task))
        saveslot_rounds_start_over(task->sync);
}

void saveslot_call_finish_sign_in(struct call *call)
{
    begin_switch(&call->task);
    end_switch(&call->task, call->next_account ? call->next_account : call->task.sync->account);
}

void saveslot_call_register(struct call *call)
{
    struct task *task = &call->task;
    saveslot_sync *sync = task->sync;
    const saveslot_credentials *given = &call->given.credentials;
    if (saveslot_session_identity(task).username)
        saveslot_task_fail(task, SAVESLOT_INVALID, "This player has a username. Sign out first.");
    prove_session(task);
    saveslot_account *account = NULL;
    if (!CALL(task, saveslot_set_credentials, given->username, given->password, NULL, &account))
        return;
    call->result = account;
    /* The recovery codes are shown only now, so no trouble with the disk may withhold them. */
    struct task noting = {.sync = sync};
    saveslot_store_begin(&noting);
    QUERY(&noting, "UPDATE accounts SET username = ? WHERE id = account()",
          SQL_TEXT(account->player.username));
    saveslot_session_reclaim(&noting, sync->account, &account->player);
    saveslot_session_switch(&noting, sync->account);
    saveslot_task_end(&noting);
    saveslot_rounds_notify(sync);
}

/* Inside a transaction. 0 if there is none. */
static int64_t other_guest(struct task *task)
{
    return QUERY_VALUE(task,
                       "SELECT min(id) FROM accounts WHERE username IS NULL AND id <> account()")
        .integer;
}

/* The device forgets its key either way; an unreachable server lets the session lapse. */
static void tell_server_of_sign_out(const struct task *task, const char *token)
{
    struct task telling = saveslot_task_begin_step(task);
    saveslot_options quickly = {.token = token,
                                .connect_timeout_ms = 2000,
                                .stall_timeout_ms = 2000,
                                .on_progress = saveslot_link_may_continue,
                                .user = task->sync};
    saveslot_client *client = token ? saveslot_session_open_client(&telling, quickly) : NULL;
    if (client)
        saveslot_sign_out(client, NULL, false);
    saveslot_close(client);
}

void saveslot_call_sign_out(struct call *call)
{
    struct task *task = &call->task;
    struct identity identity = saveslot_session_identity(task);
    saveslot_sync_state state;
    saveslot_sync_get_state(task->sync, &state);
    saveslot_store_begin(task);
    call->next_account = other_guest(task);
    saveslot_store_end(task);
    if (identity.username)
        tell_server_of_sign_out(task, identity.token);
    else if (!call->next_account && !state.sign_in_needed)
        saveslot_task_fail(task, SAVESLOT_INVALID,
                           "A guest could not sign in again. Register a username first.");
}

void saveslot_call_finish_sign_out(struct call *call)
{
    struct task *task = &call->task;
    begin_switch(task);
    QUERY(task, "UPDATE accounts SET device_key = NULL, token = NULL"
                "  WHERE id = account() AND username NOT NULL");
    end_switch(task, call->next_account ? call->next_account : saveslot_store_add_account(task));
}

void saveslot_call_open_client(struct call *call)
{
    struct task *task = &call->task;
    prove_session(task);
    const char *token = saveslot_session_identity(task).token;
    call->result = saveslot_session_open_client(task, (saveslot_options){.token = token});
}
