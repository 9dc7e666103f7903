/* Reading a call's progress: the body of POST /v1/progress, or a manifest's `updates`. */
#ifndef SERVER_API_INPUT_UPDATES_H
#define SERVER_API_INPUT_UPDATES_H

#include "server/api/input/fields.h"

#define UPDATE_FIELDS "stats unlock journal"

/* Each returns SQL's `updates`, which lasts as long as the request. */
struct db_value updates_of_body(const struct fields *body);
/* Null if the manifest has none. */
struct db_value updates_of_manifest(const struct fields *manifest);

/* For a body that has "series": SQL's `updates` and `series_request`. */
struct series_request {
    struct db_value updates, series;
};
struct series_request updates_of_series(const struct fields *body);
/* The list of UUIDs in a body's "series". */
struct db_value series_ids(const struct fields *body);

#endif
