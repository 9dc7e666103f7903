/* The steps that many API tests share. Slot names and queries are given already escaped. */
#ifndef SAVESLOT_TESTS_API_STEPS_H
#define SAVESLOT_TESTS_API_STEPS_H

#include "tests/api/deltas.h"
#include "tests/support/support.h"

#include <string.h>

#define PASSWORD "correct horse battery"

#define assert_contains(text, part) \
    require(strstr(text, part), "\"%s\" is not in: %.2000s", part, text)
#define assert_lacks(text, part) require(!strstr(text, part), "\"%s\" is in: %.2000s", part, text)

/* A guest of a new game with this document. */
struct caller guest_under(const char *document);
/* Another device of the same player, with this name. */
struct caller pair_device(struct caller player, const char *device);
struct caller as_operator(struct caller player);
struct reply sign_in(const struct server *server, const char *json);
/* `more` is "" or further JSON fields, after a comma. */
struct reply sign_up(const struct server *server, const char *username, const char *more);
struct reply sign_in_as(const struct server *server, const char *username, const char *password,
                        const char *more);

/* `target` is a slot and any query: "quick?base=1". */
struct reply put(struct caller player, const char *target, const char *text);
struct reply put_bytes(struct caller player, const char *target, struct bytes content);
/* Writes on whatever the head is, which must succeed. `query` is "" or starts with &. */
struct reply advance(struct caller player, const char *slot, const char *query, const char *text);
struct reply post(struct caller player, const char *slot, const char *manifest);
/* Writes content that the player already holds as the slot's only file. */
struct reply post_held(struct caller player, const char *slot, struct bytes content);
struct reply load(struct caller player, const char *slot);
struct reply load_file(struct caller player, const char *slot, const char *version,
                       const char *path);
struct reply describe(struct caller player, const char *slot, const char *version);
struct reply list_versions(struct caller player, const char *slot);
/* The numbers of a slot's versions, as "3,2,1". */
const char *history(struct caller player, const char *slot);
/* The names of the live slots, as "a,b". */
const char *slot_names(struct caller player);
const char *rev(struct reply version);
long long stored_bytes(struct caller player);

/* Runs statements in which $player stands for the player's id. */
char *sql_about(struct caller player, const char *statements);
/* Lets the statements that follow call the server's functions. */
#define WITH_FUNCTIONS                                                                      \
    "SELECT set_config('search_path', min(nspname) || ',saveslot', true) FROM pg_namespace" \
    " WHERE starts_with(nspname, 'saveslot_code_');"
/* Runs `saveslotd check`, which reads the whole database: see use_own_database(). */
void audit_storage(const struct server *server);

/* A list of these ends with one that has no name. */
struct part {
    const char *name;
    struct bytes content;
};
#define PARTS(...) ((const struct part[]){__VA_ARGS__, {0}})
#define BOUNDARY "7d93b1c5e0"
#define MULTIPART "Content-Type: multipart/form-data; boundary=" BOUNDARY
struct bytes multipart(const char *manifest, const struct part *parts);
struct reply post_parts(struct caller player, const char *slot, const char *manifest,
                        const struct part *parts);
/* The same for a game's template. */
struct reply publish(const char *game, const char *name, const char *manifest,
                     const struct part *parts);
/* A version of the files f0, f1 and so on. */
struct reply post_folder(struct caller player, const char *slot, size_t count,
                         struct bytes (*content_of)(size_t number));

/* The start of a request for a plain socket, up to but not including the blank line. */
char *request_head(struct caller player, const char *line, size_t content_length);
/* The resident memory of the server that no file backs. */
size_t heap_bytes(const struct server *server);

/* A guest of a new game whose document is the dungeon crawler's. */
struct caller new_adventurer(void);
struct reply report(struct caller player, const char *updates);
/* The player's "kills" in one scope go up, which must succeed. */
struct reply slay(struct caller player, const char *scope, int kills);
/* The reply, narrowed to one achievement. */
struct reply achievement(struct caller player, const char *id);
/* An operator's call at `path` (or "") under a game. */
struct reply manage(const char *game, const char *method, const char *path, const char *json);

#define TUS "Tus-Resumable: 1.0.0"
/* Begins a tus upload and returns its path. `metadata` may be NULL. */
const char *upload_begin(struct caller player, size_t length, const char *metadata);
struct reply upload_send(struct caller player, const char *upload, size_t offset,
                         struct bytes data);

/* Calls `task` with 0 to count - 1, each on its own thread and all at once. */
void race(size_t count, void (*task)(size_t index, void *context), void *context);

#endif
