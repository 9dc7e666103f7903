/* Calls operators' routes and shows their replies. A call that fails exits. */
#ifndef SAVESLOT_CLI_REMOTE_ROUTES_H
#define SAVESLOT_CLI_REMOTE_ROUTES_H

#include "client-c/cli/remote/session.h"
#include "client-c/src/base/json.h"

const char *escaped(const char *text);
/* `rest` is "" or starts with '/'. */
const char *game_route(const struct session *session, const char *rest);
/* Unchanged for a NULL value. */
const char *with_query(const char *target, const char *name, const char *value);

/* `body` is JSON, or NULL. */
const saveslot_reply *call_route(struct session *session, const char *method, const char *target,
                                 const char *body);
/* The same with values. A 204 gives an empty object. */
json_t *ask(struct session *session, const char *method, const char *target, const json_t *body);
/* An object of these names and texts, less the NULL ones: BODY("name", name, "kind", kind). */
#define BODY(...) \
    body_of((const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
json_t *body_of(const char *const *names_and_texts, size_t count);

/* The id of the game's one player with this id, username, external id or PROVIDER:SUBJECT. */
const char *find_player(struct session *session, const char *name);

/* With --json, prints the reply and returns true. */
bool print_reply(const json_t *reply);

/* `columns` names members, with spaces between: "id name slots.planned". */
void print_members(const json_t *object, const char *columns);
void print_rows(const json_t *rows, const char *columns, const char *if_empty);
/* Fetches --limit rows of a list, 100 by default, and prints them either way. */
void print_list(struct session *session, const char *target, const char *list, const char *columns);

#endif
