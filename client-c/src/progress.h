/* The part of the progress calls that a write shares. */
#ifndef SAVESLOT_PROGRESS_H
#define SAVESLOT_PROGRESS_H

#include "json.h"

/* The body of POST /v1/progress. Faults are left on the client. */
json_t *saveslot_updates_json(saveslot_client *client, const saveslot_updates *updates);

void saveslot_applied_read(void *result, const json_t *json, saveslot_applied *applied);

#endif
