/* The inputs that many routes share. A fault is recorded as the request's problem. */
#ifndef SERVER_API_INPUT_INPUTS_H
#define SERVER_API_INPUT_INPUTS_H

#include "server/api/input/fields.h"
#include "server/content/sha256.h"

enum {
    MAX_EXTERNAL_ID_BYTES = 255
};

/* A game's id, in lower case. */
const char *game_id(struct request *request, const char *text);
/* Each returns its input, which may be NULL. */
const char *slot_name(struct request *request, const char *name);
const char *file_path(struct request *request, const char *path);

/* Null if the text, which may be NULL, is no UUID. */
struct db_value uuid_value(struct request *request, const char *text);
/* The route's {id}. One that is malformed is null, which SQL won't find. */
struct db_value id_parameter(struct request *request);
/* The route's {slot}. */
struct db_value slot_parameter(struct request *request);
/* The route's {version}: null for the head, or if the route has none. */
struct db_value version_parameter(struct request *request);
/* A field that names a version, by number, by rev, or as "head". */
const char *field_ref(const struct fields *fields, const char *name);
/* A field that is a playthrough's id. It may be "none" or "base" only with `may_be_word`. */
const char *field_playthrough(const struct fields *fields, const char *name, bool may_be_word);
/* A field that is a SHA-256 in hex. False if it is absent. */
bool field_sha256(const struct fields *fields, const char *name, struct sha256 *hash);

/* The header Idempotency-Key, or null. */
struct db_value idempotency_key(struct request *request);
/* The header Save-Age-Ms, or null. */
struct db_value age_header(struct request *request);
/* SQL's `precondition`, from If-Match, If-None-Match, and the fields `base` and `resolves`. */
struct db_value precondition(const struct fields *fields);
/* A header's entity tags as a text array, or null. */
struct db_value tags_header(struct request *request, const char *name);

/* The query's `limit` and `cursor`. `after` is the last key of the page before, or null. */
struct page {
    struct db_value limit;
    struct db_value after;
};
struct page page_of_query(struct request *request, int32_t default_limit);
void refuse_cursor(struct request *request);

#endif
