/* The account in use, as the server knows it. Whoever holds the link, outside a transaction. */
#ifndef SAVESLOT_ENGINE_EXCHANGE_SESSION_H
#define SAVESLOT_ENGINE_EXCHANGE_SESSION_H

#include "client-c/src/engine/store/store.h"

/* Of a row of `accounts`: nothing but its devices leads to the player. */
#define IS_GUEST "(username IS NULL AND NOT registered)"

struct identity {
    const char *player_id, *username, *device_key, *token; /* each may be NULL */
    bool is_guest, is_lost;
    bool is_unexpected; /* unasked, the key has led to another player, or to a guest again */
};

/* Opens a blocking client with the handle's settings. */
saveslot_client *saveslot_session_open_client(struct task *task, saveslot_options options);

struct identity saveslot_session_identity(struct task *task);
/* Gives the client the account's token, signing the device in if there is none. */
void saveslot_session_ensure(struct task *task);
/* Lets a task go on after the server has refused the device, though not if it gave no answer. */
void saveslot_session_forgive_refusal(struct task *task);
/* The same, with a token that the server has just accepted. Notes what it says of the player. */
void saveslot_session_verify(struct task *task);
/*
 * The same, before the device leaves a player behind: the store must know if that one is lost, or
 * is or is not a guest. Being signed out is no failure. Returns whether the device is signed in.
 */
bool saveslot_session_check(struct task *task);
/* A restore can lose a device's key and keep its player. This then fails with "device_revoked". */
void saveslot_session_require_player_gone(struct task *task);
/*
 * If the task failed because the token has expired, clears the failure and the token. Returns
 * whether it did.
 */
bool saveslot_session_drop_refused_token(struct task *task);

enum arrival {
    FOUND_BY_KEY,    /* the program didn't ask; what the device holds is that player's */
    ASKED_WITH_DATA, /* the guest's data goes along */
    ASKED_APART
};

/*
 * Records a sign-in, and returns the player's account. That is the one in use, unless ASKED_APART:
 * then the caller has yet to switch to it.
 */
int64_t saveslot_session_record_sign_in(struct task *task, const saveslot_account *account,
                                        const char *device_key, enum arrival arrival);
/*
 * Inside a transaction. Gives the account all that this device holds of any that had the player's
 * username until the server lost it, and sends those saves again.
 */
void saveslot_session_take_lost_accounts(struct task *task, int64_t account,
                                         const saveslot_player *player);
/* Inside a transaction, which it ends. */
void saveslot_session_switch(struct task *task, int64_t account);

#endif
