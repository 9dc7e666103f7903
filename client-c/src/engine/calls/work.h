/* A network call of the game's, and what each type of call does. The thread that runs the call. */
#ifndef SAVESLOT_ENGINE_CALLS_WORK_H
#define SAVESLOT_ENGINE_CALLS_WORK_H

#include "client-c/src/engine/base/handle.h"

enum call_state {
    CALL_UNSTARTED,
    CALL_RUNNING,
    CALL_ENDED,
    CALL_ANNOUNCED
};

struct call {
    saveslot_sync_call given;
    const struct call_kind *kind;
    struct task task;
    struct limit limit;
    void *result;
    bool has_link;
    int64_t next_account; /* the one that it switches to as it finishes, or 0 */
    /* Inside `store`: the account that it began in, or 0 if no change of account has come since. */
    int64_t first_account;

    /* For a call that was begun. `next` and `state` are read and changed inside `shared`. */
    struct call *next;
    enum call_state state;
    int32_t id;
    struct saveslot_thread *thread;
};

typedef void call_function(struct call *call);

struct call_kind {
    enum {
        NEEDS_NOTHING, /* it waits for rounds, or borrows the link when it needs it */
        NEEDS_CLIENT,  /* any client that is signed in */
        NEEDS_LINK
    } needs;
    bool changes_player; /* so it may not be open beside a call that has a `finish` */
    call_function *run;
    call_function *finish; /* if `run` succeeded: on the game's thread, still holding the link */
};

/* Runs `request` with a signed-in client, if it can beside the round in progress. */
void saveslot_call_with_client(struct call *call, call_function *request);
/* Holding the link: signs a token out, if the server can be reached soon. */
void saveslot_call_end_session(const struct task *task, const char *token);

call_function saveslot_call_refresh, saveslot_call_fetch, saveslot_call_flush, saveslot_call_start,
    saveslot_call_restore;
call_function saveslot_call_templates, saveslot_call_history, saveslot_call_achievements,
    saveslot_call_leaderboard, saveslot_call_profile, saveslot_call_set_display_name,
    saveslot_call_pairing_code, saveslot_call_identities, saveslot_call_link, saveslot_call_unlink;
call_function saveslot_call_sign_in, saveslot_call_finish_sign_in, saveslot_call_register,
    saveslot_call_sign_out, saveslot_call_finish_sign_out, saveslot_call_erase,
    saveslot_call_finish_erase, saveslot_call_open_client;

#endif
