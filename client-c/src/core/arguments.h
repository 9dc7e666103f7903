/*
 * Builds a request's JSON from the caller's arguments. A fault is left on the client, which then
 * refuses to send, so callers need not check. Unset values (NULL, "", false) are left out.
 */
#ifndef SAVESLOT_CORE_ARGUMENTS_H
#define SAVESLOT_CORE_ARGUMENTS_H

#include "client-c/src/base/json.h"

/* Both take `value`, and return it borrowed, or NULL. */
json_t *saveslot_put(saveslot_client *client, json_t *object, const char *key, json_t *value);
json_t *saveslot_append(saveslot_client *client, json_t *array, json_t *value);
void saveslot_put_text(saveslot_client *client, json_t *object, const char *key, const char *text);
void saveslot_put_texts(saveslot_client *client, json_t *object, const char *key,
                        const char *const *texts, size_t count);
void saveslot_put_number(saveslot_client *client, json_t *object, const char *key,
                         saveslot_number number);
void saveslot_put_flag(saveslot_client *client, json_t *object, const char *key, bool flag);
/* Parses the caller's JSON object, which `name` names in the error. */
json_t *saveslot_parse_argument(saveslot_client *client, const char *name, const char *text);

#endif
