/* A version: reading it from the server's JSON, and looking into it. */
#ifndef SAVESLOT_MODEL_VERSION_H
#define SAVESLOT_MODEL_VERSION_H

#include "client-c/src/base/json.h"

/* Fills in `version`, which lies in `result` or in something that it owns. */
void saveslot_version_read(void *result, const json_t *json, saveslot_version *version);

/* Takes a reply, or NULL after a failure, and ends the call with it. */
saveslot_status saveslot_version_deliver(saveslot_client *client, json_t *reply,
                                         saveslot_version **out);

/* From a version's `json`, for saveslot_free(). NULL if it is no version, or memory ran out. */
saveslot_version *saveslot_version_parse(const char *json);

/* NULL if the version is NULL or has no such file. */
const saveslot_file *saveslot_version_file(const saveslot_version *version, const char *path);
/* As the API spells it; NULL if it is no policy. */
const char *saveslot_policy_name(saveslot_policy policy);

#endif
