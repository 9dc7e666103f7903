/* Signing in, and what becomes of the data that the device holds. It holds the link. */
#include "client-c/src/engine/calls/work.h"
#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/exchange/session.h"
#include "client-c/src/engine/store/backup.h"
#include "client-c/src/engine/store/progress_offer.h"

#include <string.h>

static const char *new_device_key(struct task *task)
{
    char key[SAVESLOT_KEY_BYTES];
    saveslot_host_new_key(&task->sync->options.host, key);
    return saveslot_task_text(task, key);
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
static void start_afresh(struct task *task)
{
    if (saveslot_session_check(task))
        return;
    /* That refusal may have shown that the guest has become an account, whose data must stay. */
    bool is_guest = saveslot_session_identity(task).is_guest;
    saveslot_session_verify(task);
    if (!saveslot_task_ignore(task, "unknown_device") &&
        (!is_guest || !saveslot_task_ignore(task, "device_revoked")))
        return;
    const char *key = new_device_key(task);
    saveslot_store_begin(task);
    saveslot_progress_hand_over(task, task->sync->account);
    QUERY(task,
          "UPDATE accounts SET player_id = NULL, username = NULL, registered = 0, device_key = ?"
          "  WHERE id = account()",
          SQL_TEXT(key));
    saveslot_backup_accounts(task);
    saveslot_store_end(task);
    saveslot_session_ensure(task);
}

/* Swaps a token, which ties no device in, for a code that does. NULL if it is `player_id`'s. */
static const char *code_for_token(struct task *task, const char *token, const char *player_id)
{
    saveslot_player *player;
    saveslot_pairing *pairing;
    bool has_code =
        CALL(task, saveslot_set_token, token) && CALL(task, saveslot_get_player, &player) &&
        saveslot_task_adopt(task, player) && !saveslot_same_text(player->id, player_id) &&
        CALL(task, saveslot_new_pairing_code, &pairing) && saveslot_task_adopt(task, pairing);
    return has_code ? pairing->code : NULL;
}

/*
 * A game signs in with its platform at each launch, which is not a player's choice. So that must
 * neither undo an erasure, nor leave behind the saves of a player whom the server has lost.
 */
static void refuse_to_replace_lost_player(struct task *task)
{
    saveslot_task_fail(task, SAVESLOT_SIGN_IN_NEEDED,
                       "The server no longer knows this device's player. To send the saves here "
                       "again, sign in with no credentials first. Otherwise sign out, or erase.");
    PUT_TEXT(task->fault.code, "unknown_device");
}

enum ticket_match {
    TICKET_OF_ANOTHER,
    TICKET_OF_THIS_PLAYER,
    NO_IDENTITY_TO_MATCH /* this player has none with the ticket's provider, or can't be asked */
};

/* Linking changes nothing for a player who has an identity there, and starts no session. */
static enum ticket_match match_ticket(struct task *task, const saveslot_credentials *given)
{
    saveslot_identities *own;
    if (CALL(task, saveslot_list_identities, &own) && saveslot_task_adopt(task, own)) {
        size_t size, i = 0;
        const char *provider = saveslot_trim(given->provider, " \t\r\n", &size);
        while (i < own->count && (strlen(own->items[i].provider) != size ||
                                  !saveslot_same_letters(own->items[i].provider, provider, size)))
            i++;
        if (i == own->count)
            return NO_IDENTITY_TO_MATCH;
        if (CALL(task, saveslot_link_identity, own->items[i].provider, given->ticket, NULL))
            return TICKET_OF_THIS_PLAYER;
    }
    saveslot_task_ignore(task, "identity_taken");
    saveslot_task_ignore(task, "already_linked");
    saveslot_task_ignore(task, "banned");
    return TICKET_OF_ANOTHER;
}

/* The saves would seem to be gone. But the ticket may be someone else's, so it is not linked. */
static void refuse_to_start_empty_player(struct task *task)
{
    saveslot_task_fail(
        task, SAVESLOT_REFUSED,
        "This device holds saves of an account that the ticket is not linked to. Sign in to it, "
        "and then link the two, or sign out to start a new player.");
    PUT_TEXT(task->fault.code, "not_linked");
}

/*
 * If the answer is lost, only the server can say where the guest's key leads, so the token goes. A
 * device with no player yet then can't tell a guest that it paired with from one of its own.
 */
static void note_joining(struct task *task, bool is_pairing)
{
    saveslot_store_begin(task);
    QUERY(task,
          "UPDATE accounts SET token = NULL, unexpected = unexpected OR (? AND player_id IS NULL)"
          "  WHERE id = account()",
          SQL_INT(is_pairing));
    saveslot_store_end(task);
}

static void join_account(struct call *call)
{
    struct task *task = &call->task;
    saveslot_credentials credentials = call->given.credentials;
    saveslot_guest_data guest_data = call->given.guest_data;
    bool is_signed_in = saveslot_session_check(task);
    bool is_automatic = credentials.provider || credentials.token;
    struct identity identity = saveslot_session_identity(task);
    if (credentials.token) {
        credentials.pairing_code =
            code_for_token(task, credentials.token, is_signed_in ? identity.player_id : NULL);
        if (!credentials.pairing_code)
            return;
    }

    enum ticket_match match = TICKET_OF_ANOTHER;
    if (credentials.provider && !identity.is_guest)
        match = is_signed_in ? match_ticket(task, &credentials) : NO_IDENTITY_TO_MATCH;
    if (match == TICKET_OF_THIS_PLAYER)
        return;

    bool stays_apart = identity.is_guest && guest_data == SAVESLOT_GUEST_KEEP;
    bool must_be_same = is_automatic && identity.is_lost && identity.player_id && !stays_apart;
    bool carries = identity.is_guest && !stays_apart && !must_be_same;
    if (carries && guest_data == SAVESLOT_GUEST_ASK)
        refuse_if_guest_has_data(task);
    else if (carries && identity.player_id)
        send_what_waits(task);

    if (carries)
        note_joining(task, credentials.pairing_code != NULL);
    credentials.device = task->sync->options.device;
    credentials.device_key = carries ? identity.device_key : new_device_key(task);
    credentials.merge = carries && guest_data == SAVESLOT_GUEST_MERGE;
    /* A restore can leave a guest with the saves of an account that is not the ticket's. */
    bool may_hold_account = carries && identity.player_id && identity.is_unexpected;
    credentials.must_exist =
        credentials.provider && (must_be_same || may_hold_account || match == NO_IDENTITY_TO_MATCH);
    saveslot_account *account;
    if (!CALL(task, (credentials.recovery_code ? saveslot_reset_password : saveslot_sign_in),
              &credentials, &account) ||
        !saveslot_task_adopt(task, account)) {
        if (saveslot_task_ignore(task, "unknown_identity"))
            (must_be_same ? refuse_to_replace_lost_player : refuse_to_start_empty_player)(task);
    } else if (must_be_same && !saveslot_same_text(account->player.id, identity.player_id)) {
        saveslot_call_end_session(task, account->token);
        refuse_to_replace_lost_player(task);
    } else {
        call->next_account = saveslot_session_record_sign_in(
            task, account, credentials.device_key, carries ? ASKED_WITH_DATA : ASKED_APART);
    }
}

void saveslot_call_sign_in(struct call *call)
{
    const saveslot_credentials *given = &call->given.credentials;
    if (given->username || given->password || given->pairing_code || given->recovery_code ||
        given->provider || given->ticket || given->token)
        join_account(call);
    else
        start_afresh(&call->task);
}
