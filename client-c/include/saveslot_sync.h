/*
 * saveslot_sync.h: what a program uses, from C99 or C++. Saves and progress go to a store on this
 * device, and background threads keep that in step with the server.
 *
 *     saveslot_sync *sync;
 *     saveslot_sync_open(&(saveslot_sync_options){.folder = "saves", .server = url}, &sync);
 *     saveslot_sync_refresh(sync, 3000);                 // at launch
 *     saveslot_sync_load(sync, "quick", &save);          // SAVESLOT_NO_SAVE, SAVESLOT_NOT_SYNCED
 *     saveslot_sync_save(sync, "quick", bytes, size);    // on disk if it gives SAVESLOT_OK
 *     while (saveslot_sync_poll(sync, &event)) { ... }   // once a frame
 *     saveslot_sync_flush(sync, 3000);                   // when quitting
 *     saveslot_sync_close(sync);
 *
 * The conventions of saveslot.h hold: zero is the default, inputs are copied, and saveslot_free()
 * releases a result. One thread at a time may use a handle, except that any thread may poll and
 * get the state. A call marked [frame] never waits for the disk; only one marked [network] waits
 * for the server.
 */
#ifndef SAVESLOT_SYNC_H
#define SAVESLOT_SYNC_H

#include "saveslot.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct saveslot_sync saveslot_sync;

/* ---- Saves ---- */

typedef struct saveslot_sync_file {
    const char *path; /* default "save" */
    const void *data;
    size_t size;
} saveslot_sync_file;

typedef struct saveslot_sync_draft {
    const saveslot_sync_file *files;
    size_t file_count;
    const char *label; /* cut to 512 bytes. Here and in `meta`, what is not UTF-8 is Latin-1 */
    const char *meta;  /* a JSON object */
    double playtime, progress;

    bool permadeath; /* for a new game; it then holds for the whole run */
    bool new_game;   /* it continues nothing, whatever was played in the slot before */
    bool replace;    /* a new game, in place of what the slot holds */
    bool keep_both;  /* if it continues nothing and the slot holds a save, make a conflict */
    bool resolve;    /* a merge of the sides of the slot's conflict, which it settles */
    bool queued;     /* [frame]: copy it and return; it reaches the disk moments later */

    /* The id of the save that this one continues. Default: the last that was loaded or saved. */
    int64_t continues;
    /*
     * If it continues nothing: a new game in place of this device's own last save, which stays in
     * history. Against another device's save, or a run, as `keep_both`. So it is never refused.
     */
    bool replace_own;
} saveslot_sync_draft;

typedef struct saveslot_sync_info {
    int64_t id; /* names this copy in this store; 0 if it has not been downloaded yet */
    const char *slot, *label, *meta, *build, *device;
    const char *saved_at; /* by the server's clock; NULL until it is stored there */
    const char *rev;      /* NULL while it is stored only here */
    const char *refusal;  /* why the server has not taken it, or NULL */
    double playtime, progress;
    uint64_t size;
    int32_t format;
    bool permadeath;
    bool conflict; /* the slot has sides to choose from */
    /* Among the sides of a conflict: */
    bool mine;     /* the one that saveslot_sync_load() gives */
    bool deleted;  /* this side deleted the slot */
    bool ancestor; /* where the sides parted; it comes last, if the server still has it */

    bool outdated;         /* the server is known to have a newer one, which is not here yet */
    const char *played_at; /* when the program saved it, however much later it was sent; or NULL */
} saveslot_sync_info;

typedef struct saveslot_sync_infos {
    const saveslot_sync_info *items;
    size_t count;
} saveslot_sync_infos;

typedef enum saveslot_sync_recovery {
    SAVESLOT_INTACT,
    SAVESLOT_FROM_SERVER,  /* the save was damaged, and this is the server's copy */
    SAVESLOT_FROM_PREVIOUS /* the save was damaged, and this is the one before it */
} saveslot_sync_recovery;

typedef struct saveslot_sync_loaded {
    const void *data; /* of the file "save", or of the only file; else NULL */
    size_t size;
    const saveslot_sync_file *files; /* sorted by path; a NUL follows each one's bytes */
    size_t file_count;
    saveslot_sync_info info; /* `format` is the one it was saved in, before any upgrade */
    saveslot_sync_recovery recovery;
} saveslot_sync_loaded;

/* Turns a save of format `from` into one of `from + 1`, with saveslot_sync_set_file(). */
typedef bool (*saveslot_sync_upgrade)(void *user, int32_t from, saveslot_sync_loaded *save);

/* ---- Opening ---- */

typedef struct saveslot_sync_options {
    const char *folder; /* required: the store's own folder, made if need be */
    const char *server; /* NULL keeps everything on this device, until a later launch names one */
    const char *game;   /* default "default" */
    const char *device, *build; /* shown to the player and the operator beside each save */

    int32_t format;                        /* of the saves that this build writes */
    const saveslot_sync_upgrade *upgrades; /* [n] upgrades format n; NULL where none is needed */
    size_t upgrade_count;
    void *user;

    const void *seal_key; /* 16 bytes or more: saves on this device are encrypted and signed */
    size_t seal_key_size;
    bool seal_existing; /* accept a store that was made without a key, and seal it */

    saveslot_policy on_conflict; /* default: keep both */
    int refresh_interval_ms;     /* default 60 s; negative for only when asked */
    const char *ca_file;
    bool allow_plain_http;
    /* Such as the SteamID, which is known offline too. Each user gets a store of their own. */
    const char *platform_user;

    saveslot_host host;
    bool no_threads;       /* start none: the program calls saveslot_sync_step() */
    bool keep_old_formats; /* load and peek run no upgrades: `info.format` says what they give */
} saveslot_sync_options;

/* Unless memory ran out, *sync is set even on failure, for its problem; close it either way. */
SAVESLOT_API saveslot_status saveslot_sync_open(const saveslot_sync_options *options,
                                                saveslot_sync **sync);
/* Puts what is queued on disk, and does not wait for the server. */
SAVESLOT_API void saveslot_sync_close(saveslot_sync *sync);
/* Puts what is queued on disk now, as when the system is about to suspend the program. */
SAVESLOT_API saveslot_status saveslot_sync_persist(saveslot_sync *sync);
/* Why the latest call did not succeed. Valid until the next call. */
SAVESLOT_API const saveslot_problem *saveslot_sync_problem(const saveslot_sync *sync);

/* ---- Slots ---- */

/*
 * A save continues the one that the program last loaded or saved in that slot. If it continues
 * nothing, and the slot holds a save, the result is SAVESLOT_CONFLICT unless `replace` or
 * `keep_both` is set (a queued save keeps both). `id` may be NULL, and is 0 for a queued save.
 */
SAVESLOT_API saveslot_status saveslot_sync_write(saveslot_sync *sync, const char *slot,
                                                 const saveslot_sync_draft *draft, int64_t *id);
/* The short form: one file. */
SAVESLOT_API saveslot_status saveslot_sync_save(saveslot_sync *sync, const char *slot,
                                                const void *data, size_t size);
/* Loads and upgrades. Only if the save is damaged does it ask the server, for a few seconds. */
SAVESLOT_API saveslot_status saveslot_sync_load(saveslot_sync *sync, const char *slot,
                                                saveslot_sync_loaded **save);
/* Any copy, such as a cover or a side of a conflict, without continuing from it. */
SAVESLOT_API saveslot_status saveslot_sync_peek(saveslot_sync *sync, int64_t id,
                                                saveslot_sync_loaded **save);
/* For upgrades: replaces or adds a file, or removes it if `data` is NULL. */
SAVESLOT_API saveslot_status saveslot_sync_set_file(saveslot_sync_loaded *save, const char *path,
                                                    const void *data, size_t size);
/* By name. Until the state says `refreshed`, the server may have more. */
SAVESLOT_API saveslot_status saveslot_sync_list(saveslot_sync *sync, saveslot_sync_infos **slots);
/* One slot, as the list would show it; or SAVESLOT_NO_SAVE or SAVESLOT_NOT_SYNCED. */
SAVESLOT_API saveslot_status saveslot_sync_describe(saveslot_sync *sync, const char *slot,
                                                    saveslot_sync_info **info);
/*
 * A save or a side that has arrived since the program last loaded, listed or described the slot
 * survives this, as it does `replace`. If the program saw none there, the result is
 * SAVESLOT_NO_SAVE.
 */
SAVESLOT_API saveslot_status saveslot_sync_delete(saveslot_sync *sync, const char *slot);
/* [network] Starts a playthrough in an empty slot from one of the operator's templates. */
SAVESLOT_API saveslot_status saveslot_sync_start(saveslot_sync *sync, const char *slot,
                                                 const char *template_name, bool permadeath);

/* The sides of a slot's conflict: none if it has no conflict. */
SAVESLOT_API saveslot_status saveslot_sync_sides(saveslot_sync *sync, const char *slot,
                                                 saveslot_sync_infos **sides);
/*
 * Settles it for one side; the others stay in the server's history. Load again afterwards. This and
 * a `resolve` draft give SAVESLOT_CONFLICT if the sides have changed since the program asked for
 * them.
 */
SAVESLOT_API saveslot_status saveslot_sync_choose(saveslot_sync *sync, int64_t id);

/* ---- Progress: what the server last said, with this device's changes on top ---- */

/* [frame] On disk within a second, or with the next save. Kept to six decimal places. */
SAVESLOT_API saveslot_status saveslot_sync_update_stat(saveslot_sync *sync, const char *name,
                                                       const char *scope,
                                                       saveslot_operation operation, double value);
/* [frame] A NULL scope gives the total. A stat with no value gives its default, or 0. */
SAVESLOT_API double saveslot_sync_stat(saveslot_sync *sync, const char *name, const char *scope);

/* On disk when it returns. */
SAVESLOT_API saveslot_status saveslot_sync_unlock(saveslot_sync *sync, const char *achievement);
/* [frame] */
SAVESLOT_API bool saveslot_sync_is_unlocked(saveslot_sync *sync, const char *achievement);

typedef enum saveslot_entry_state {
    SAVESLOT_ENTRY_ABSENT,
    SAVESLOT_ENTRY_NEW,
    SAVESLOT_ENTRY_SEEN
} saveslot_entry_state;

/* [frame] Both. An entry only moves forward, and is queued as a stat is. */
SAVESLOT_API saveslot_status saveslot_sync_note(saveslot_sync *sync, const char *journal,
                                                const char *entry, saveslot_entry_state state);
SAVESLOT_API saveslot_entry_state saveslot_sync_entry(saveslot_sync *sync, const char *journal,
                                                      const char *entry);

/*
 * `json` is a value other than an object, such as "true" or "\"fr\""; NULL returns to the default.
 * A `this_device` value is never sent, and hides the synced one. On disk when it returns.
 */
SAVESLOT_API saveslot_status saveslot_sync_set_setting(saveslot_sync *sync, const char *name,
                                                       const char *json, bool this_device);
/* [frame] JSON that is valid until the next call, or `fallback` if there is no value. */
SAVESLOT_API const char *saveslot_sync_setting(saveslot_sync *sync, const char *name,
                                               const char *fallback);

/* ---- Syncing ---- */

/* [network] Each returns early if the server is out of reach, and the work goes on regardless. */
/* Sends what waits, and fetches what changed. */
SAVESLOT_API saveslot_status saveslot_sync_refresh(saveslot_sync *sync, int timeout_ms);
/* Fetches one slot ahead of all else, and waits for no other. SAVESLOT_OK even if it is empty. */
SAVESLOT_API saveslot_status saveslot_sync_fetch(saveslot_sync *sync, const char *slot,
                                                 int timeout_ms);
/* SAVESLOT_OK means that nothing is left only on this device. */
SAVESLOT_API saveslot_status saveslot_sync_flush(saveslot_sync *sync, int timeout_ms);

typedef enum saveslot_sync_work {
    SAVESLOT_ALL_WORK, /* [network] */
    SAVESLOT_DISK_WORK /* only putting what is queued on disk */
} saveslot_sync_work;

/*
 * With `no_threads`, does the work that is due: at most one round of syncing. Returns the
 * milliseconds until more of that kind is due, or INT32_MAX if none is planned. Any other call may
 * bring that forward. Refresh and flush then run their rounds on the caller's thread, and a round
 * that they cut short is left to a later step.
 *
 * While the host's HTTP or sleep function is waiting, the program may make any call but
 * saveslot_sync_close(). A step then does only disk work, a refresh or a flush times out at once,
 * and other [network] calls give SAVESLOT_RETRY_LATER with the code "busy".
 */
SAVESLOT_API int32_t saveslot_sync_step(saveslot_sync *sync, saveslot_sync_work work);

/* For saveslot_sync_begin(). Beside each are the fields that it reads, and then its result, if it
 * has one. */
typedef enum saveslot_call_type {
    SAVESLOT_CALL_REFRESH,
    SAVESLOT_CALL_FETCH, /* slot */
    SAVESLOT_CALL_FLUSH,
    SAVESLOT_CALL_START,            /* slot, name (the template's), permadeath */
    SAVESLOT_CALL_TEMPLATES,        /* saveslot_versions */
    SAVESLOT_CALL_HISTORY,          /* slot; saveslot_versions */
    SAVESLOT_CALL_RESTORE,          /* slot, version. Load again afterwards */
    SAVESLOT_CALL_ACHIEVEMENTS,     /* saveslot_achievements */
    SAVESLOT_CALL_LEADERBOARD,      /* name, query, friends; saveslot_leaderboard */
    SAVESLOT_CALL_PROFILE,          /* saveslot_player */
    SAVESLOT_CALL_SET_DISPLAY_NAME, /* name; saveslot_player */
    SAVESLOT_CALL_PAIRING_CODE,     /* saveslot_pairing */
    SAVESLOT_CALL_SIGN_IN,          /* credentials, guest_data */
    SAVESLOT_CALL_REGISTER,         /* credentials (username and password); saveslot_account */
    SAVESLOT_CALL_SIGN_OUT,
    SAVESLOT_CALL_IDENTITIES, /* saveslot_identities */
    SAVESLOT_CALL_LINK,       /* credentials (provider and ticket): one more way in */
    SAVESLOT_CALL_UNLINK,     /* credentials (provider) */
    SAVESLOT_CALL_ERASE       /* the player, for good: on the server and on this device */
} saveslot_call_type;

typedef struct saveslot_sync_transfer {
    char slot[129];
    bool is_upload;
    uint64_t done_bytes, total_bytes; /* the total shrinks if only a part has to travel */
} saveslot_sync_transfer;

/* [frame] The slot's upload, or its download, begun or waiting; with NULL, any slot's. */
SAVESLOT_API bool saveslot_sync_get_transfer(saveslot_sync *sync, const char *slot,
                                             saveslot_sync_transfer *transfer);

typedef enum saveslot_event_type {
    SAVESLOT_EVENT_SYNCED,         /* the slot's latest save is stored on the server */
    SAVESLOT_EVENT_CHANGED,        /* another device changed the slot; with no name, the progress */
    SAVESLOT_EVENT_CONFLICT,       /* the slot's sides are here to choose from */
    SAVESLOT_EVENT_UNLOCKED,       /* earned here; `detail` is its name, if known */
    SAVESLOT_EVENT_OFFLINE,        /* syncing is interrupted, and will be retried */
    SAVESLOT_EVENT_ONLINE,         /* it works, for the first time or again */
    SAVESLOT_EVENT_SIGN_IN_NEEDED, /* everything waits on this device until then */
    SAVESLOT_EVENT_REFUSED,        /* a save stays here; a deletion or progress is dropped */
    SAVESLOT_EVENT_DAMAGED,        /* a save on this device failed its checks */
    SAVESLOT_EVENT_DISK_ERROR,     /* what is queued can't be written yet */
    SAVESLOT_EVENT_FINISHED,       /* a call has ended: pass `call` to saveslot_sync_finish() */
    SAVESLOT_EVENT_DENIED,         /* the server answers, but not to this player or game */
    SAVESLOT_EVENT_FIELD_DROPPED   /* a save was kept without the unusable field in `code` */
} saveslot_event_type;

typedef struct saveslot_sync_event {
    saveslot_event_type type;
    char name[129];               /* the slot, achievement, stat, journal or setting; or "" */
    char code[64], detail[512];   /* the reason, as in a saveslot_problem; or "" */
    int32_t call;                 /* for SAVESLOT_EVENT_FINISHED: its id, */
    saveslot_call_type call_type; /* and what it was */
} saveslot_sync_event;

/* [frame] Takes the next event; false if there is none. */
SAVESLOT_API bool saveslot_sync_poll(saveslot_sync *sync, saveslot_sync_event *event);

typedef struct saveslot_sync_state {
    char player_id[64]; /* to show, for support; "" until the first sign-in */
    char username[320]; /* "" if the player has none */
    bool guest;         /* nothing but its devices leads to the account */
    bool online, sign_in_needed;
    bool refreshed; /* the server's list of slots has been seen since opening or signing in */
    int64_t pending_saves, pending_updates; /* not yet stored on the server */
    char code[64], detail[512];             /* why the latest sync fell short, or "" */
    saveslot_traffic traffic;
} saveslot_sync_state;

/* [frame] */
SAVESLOT_API void saveslot_sync_get_state(saveslot_sync *sync, saveslot_sync_state *state);

/* ---- Accounts: a device starts as a guest, and each account's data stays apart ---- */

/* When the account changes, the program has loaded and seen nothing. List or load again. */

/* What becomes of a guest's saves and progress when the device signs in to an account. */
typedef enum saveslot_guest_data {
    SAVESLOT_GUEST_ASK,   /* if there are any, refuse with the code "guest_has_data" */
    SAVESLOT_GUEST_MERGE, /* they join the account's */
    SAVESLOT_GUEST_KEEP   /* they stay the guest's, and come back on signing out */
} saveslot_guest_data;

/*
 * [network] With a username and password; with those and a recovery code, to set that password;
 * with a pairing code; with a provider and its ticket; or with a token from the studio's own back
 * end. The rest of `credentials` is not read. With none of them, a player whom
 * the server no longer knows starts afresh there, and sends what this device holds.
 */
SAVESLOT_API saveslot_status saveslot_sync_sign_in(saveslot_sync *sync,
                                                   const saveslot_credentials *credentials,
                                                   saveslot_guest_data guest_data);
/* [network] Gives the guest a username and password. Show the player the recovery codes. */
SAVESLOT_API saveslot_status saveslot_sync_register(saveslot_sync *sync, const char *username,
                                                    const char *password,
                                                    saveslot_account **account);
/* [network] An account can sign out offline too. What is unsent waits for the player's return. */
SAVESLOT_API saveslot_status saveslot_sync_sign_out(saveslot_sync *sync);
/*
 * [network] A blocking client of the caller's own, signed in as the player: for pairing codes,
 * leaderboards, history, restores and the rest of saveslot.h. Release it with saveslot_close().
 */
SAVESLOT_API saveslot_status saveslot_sync_client(saveslot_sync *sync, saveslot_client **client);

/* ---- Network calls that don't wait ---- */

typedef struct saveslot_sync_call {
    saveslot_call_type type;
    int timeout_ms; /* default 30 s */
    const char *slot, *name, *version;
    bool permadeath;
    saveslot_leaderboard_query query;
    const saveslot_friends *friends; /* NULL for the whole board */
    saveslot_credentials credentials;
    saveslot_guest_data guest_data;
} saveslot_sync_call;

/*
 * [frame] Starts a call, or with `no_threads`, has the next step run it. On success it ends in
 * exactly one SAVESLOT_EVENT_FINISHED, unless the handle is closed first. Up to 64 may be open.
 */
SAVESLOT_API saveslot_status saveslot_sync_begin(saveslot_sync *sync,
                                                 const saveslot_sync_call *call, int32_t *id);
/* [frame] It ends with SAVESLOT_CANCELLED, unless it had ended. The server may still have acted. */
SAVESLOT_API void saveslot_sync_cancel(saveslot_sync *sync, int32_t id);
/*
 * Call this once for each such event. It returns the call's status, and its result through
 * `result`, which may be NULL. A change of account takes effect here, so that nothing saved
 * meanwhile goes to the wrong player; until then, syncing waits.
 */
SAVESLOT_API saveslot_status saveslot_sync_finish(saveslot_sync *sync, int32_t id, void **result);

#ifdef __cplusplus
}
#endif

#endif
