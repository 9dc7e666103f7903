/* Reading a call's progress: the body of POST /v1/progress, or a manifest's `updates`. */
#ifndef SERVER_API_INPUT_UPDATES_H
#define SERVER_API_INPUT_UPDATES_H

#include "server/api/input/fields.h"

#define UPDATE_FIELDS "stats unlock journal"

/* Each returns SQL's `updates`, which lasts as long as the request. */
struct db_value updates_of_body(const struct fields *body);
/* Null if the manifest has none. */
struct db_value updates_of_manifest(const struct fields *manifest);

#endif
