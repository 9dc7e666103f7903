/* Requests that go through the server's own code in this process, with no socket on the way. */
#ifndef SAVESLOT_TESTS_FUZZ_SERVED_H
#define SAVESLOT_TESTS_FUZZ_SERVED_H

#include "server/api/worker/worker.h"
#include "tests/fuzz/fuzz.h"

/* Routes a zeroed request. */
void served_begin(struct request *request, const char *method, const char *target);
/* Leaves out an empty value. */
void served_header(struct request *request, const char *name, const char *value);
/* Runs the route's handler, on whichever lanes it asks for. */
void served_handle(struct request *request);
/* The reply's body, or NULL if that isn't JSON. */
json_t *served_json(struct request *request);
/* Any problem must be well formed, and blame the request. Frees what the request holds. */
void served_end(struct request *request);

/* Makes a game of the shared server, and signs a guest in to it. */
struct served_player {
    const char *game_path, *id, *authorization;
};
struct served_player served_new_player(void);

/* The one that served_handle() uses. It is connected to the shared server's database. */
struct worker *served_worker(void);

#endif
