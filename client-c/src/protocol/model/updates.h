/* Updates to progress and what they did, which a write can carry too. */
#ifndef SAVESLOT_MODEL_UPDATES_H
#define SAVESLOT_MODEL_UPDATES_H

#include "client-c/src/base/json.h"

/* The body of POST /v1/progress. Faults are left on the client. */
json_t *saveslot_updates_json(saveslot_client *client, const saveslot_updates *updates);

void saveslot_applied_read(void *result, const json_t *json, saveslot_applied *applied);

#endif
