#include "server/api/input/friends.h"

#include "server/api/input/inputs.h"
#include "server/api/input/lines.h"

#include <ctype.h>

enum {
    MAX_FRIENDS = 2000 /* as many as Steam allows */
};

/* Reads a list's item as if it were a field, so that a fault names its place. */
static const char *item_text(const struct fields *body, const char *list, size_t index)
{
    struct request *request = body->request;
    const char *name = request_format(request, "%s[%zu]", list, index);
    json_t *object = json_pack("{sO}", name, json_array_get(field_value(body, list), index));
    struct fields item = fields_within(request, request_own_json(request, object), "", NULL);
    return name ? field_required_line(&item, name, MAX_EXTERNAL_ID_BYTES) : NULL;
}

static struct db_value read_player(const struct fields *body, size_t index)
{
    struct db_value id = uuid_value(body->request, item_text(body, "players", index));
    if (id.is_null)
        request_fail(body->request, "invalid_field", "\"players[%zu]\" must be a player's id.",
                     index);
    return id;
}

static struct db_value read_external_id(const struct fields *body, size_t index)
{
    return db_text(item_text(body, "external_ids", index));
}

static struct fields identity_at(const struct fields *body, size_t index)
{
    const char *place = request_format(body->request, "identities[%zu].", index);
    return fields_within(body->request, json_array_get(field_value(body, "identities"), index),
                         place ? place : ".", "provider subject");
}

static struct db_value read_provider(const struct fields *body, size_t index)
{
    struct fields identity = identity_at(body, index);
    field_require(&identity, "provider");
    char *name = field_trimmed(&identity, "provider", MAX_EXTERNAL_ID_BYTES);
    for (char *c = name; c && *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return db_text(name);
}

static struct db_value read_subject(const struct fields *body, size_t index)
{
    struct fields identity = identity_at(body, index);
    return db_text(field_required_line(&identity, "subject", MAX_EXTERNAL_ID_BYTES));
}

static struct db_value read_list(const struct fields *body, const char *name, enum db_type type,
                                 struct db_value (*read)(const struct fields *body, size_t index))
{
    size_t count = json_array_size(field_list(body, name, MAX_FRIENDS));
    struct db_value *items = count ? request_allocate(body->request, count, sizeof *items) : NULL;
    for (size_t i = 0; items && i < count && request_ok(body->request); i++)
        items[i] = read(body, i);
    return db_array(type, items, count);
}

struct db_value friends_of_body(const struct fields *body)
{
    const struct db_value lists[] = {read_list(body, "players", DB_UUID, read_player),
                                     read_list(body, "identities", DB_TEXT, read_provider),
                                     read_list(body, "identities", DB_TEXT, read_subject),
                                     read_list(body, "external_ids", DB_TEXT, read_external_id)};
    const void *kept = request_copy(body->request, lists, sizeof lists);
    return db_record(kept, sizeof lists / sizeof *lists);
}
