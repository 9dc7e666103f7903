/*
 * Calls the API in a line, and checks the reply in another:
 *
 *     struct caller player = new_guest();
 *     struct reply reply = call(player, "PUT /v1/slots/a", .text = "hi", .headers = {"X: y"});
 *     expect_json(reply, 201, "{'version': 1}");
 *
 * In JSON that is written in a test, ' stands for ".
 */
#ifndef SAVESLOT_TESTS_HTTP_H
#define SAVESLOT_TESTS_HTTP_H

#include "tests/support/server.h"

#include <jansson.h>

struct caller {
    const char *url;
    const char *token; /* or NULL */
    const char *id;    /* the rest are set for a player */
    const char *game;
    const char *device_key;
    const char *header; /* sent with every request, or NULL */
};

struct request {
    const char *line;  /* "GET /path?query", sent as it stands */
    struct bytes body; /* or one of: */
    const char *text;
    const char *json;
    const char *headers[6];
    bool may_fail; /* no answer is status 0, not a failed test */
};

struct reply {
    const char *line; /* of the request */
    int status;
    struct bytes body; /* as it came, with no decoding */
    json_t *headers;   /* by lower-case name */
    json_t *json;      /* NULL unless the body is JSON */
};

struct caller anonymous(const struct server *server);
struct caller admin(const struct server *server);
/* A new player of the game `default` on the shared server. */
struct caller new_guest(void);
struct caller new_guest_of(const struct server *server, const char *game);
/* The player that a sign-in's reply names. */
struct caller signed_in(struct caller asker, struct reply reply);
/* The same caller at another server. */
struct caller via(const struct server *server, struct caller caller);
/* Creates a game on the shared server from its document, and returns its id. */
const char *new_game(const char *document);

#define call(caller, ...) http_call(caller, &(struct request){.line = __VA_ARGS__})
struct reply http_call(struct caller caller, const struct request *request);
/* Percent-encodes a path segment or a query value. */
char *escaped(const char *text);
/* The file with a line of JSON for each exchange that this program's tests have made. */
const char *exchanges_path(void);

/* NULL if there is none. `name` is in lower case. */
const char *header(struct reply reply, const char *name);
/* The value at a path such as "files.0.path", or NULL. */
json_t *json_at(json_t *json, const char *path);
/* The same in a reply, where it must exist: a string as it is, anything else as compact JSON. */
const char *field(struct reply reply, const char *path);
long long field_number(struct reply reply, const char *path);
/* One field of each element of the array at `path`, joined by commas. */
const char *fields(struct reply reply, const char *path, const char *name);

/* Each fails the test unless the reply has this status, and returns the reply. */
#define expect(reply, status) expect_at(__FILE__, __LINE__, reply, status, NULL)
/* The body has at least what `json` has; arrays must have the same length. */
#define expect_json(reply, status, json) expect_at(__FILE__, __LINE__, reply, status, json)
#define expect_problem(reply, status, code) expect_json(reply, status, "{'code': '" code "'}")
#define expect_body(reply, status, bytes) expect_body_at(__FILE__, __LINE__, reply, status, bytes)
#define expect_text(reply, text) expect_body(reply, 200, bytes_of(text))

struct reply expect_at(const char *file, int line, struct reply reply, int status,
                       const char *json);
struct reply expect_body_at(const char *file, int line, struct reply reply, int status,
                            struct bytes body);

#endif
