/* The calls that change the account, or who is signed in to it. They hold the link. */
#include "client-c/src/engine/calls/work.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/store/ownership.h"
#include "client-c/src/engine/threads/link.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/rounds.h"

/* What is queued belongs to the account that was in use when the game queued it. */
static void begin_switch(struct task *task)
{
    saveslot_queue_drain(task);
    saveslot_store_begin(task);
    for (struct call *open = task->sync->calls; open; open = open->next) {
        if (!open->first_account)
            open->first_account = task->sync->account;
    }
}

static void end_switch(struct task *task, int64_t account)
{
    task->sync->warned_of[0] = '\0';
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
    bool had_username = saveslot_session_identity(task).username;
    saveslot_session_verify(task); /* a restore may have taken it away */
    if (had_username && saveslot_session_identity(task).username)
        saveslot_task_fail(task, SAVESLOT_INVALID, "This player has a username. Sign out first.");
    saveslot_account *account = NULL;
    if (!CALL(task, saveslot_set_credentials, given->username, given->password, NULL, &account))
        return;
    call->result = account;
    /* The recovery codes are shown only now, so no trouble with the disk may withhold them. */
    struct task noting = {.sync = sync};
    saveslot_store_begin(&noting);
    QUERY(&noting, "UPDATE accounts SET username = ? WHERE id = account()",
          SQL_TEXT(account->player.username));
    saveslot_session_take_lost_accounts(&noting, sync->account, &account->player);
    saveslot_session_switch(&noting, sync->account);
    saveslot_task_end(&noting);
    saveslot_rounds_notify(sync);
}

void saveslot_call_link(struct call *call)
{
    struct task *task = &call->task;
    const saveslot_credentials *given = &call->given.credentials;
    saveslot_session_verify(task);
    if (CALL(task, saveslot_link_identity, given->provider, given->ticket, NULL))
        saveslot_session_verify(task); /* which notes that the player is a guest no longer */
}

/* The store's guests come in turn; 0 if there is no other. */
static int64_t other_guest(struct task *task)
{
    saveslot_store_begin(task);
    struct value id =
        QUERY_VALUE(task, "SELECT id FROM accounts WHERE " IS_GUEST
                          "  AND id <> account() ORDER BY id < account(), id LIMIT 1");
    saveslot_store_end(task);
    return id.integer;
}

/* NULL if there is no token, or no memory: signing out goes on without the server's knowing. */
static saveslot_client *open_impatient_client(const struct task *task, const char *token)
{
    struct task telling = saveslot_task_begin_step(task);
    saveslot_options quickly = {.token = token,
                                .connect_timeout_ms = 2000,
                                .stall_timeout_ms = 2000,
                                .on_progress = saveslot_link_may_continue,
                                .user = task->sync};
    return token ? saveslot_session_open_client(&telling, quickly) : NULL;
}

void saveslot_call_end_session(const struct task *task, const char *token)
{
    saveslot_client *client = open_impatient_client(task, token);
    if (client)
        saveslot_sign_out(client, NULL, false);
    saveslot_close(client);
}

/* False only if the server doesn't know the token, or says that it is a guest's. */
static bool end_session_unless_guests(const struct task *task, const char *token)
{
    saveslot_client *client = open_impatient_client(task, token);
    saveslot_player *player = NULL;
    saveslot_status status = client ? saveslot_get_player(client, &player) : SAVESLOT_OFFLINE;
    bool is_as_expected = player ? !player->guest : status != SAVESLOT_SIGN_IN_NEEDED;
    if (is_as_expected && status != SAVESLOT_OFFLINE)
        saveslot_sign_out(client, NULL, false);
    saveslot_free(player);
    saveslot_close(client);
    return is_as_expected;
}

/* Returns false if a restore has made the account a guest again, who is still there. */
static bool end_accounts_session(struct task *task, struct identity identity)
{
    /* The server has refused the token of a player whom no name leads back to. */
    bool must_ask = !identity.token && !identity.username;
    if (!must_ask && end_session_unless_guests(task, identity.token))
        return true;
    saveslot_session_check(task);
    struct identity now = saveslot_session_identity(task);
    if (!now.is_guest)
        end_session_unless_guests(task, now.token);
    return !now.is_guest || now.is_lost;
}

/*
 * A guest's key is kept for whoever plays next, so it should not lead to an account by now. Being
 * offline is no obstacle, unless the token went with a sign-in that may have gone through.
 */
static void ask_about_guests_key(struct task *task, bool is_refused)
{
    struct identity identity = saveslot_session_identity(task);
    if (!identity.is_guest)
        return;
    saveslot_session_verify(task);
    saveslot_session_forgive_refusal(task);
    if (task->fault.status == SAVESLOT_OFFLINE &&
        (identity.token || identity.is_lost || is_refused))
        saveslot_task_recover(task);
}

void saveslot_call_sign_out(struct call *call)
{
    struct task *task = &call->task;
    saveslot_sync_state state;
    saveslot_sync_get_state(task->sync, &state);
    if (state.sign_in_needed || other_guest(task))
        ask_about_guests_key(task, state.sign_in_needed);
    struct identity identity = saveslot_session_identity(task);
    bool has_ended = !identity.is_guest && end_accounts_session(task, identity);
    call->next_account = other_guest(task);
    if (has_ended || call->next_account || state.sign_in_needed || failed(task))
        return;
    saveslot_task_fail(task, identity.is_guest ? SAVESLOT_INVALID : SAVESLOT_REFUSED,
                       "A guest could not sign in again. Register a username first.");
    if (!identity.is_guest)
        PUT_TEXT(task->fault.code, "last_device");
}

void saveslot_call_finish_sign_out(struct call *call)
{
    struct task *task = &call->task;
    begin_switch(task);
    QUERY(task, "UPDATE accounts SET device_key = NULL, token = NULL"
                "  WHERE id = account() AND NOT " IS_GUEST);
    end_switch(task, call->next_account ? call->next_account : saveslot_store_add_account(task));
}

/*
 * The key leads to another player after a sign-in whose answer was lost, or after a restore. Each
 * handle is warned anew, since the last one may have closed before the program saw its answer.
 */
static void require_same_player(struct task *task)
{
    struct identity identity = saveslot_session_identity(task);
    if (failed(task) || !identity.is_unexpected ||
        saveslot_same_text(identity.player_id, task->sync->warned_of))
        return;
    PUT_TEXT(task->sync->warned_of, identity.player_id);
    saveslot_task_fail(
        task, SAVESLOT_REFUSED,
        "This device's player has changed without the program asking, so nothing was "
        "erased. Show the player who it is now before asking again.");
    PUT_TEXT(task->fault.code, "player_changed");
}

void saveslot_call_erase(struct call *call)
{
    struct task *task = &call->task;
    saveslot_session_verify(task);
    require_same_player(task);
    if (saveslot_task_ignore(task, "unknown_device"))
        saveslot_session_require_player_gone(task);
    else if (!failed(task))
        saveslot_task_heard(task, task->sync->client, saveslot_erase_player(task->sync->client));
}

void saveslot_call_finish_erase(struct call *call)
{
    struct task *task = &call->task;
    begin_switch(task);
    /* Never a kept guest, since a program that missed the answer may ask again. */
    int64_t next = saveslot_store_add_account(task);
    saveslot_slots_erase(task, task->sync->account);
    QUERY(task, "DELETE FROM updates WHERE request IN"
                "  (SELECT id FROM requests WHERE account = account())");
    QUERY(task, "DELETE FROM requests WHERE account = account()");
    QUERY(task, "DELETE FROM series WHERE account = account()");
    QUERY(task, "DELETE FROM streams WHERE account = account()");
    QUERY(task, "DELETE FROM accounts WHERE id = account()");
    end_switch(task, next);
    saveslot_store_remove_traces(task);
}

void saveslot_call_open_client(struct call *call)
{
    struct task *task = &call->task;
    saveslot_session_verify(task);
    const char *token = saveslot_session_identity(task).token;
    call->result = saveslot_session_open_client(task, (saveslot_options){.token = token});
}
