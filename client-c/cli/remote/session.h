/* The client that a command uses, and the account that is stored for its server and game. */
#ifndef SAVESLOT_CLI_REMOTE_SESSION_H
#define SAVESLOT_CLI_REMOTE_SESSION_H

#include "saveslot.h"

enum access {
    ACCESS_OPEN,      /* needs no token */
    ACCESS_PLAYER,    /* the stored account, SAVESLOT_TOKEN, or the admin token with --as */
    ACCESS_ADMIN,     /* SAVESLOT_ADMIN_TOKEN */
    ACCESS_TEMPLATES, /* the same, with the slot calls turned on the game's templates */
};

struct session {
    saveslot_client *client;
    enum access access;
    const char *server, *game;
    const char *owner; /* tells apart whose slots these are, for what the tool remembers */

    /* The stored account: NULLs if there is none, or if another token is in use. */
    const char *token, *device_key, *player_id, *username;
};

struct session *session_open(enum access access);
/* Turns an operator's session into this player's. */
void session_act_as(struct session *session, const char *player_id);

/*
 * session_adopt() stores too. For a command that signs in, it also makes the server and game the
 * default.
 */
void session_store(const struct session *session);
void session_adopt(struct session *session, const saveslot_account *account);
void session_forget(void);
/* Signs in by the stored device key, and stores nothing. NULL if that fails. */
const saveslot_account *session_present_key(const struct session *session);

/*
 * ATTEMPT makes a call of the library, once more if the token had expired and could be renewed.
 * MUST then exits unless it succeeded.
 */
#define ATTEMPT(session, call) \
    do {                       \
    } while (session_renewed(session, call))
#define MUST(session, call)     \
    do {                        \
        ATTEMPT(session, call); \
        session_check(session); \
    } while (0)

bool session_renewed(struct session *session, saveslot_status status);
void session_check(const struct session *session);
_Noreturn void session_fail(const struct session *session);
/* Whether the last call failed with this code. */
bool session_failed_with(const struct session *session, const char *code);

const saveslot_version *fetch_version(struct session *session, const char *slot,
                                      const char *version);
/* NULL if the slot is deleted, or never was. */
const saveslot_version *fetch_head(struct session *session, const char *slot);
/* The slot's row in the server's list, which may be a tombstone. NULL if it has none. */
const saveslot_version *fetch_row(struct session *session, const char *slot);

#endif
