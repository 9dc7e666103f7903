/*
 * saveslot.h: blocking calls that mirror the server's API, for C99 and C++. A game that must not
 * wait for the network wants saveslot_sync.h instead.
 *
 *     saveslot_client *client;
 *     saveslot_open(&(saveslot_options){.server = "https://saves.example.com"}, &client);
 *     saveslot_sign_in(client, &(saveslot_credentials){.device_key = key}, NULL);
 *     saveslot_save(client, "quick", NULL, bytes, size, NULL);
 *     saveslot_close(client);
 *
 * - One thread at a time may use a client. Clients share nothing, and never print or abort.
 * - Zero and NULL in an input struct mean "the default". Inputs are borrowed for the call only.
 * - Text is UTF-8, file names included. Hashes are 64 lower-case hex digits of SHA-256.
 * - A call's last parameter receives its result, unless it is NULL. It is set to NULL on failure.
 *   One saveslot_free() releases a result and all that it points to. Text that is unset is NULL.
 * - `json` in a result is the server's own description of it, with every number exact.
 * - Where a call takes a `version`, a number, a rev or "head" will do; NULL is "head".
 */
#ifndef SAVESLOT_H
#define SAVESLOT_H

#include "saveslot_host.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(SAVESLOT_BUILDING_DLL)
#define SAVESLOT_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SAVESLOT_API __attribute__((visibility("default")))
#else
#define SAVESLOT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Outcomes ---- */

typedef enum saveslot_status {
    SAVESLOT_OK,
    SAVESLOT_UNCHANGED, /* what the caller has is still current */

    /* The server answered, and stored nothing. */
    SAVESLOT_NO_SAVE,        /* the server itself says that the slot holds no save */
    SAVESLOT_CONFLICT,       /* the slot has moved on, or has open conflicts: see the problem */
    SAVESLOT_REFUSED,        /* the same request would be refused again: see the problem's code */
    SAVESLOT_SIGN_IN_NEEDED, /* the token or the credentials are missing, wrong or retired */

    /* Worth trying again. A write may have been stored, so repeat it with the same key. */
    SAVESLOT_RETRY_LATER, /* the server is busy, full or failing: see retry_after_seconds */
    SAVESLOT_OFFLINE,     /* no complete answer arrived, or TLS could not be verified */
    SAVESLOT_BAD_REPLY,   /* the answer is not the server's (a proxy's page), or is damaged */
    SAVESLOT_CANCELLED,   /* the progress callback returned false */

    /* Faults on this side. */
    SAVESLOT_INVALID,    /* an argument is wrong */
    SAVESLOT_FILE_ERROR, /* a local file could not be read or written */
    SAVESLOT_NO_MEMORY,

    /* From saveslot_sync.h only, but for a timeout. */
    SAVESLOT_NOT_SYNCED,   /* nothing is here, and whether the server has a save is not yet known */
    SAVESLOT_TIMED_OUT,    /* a refresh or a flush goes on in the background */
    SAVESLOT_DAMAGED,      /* what is on this device fails its checks, and no copy is in reach */
    SAVESLOT_INCOMPATIBLE, /* a newer format, or the store of another game or seal key */
    SAVESLOT_IN_USE        /* another copy of the game has the store open */
} saveslot_status;

/* A static name such as "no_save". */
SAVESLOT_API const char *saveslot_status_name(saveslot_status status);

SAVESLOT_API void saveslot_free(void *result);

/* ---- Numbers ---- */

/* A number as JSON writes it, such as {"1.5"}: exact, and the same in any locale. "" is unset. */
typedef struct saveslot_number {
    char text[48];
} saveslot_number;

SAVESLOT_API saveslot_number saveslot_number_from_integer(int64_t value);
/* The shortest text that reads back as `value`. Calls refuse the text of a NaN or an infinity. */
SAVESLOT_API saveslot_number saveslot_number_from_double(double value);
/* Both give 0 for an unset number. The integer drops any fraction, and saturates. */
SAVESLOT_API int64_t saveslot_number_to_integer(saveslot_number number);
SAVESLOT_API double saveslot_number_to_double(saveslot_number number);

/* ---- The client ---- */

typedef struct saveslot_client saveslot_client;

typedef enum saveslot_phase {
    SAVESLOT_WAITING,   /* for an answer, or before resuming; `done` and `total` are 0 */
    SAVESLOT_PREPARING, /* hashing and compressing */
    SAVESLOT_SENDING,
    SAVESLOT_RECEIVING
} saveslot_phase;

/*
 * Runs on the calling thread, about ten times a second or more, with bytes so far and in all (0
 * if unknown). Returning false ends the call with SAVESLOT_CANCELLED. Of the client, it
 * may only read the traffic and the bookmark.
 */
typedef bool (*saveslot_progress_callback)(void *user, saveslot_phase phase, uint64_t done,
                                           uint64_t total);

typedef struct saveslot_options {
    const char *server; /* default "http://127.0.0.1:8080"; with no scheme, HTTPS off loopback */
    const char *game;   /* for signing in; default "default" */
    const char *token;  /* from an earlier sign-in, or an operator's */

    const char *ca_file;   /* certificates to trust in place of the system's */
    bool allow_plain_http; /* to hosts other than loopback */

    int connect_timeout_ms; /* default 10 s */
    int stall_timeout_ms;   /* give up on a request once no byte has moved for this long; 60 s */
    int resume_timeout_ms;  /* keep trying to resume a cut transfer; 30 s, negative for never */
    const char *upload_bookmark; /* from saveslot_upload_bookmark() in an earlier process */

    saveslot_progress_callback on_progress;
    void *user;

    /* With an operator's token, one of: */
    const char *act_as_player; /* every call acts as the player with this id */
    const char *templates_of;  /* the slot calls work on this game's templates */

    saveslot_host host;
    /* For large uploads, except on Windows. Default: TMPDIR or /var/tmp, which Android may lack. */
    const char *temporary_folder;
} saveslot_options;

/*
 * Sends nothing. `options` may be NULL. Unless memory ran out, *client is set even on failure, so
 * that saveslot_last_problem() can say why; close it either way.
 */
SAVESLOT_API saveslot_status saveslot_open(const saveslot_options *options,
                                           saveslot_client **client);
SAVESLOT_API void saveslot_close(saveslot_client *client);

/* Signing in sets the token too. NULL forgets it. */
SAVESLOT_API saveslot_status saveslot_set_token(saveslot_client *client, const char *token);

/*
 * Ends each later call with SAVESLOT_TIMED_OUT once it has taken this long; 0 lifts the limit. A
 * write may still have been stored, so repeat it with the same key.
 */
SAVESLOT_API void saveslot_set_timeout(saveslot_client *client, int timeout_ms);

/* The server's address in its normal form, owned by the client. */
SAVESLOT_API const char *saveslot_server(const saveslot_client *client);

typedef struct saveslot_problem {
    saveslot_status status;
    int http_status;     /* 0 if no answer arrived */
    const char *code;    /* never NULL: the server's, such as "stale_base", or the status's name */
    const char *detail;  /* never NULL: a sentence for people */
    const char *pointer; /* the JSON pointer of the item at fault, or NULL */
    const struct saveslot_version *head; /* what a conflicting write met, or NULL */
    int retry_after_seconds;             /* 0 if none was named */
    const char *json;                    /* the server's whole problem, or NULL */
} saveslot_problem;

/*
 * Why the latest call did not succeed. Never NULL. It is valid until the next call on the client,
 * to which its `head` may be an argument.
 */
SAVESLOT_API const saveslot_problem *saveslot_last_problem(const saveslot_client *client);

/* Totals since the client was opened. Bytes are those of bodies, as they crossed the network. */
typedef struct saveslot_traffic {
    uint64_t requests, sent_bytes, received_bytes;
} saveslot_traffic;

SAVESLOT_API saveslot_traffic saveslot_get_traffic(const saveslot_client *client);

/* ---- Players ---- */

enum {
    SAVESLOT_KEY_BYTES = 65 /* 64 hex digits and a NUL */
};

/* Makes a random secret, fit to be a device key or an idempotency key. */
SAVESLOT_API saveslot_status saveslot_new_key(char key[SAVESLOT_KEY_BYTES]);

typedef struct saveslot_credentials {
    const char *device_key; /* alone, it signs a guest in; with more, it ties this device in */
    const char *device;     /* a name for people, such as "Deck" */
    const char *username, *password;
    const char *pairing_code;
    const char *recovery_code; /* for saveslot_reset_password() */
    bool must_exist;           /* refuse an unknown key or identity; make no new player */
    bool merge;                /* move the data of this key's guest into the account */
    bool while_banned;         /* admit a banned player too, who can then only export and erase */
    /* A provider's name, and an ID token or the hex of a Steam ticket: see docs/providers.md. */
    const char *provider, *ticket;
    const char *token; /* for saveslot_sync_sign_in(): a player's, from the studio's own back end */
} saveslot_credentials;

typedef struct saveslot_player {
    const char *id, *game, *username, *display_name, *created_at;
    bool guest;
    /* From saveslot_get_player() and saveslot_set_display_name() only: */
    uint64_t stored_bytes, stored_bytes_limit, slots, slots_limit, file_bytes_limit;
    const char *json;
} saveslot_player;

typedef struct saveslot_account {
    saveslot_player player;
    const char *token, *session_id; /* NULL from saveslot_set_credentials() */
    bool created;
    const char *const *recovery_codes; /* shown once, when a player first gets a password */
    size_t recovery_code_count;
    const char *json;
} saveslot_account;

SAVESLOT_API saveslot_status saveslot_sign_in(saveslot_client *client,
                                              const saveslot_credentials *credentials,
                                              saveslot_account **account);
SAVESLOT_API saveslot_status saveslot_register(saveslot_client *client,
                                               const saveslot_credentials *credentials,
                                               saveslot_account **account);
/* `password` is the new one. Other devices are signed out. */
SAVESLOT_API saveslot_status saveslot_reset_password(saveslot_client *client,
                                                     const saveslot_credentials *credentials,
                                                     saveslot_account **account);
/* A guest gains a username and password; or, with `old_password`, the password changes. */
SAVESLOT_API saveslot_status saveslot_set_credentials(saveslot_client *client, const char *username,
                                                      const char *password,
                                                      const char *old_password,
                                                      saveslot_account **account);

typedef struct saveslot_identity {
    const char *provider, *subject, *linked_at;
} saveslot_identity;

typedef struct saveslot_identities {
    const saveslot_identity *items;
    size_t count;
    const char *json;
} saveslot_identities;

SAVESLOT_API saveslot_status saveslot_list_identities(saveslot_client *client,
                                                      saveslot_identities **identities);
/* Lets the ticket's account sign in as this player. */
SAVESLOT_API saveslot_status saveslot_link_identity(saveslot_client *client, const char *provider,
                                                    const char *ticket,
                                                    saveslot_identities **identities);
/* Refused as "last_way_in" if the player would have no other. */
SAVESLOT_API saveslot_status saveslot_unlink_identity(saveslot_client *client,
                                                      const char *provider);

typedef struct saveslot_pairing {
    const char *code, *expires_at, *json;
} saveslot_pairing;

SAVESLOT_API saveslot_status saveslot_new_pairing_code(saveslot_client *client,
                                                       saveslot_pairing **pairing);

SAVESLOT_API saveslot_status saveslot_get_player(saveslot_client *client, saveslot_player **player);
/* NULL clears the name. */
SAVESLOT_API saveslot_status saveslot_set_display_name(saveslot_client *client, const char *name,
                                                       saveslot_player **player);
/* All of the player's data as a zip. An old `to_file` is replaced only by a whole new one. */
SAVESLOT_API saveslot_status saveslot_export(saveslot_client *client, const char *to_file);
/* Erases the account and all its data, for good. */
SAVESLOT_API saveslot_status saveslot_erase_player(saveslot_client *client);

typedef struct saveslot_session {
    const char *id, *device, *created_at, *last_seen;
    bool current;
    /* The last write that this device was refused, or NULLs. */
    const char *refused_at, *refused_slot, *refused_code, *refused_detail;
} saveslot_session;

typedef struct saveslot_sessions {
    const saveslot_session *items;
    size_t count;
    const char *json;
} saveslot_sessions;

SAVESLOT_API saveslot_status saveslot_list_sessions(saveslot_client *client,
                                                    saveslot_sessions **sessions);
/* A NULL id is this device. `abandon` allows it for a guest's last device, which strands them. */
SAVESLOT_API saveslot_status saveslot_sign_out(saveslot_client *client, const char *session_id,
                                               bool abandon);

/* ---- Progress ---- */

typedef enum saveslot_operation {
    SAVESLOT_ADD,
    SAVESLOT_SET,
    SAVESLOT_MAX,
    SAVESLOT_MIN
} saveslot_operation;

typedef struct saveslot_stat_update {
    const char *name, *scope; /* the scope is optional */
    saveslot_operation operation;
    saveslot_number value;
} saveslot_stat_update;

typedef struct saveslot_journal_entry {
    const char *journal, *entry;
    const char *state; /* "new" or "seen" */
} saveslot_journal_entry;

/* All of it applies, or none. */
typedef struct saveslot_updates {
    const saveslot_stat_update *stats;
    size_t stat_count;
    const char *const *unlocks;
    size_t unlock_count;
    const saveslot_journal_entry *entries;
    size_t entry_count;
    const char *json; /* in place of the above: the body of POST /v1/progress */
} saveslot_updates;

typedef struct saveslot_stat {
    const char *name, *scope; /* in a list of stats, a NULL scope marks the total */
    saveslot_number value;
} saveslot_stat;

typedef struct saveslot_applied {
    const saveslot_stat *stats; /* the new values */
    size_t stat_count;
    const char *const *unlocked; /* the achievements that this call unlocked */
    size_t unlocked_count;
    const saveslot_journal_entry *discovered;
    size_t discovered_count;
    const char *json;
} saveslot_applied;

/* Every write takes an idempotency key. For NULL, one is made that covers this call alone. */
SAVESLOT_API saveslot_status saveslot_update_progress(saveslot_client *client,
                                                      const saveslot_updates *updates,
                                                      const char *idempotency_key,
                                                      saveslot_applied **applied);

typedef struct saveslot_stats {
    const saveslot_stat *items; /* each stat's total, then its scopes */
    size_t count;
    const char *json;
} saveslot_stats;

SAVESLOT_API saveslot_status saveslot_get_stats(saveslot_client *client, saveslot_stats **stats);

typedef struct saveslot_achievement {
    const char *id, *name, *description;
    const char *unlocked_at; /* NULL while locked */
    bool hidden;
    saveslot_number progress, target; /* 640 of 1000; unset if there is nothing to count */
    saveslot_number rarity;           /* the share of players who have it */
} saveslot_achievement;

typedef struct saveslot_achievements {
    const saveslot_achievement *items;
    size_t count;
    const char *json;
} saveslot_achievements;

SAVESLOT_API saveslot_status saveslot_get_achievements(saveslot_client *client,
                                                       saveslot_achievements **achievements);

typedef struct saveslot_journals {
    const saveslot_journal_entry *items;
    size_t count;
    const char *json;
} saveslot_journals;

SAVESLOT_API saveslot_status saveslot_get_journals(saveslot_client *client,
                                                   saveslot_journals **journals);

typedef struct saveslot_setting {
    const char *name;
    const char *json; /* its value, such as `true` or `"fr"` */
} saveslot_setting;

typedef struct saveslot_settings {
    const saveslot_setting *items;
    size_t count;
    const char *object; /* all of them, as one JSON object */
    const char *json;
} saveslot_settings;

SAVESLOT_API saveslot_status saveslot_get_settings(saveslot_client *client,
                                                   saveslot_settings **settings);
/* `patch` is a JSON merge patch (RFC 7396): null returns a setting to the game's default. */
SAVESLOT_API saveslot_status saveslot_patch_settings(saveslot_client *client, const char *patch,
                                                     const char *idempotency_key,
                                                     saveslot_settings **settings);

typedef struct saveslot_leaderboard_query {
    bool around_me;
    const char *period; /* default: the current one */
    const char *cursor; /* an earlier page's next_cursor */
    int limit;
} saveslot_leaderboard_query;

typedef struct saveslot_ranking {
    int64_t rank;
    bool estimated;
    const char *player_id, *display_name;
    saveslot_number value;
    const char *subject, *external_id; /* among friends, the one that was asked for; else NULL */
} saveslot_ranking;

typedef struct saveslot_leaderboard {
    const saveslot_ranking *items;
    size_t count;
    const saveslot_ranking *me; /* NULL if the player is not on the board */
    const char *next_cursor;
    const char *json;
} saveslot_leaderboard;

SAVESLOT_API saveslot_status saveslot_get_leaderboard(saveslot_client *client, const char *id,
                                                      const saveslot_leaderboard_query *query,
                                                      saveslot_leaderboard **leaderboard);

/* Up to 2,000 of each. Those who don't play the game are left out. */
typedef struct saveslot_friends {
    const char *const *player_ids;
    size_t player_count;
    const char *provider;        /* such as "steam" */
    const char *const *subjects; /* that provider's ids for them */
    size_t subject_count;
    const char *const *external_ids;
    size_t external_id_count;
} saveslot_friends;

/* The board among these players and the caller, whom its ranks alone count. */
SAVESLOT_API saveslot_status saveslot_get_friends_leaderboard(
    saveslot_client *client, const char *id, const saveslot_friends *friends,
    const saveslot_leaderboard_query *query, saveslot_leaderboard **leaderboard);

/* ---- Slots: looking ---- */

/* What the server keeps beside a file, for programs that copy real folders. No call acts on it. */
typedef struct saveslot_attributes {
    const char *name; /* its real path, percent-encoded, if no `path` can spell that. Unchecked */
    int64_t modified_us; /* since 1970; 0 if unknown. A change of this alone makes no version */
    bool read_only, executable;
} saveslot_attributes;

typedef struct saveslot_file {
    const char *path, *sha256;
    uint64_t size;
    bool shared; /* it follows a template */
    saveslot_attributes attributes;
} saveslot_file;

typedef struct saveslot_version {
    const char *slot, *rev, *parent;
    const char *playthrough; /* the id of its line of saves, within the slot */
    int64_t version;
    const char *saved_at, *played_at, *device, *label, *build;
    const char *meta; /* a JSON object */
    int32_t format;
    saveslot_number playtime, progress;
    uint64_t size;
    bool pinned;
    bool permadeath;      /* on a tombstone: it is the death of its playthrough */
    bool deleted;         /* a tombstone */
    bool conflict;        /* stored beside the head, and not yet resolved */
    const char *ancestor; /* of an open conflict and the head, if the server still holds it */
    const char *template_name, *template_rev;
    int64_t conflicts;          /* in the slot list: how many are open */
    const saveslot_file *files; /* sorted by path; none in the slot list or in a `head` */
    size_t file_count;
    const char *const *empty_folders; /* spelled like an attribute's `name`, and as unchecked */
    size_t empty_folder_count;

    /* From a write only: */
    const struct saveslot_version *head; /* NULL, unless another version is the head instead */
    const saveslot_applied *applied;     /* what its updates did, or NULL */

    const char *json;
} saveslot_version;

/* Lists are whole: the calls fetch every page. */
typedef struct saveslot_versions {
    const saveslot_version *items;
    size_t count;
    const char *etag; /* of the slot list; NULL if a proxy dropped it */
    const char *json;
} saveslot_versions;

/* With the `etag` of an earlier list, SAVESLOT_UNCHANGED if nothing has changed since. */
SAVESLOT_API saveslot_status saveslot_list_slots(saveslot_client *client, bool with_deleted,
                                                 const char *etag, saveslot_versions **slots);
/*
 * After saveslot_list_slots(), even if unchanged: a tag that changes with the player's progress or
 * settings. NULL if the server sent none. Owned by the client.
 */
SAVESLOT_API const char *saveslot_progress_tag(const saveslot_client *client);
/* Newest first. */
SAVESLOT_API saveslot_status saveslot_list_versions(saveslot_client *client, const char *slot,
                                                    saveslot_versions **versions);
SAVESLOT_API saveslot_status saveslot_list_templates(saveslot_client *client,
                                                     saveslot_versions **templates);
SAVESLOT_API saveslot_status saveslot_get_version(saveslot_client *client, const char *slot,
                                                  const char *version, saveslot_version **result);
/*
 * The same, with the same result. Of a long file list, only what differs from `known` is fetched.
 * That may be NULL, or an earlier result for this slot, of which `slot`, `rev` and `files` are
 * read.
 */
SAVESLOT_API saveslot_status saveslot_get_version_since(saveslot_client *client, const char *slot,
                                                        const char *version,
                                                        const saveslot_version *known,
                                                        saveslot_version **result);

/* ---- Slots: writing ---- */

/*
 * A file's bytes: on disk if `file` is set, else in memory if `data` is, else fetched by `read` if
 * that is, else known by hash.
 */
typedef struct saveslot_content {
    const void *data; /* "" for an empty file */
    size_t size;
    const char *file;
    const char *sha256; /* optional beside bytes */
    /*
     * Copies part of the `size` bytes, in any order and more than once; or sets errno, and fails.
     */
    bool (*read)(void *user, uint64_t offset, void *bytes, size_t size);
    void *user;
} saveslot_content;

typedef struct saveslot_upload {
    const char *path; /* inside the save; default "save" */

    /*
     * With a hash alone, content that the player already holds. A hash beside bytes is checked if
     * they have to be read.
     */
    saveslot_content content;

    /*
     * Optional: what this file held in a version that the server has. If the hashes are equal,
     * nothing is sent; with bytes, a delta is sent where that pays. If the server turns out to
     * lack it, the whole file goes instead.
     */
    saveslot_content previous;

    bool shared; /* with no content: keep the link to the template. In a template: share it */
    saveslot_attributes attributes;
} saveslot_upload;

typedef enum saveslot_policy {
    SAVESLOT_REJECT,    /* store nothing: SAVESLOT_CONFLICT */
    SAVESLOT_KEEP_BOTH, /* store it beside the head: SAVESLOT_OK, with `conflict` and `head` set */
    SAVESLOT_OVERWRITE,
    SAVESLOT_HIGHER_PLAYTIME,
    SAVESLOT_HIGHER_PROGRESS
} saveslot_policy;

typedef struct saveslot_write {
    /* Exactly one source: files, a version to restore or copy, or a template. */
    const saveslot_upload *files;
    size_t file_count;
    const char *from_version, *from_slot; /* from_slot defaults to the slot being written */
    const char *template_name;

    /*
     * Optional, as for saveslot_get_version_since(): of `files`, only what differs from it is sent.
     * Give the same when repeating a write.
     */
    const saveslot_version *known;

    const char *base;            /* the rev that this save continues; NULL for a new slot */
    saveslot_policy on_conflict; /* if the slot has moved on from `base` */
    const char *const *resolves; /* the open conflicts that this write settles */
    size_t resolve_count;

    /*
     * The id of the playthrough that this save belongs to. For a new game, make one up: 1 to 64
     * letters, digits, '-' or '_'. With NULL, the server infers it. Take the next from the result.
     */
    const char *playthrough;

    const char *label, *build, *played_at;
    saveslot_number age_ms; /* how long ago it was played; the server works out `played_at` */
    const char *meta;       /* a JSON object */
    int32_t format;
    saveslot_number playtime, progress;
    bool permadeath, allow_downgrade;

    const saveslot_updates *updates; /* applied with the save, or not at all */
    const char *idempotency_key;

    /*
     * Optional: runs once every file has been read, before anything is sent. A caller that finds
     * that the files changed meanwhile returns false, which gives SAVESLOT_CANCELLED.
     */
    bool (*confirm)(void *user);
    void *user;

    /* If this is NULL and no file has attributes, the version takes both from its base. */
    const char *const *empty_folders;
    size_t empty_folder_count;
} saveslot_write;

/*
 * Stores a version atomically. Large saves, and any that a proxy finds too large, go as resumable
 * uploads; memory stays bounded, with the excess in a temporary file.
 */
SAVESLOT_API saveslot_status saveslot_write_version(saveslot_client *client, const char *slot,
                                                    const saveslot_write *write,
                                                    saveslot_version **result);

/* The short form: one file from memory. */
SAVESLOT_API saveslot_status saveslot_save(saveslot_client *client, const char *slot,
                                           const char *base, const void *data, size_t size,
                                           saveslot_version **result);

/*
 * Names the upload that a failed write left unfinished, or is NULL. Repeating the write on this
 * client continues it; so does repeating it on a client opened with this as `upload_bookmark`.
 */
SAVESLOT_API const char *saveslot_upload_bookmark(const saveslot_client *client);

SAVESLOT_API saveslot_status saveslot_pin(saveslot_client *client, const char *slot,
                                          const char *version, bool pinned,
                                          saveslot_version **result);

#define SAVESLOT_ENDS_NONE "none"

typedef struct saveslot_deletion {
    const char *base;            /* the rev being deleted */
    const char *const *resolves; /* every open conflict */
    size_t resolve_count;
    bool purge; /* erase the history too */
    const char *idempotency_key;
    /*
     * The playthrough of the run that died, which needs no base; or SAVESLOT_ENDS_NONE. With NULL,
     * deleting a permadeath head is its death.
     */
    const char *ends;
} saveslot_deletion;

typedef struct saveslot_tombstone {
    const char *rev; /* NULL if the slot's head is no tombstone */
} saveslot_tombstone;

SAVESLOT_API saveslot_status saveslot_delete(saveslot_client *client, const char *slot,
                                             const saveslot_deletion *deletion,
                                             saveslot_tombstone **tombstone);

/* ---- Slots: reading ---- */

typedef struct saveslot_loaded {
    const void *data; /* followed by a NUL that `size` does not count */
    size_t size;
    const char *rev, *sha256;
    int32_t format;
} saveslot_loaded;

/* The short form: the head's file "save", or its only file, verified, in one request. */
SAVESLOT_API saveslot_status saveslot_load(saveslot_client *client, const char *slot,
                                           saveslot_loaded **loaded);

typedef struct saveslot_download {
    const saveslot_file *file; /* one of the version's */
    const char *to_file;       /* NULL for memory */
    bool scratch; /* `to_file` is the caller's staging file: write straight to it, unflushed */
    saveslot_content previous; /* optional: bytes that the server may send a delta against */

    /* Set for memory: file->size bytes and a NUL, for saveslot_free(). NULL after a failure. */
    void *data;
} saveslot_download;

/*
 * Fetches files of a version (only its `slot` and `rev` are read), many in one request, resuming
 * after cuts. No file on disk is replaced until all have been verified and flushed.
 */
SAVESLOT_API saveslot_status saveslot_download_files(saveslot_client *client,
                                                     const saveslot_version *version,
                                                     saveslot_download *downloads, size_t count);

/* Hashes bytes in memory or on disk, as the server does. */
SAVESLOT_API saveslot_status saveslot_hash(saveslot_client *client, const saveslot_content *content,
                                           char sha256[65]);

/* ---- Any other route ---- */

typedef struct saveslot_reply {
    int http_status;
    const char *json; /* as it was sent; "" with a 204 */
} saveslot_reply;

/*
 * Calls a route that speaks JSON, such as an operator's. `target` is a path and query, already
 * escaped, such as "/v1/admin/games/dungeon". `json` is the body, sent as it is, or NULL.
 */
SAVESLOT_API saveslot_status saveslot_call(saveslot_client *client, const char *method,
                                           const char *target, const char *json,
                                           const char *idempotency_key, saveslot_reply **reply);

#ifdef __cplusplus
}
#endif

#endif
