/*
 * One call of saveslot_flat.h: its arguments, and the reply that it builds. As with any task, the
 * first failure sticks, and what follows does nothing. The caller's thread.
 */
#ifndef SAVESLOT_FLAT_REQUEST_H
#define SAVESLOT_FLAT_REQUEST_H

#include "client-c/src/base/json.h"
#include "client-c/src/engine/base/task.h"

struct flat_request {
    struct task task;
    saveslot_sync *sync;
    json_t *arguments;
    const char *bytes;
    size_t size;

    json_t *reply;
    int32_t call;               /* the network call that it ends, or 0 */
    saveslot_sync_loaded *save; /* whose files the reply lists; the handle takes it */
};

/*
 * What an object may hold is written as "name:type", separated by spaces. The types are text,
 * number, integer, flag, object, list and any. A member that is null counts as absent.
 */
struct flat_command {
    const char *name, *takes;
    void (*run)(struct flat_request *request);
};

/* Each ends with a row that has no name. */
extern const struct flat_command saveslot_flat_save_commands[], saveslot_flat_progress_commands[];

void saveslot_flat_parse(struct flat_request *request, const char *what, const char *takes,
                         const char *json, size_t size);
void saveslot_flat_check(struct flat_request *request, const char *what, const char *takes,
                         const json_t *object);

/* An argument; NULL, 0 or false if it is absent. */
const char *saveslot_flat_text(const struct flat_request *request, const char *key);
double saveslot_flat_number(const struct flat_request *request, const char *key);
int32_t saveslot_flat_int32(struct flat_request *request, const char *key);
bool saveslot_flat_flag(const struct flat_request *request, const char *key);
const char *saveslot_flat_json(struct flat_request *request, const char *key);
/* Its place among `names`, which end with NULL. */
int saveslot_flat_choice(struct flat_request *request, const char *key, const char *const *names);

/* Calls the syncing client, unless the request has failed. Returns false if it now has. */
#define FLAT_CALL(request, function, ...) \
    (!failed(&(request)->task) &&         \
     saveslot_flat_take_status(request, function((request)->sync, __VA_ARGS__)))
bool saveslot_flat_take_status(struct flat_request *request, saveslot_status status);

/* Each takes its value, whose absence means that memory ran out. */
void saveslot_flat_put(struct flat_request *request, const char *key, json_t *value);
void saveslot_flat_put_all(struct flat_request *request, json_t *object);

json_t *saveslot_flat_from_double(double value);
/* null for NULL. */
json_t *saveslot_flat_from_json(const char *text);

#endif
