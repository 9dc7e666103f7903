/* Reads a version from the server's JSON. */
#ifndef SAVESLOT_VERSION_H
#define SAVESLOT_VERSION_H

#include "json.h"

/* Fills in `version`, which lies in `result` or in something that it owns. */
void saveslot_version_read(void *result, const json_t *json, saveslot_version *version);

/* Takes a reply, or NULL after a failure, and ends the call with it. */
saveslot_status saveslot_version_deliver(saveslot_client *client, json_t *reply,
                                         saveslot_version **out);

/* From a version's `json`, for saveslot_free(). NULL if it is no version, or memory ran out. */
saveslot_version *saveslot_version_parse(const char *json);

#endif
