/* A game's sign-in providers. The presets' own addresses are in SQL. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/lines.h"
#include "server/api/transfer/bodies.h"
#include "server/api/worker/ticket.h"
#include "server/base/text.h"
#include "server/providers/fetch.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define COMMON_FIELDS "kind keep_identities "

enum {
    MAX_URL_BYTES = 1024,
    MAX_TEXT_BYTES = 255,
    MAX_LIST_ITEMS = 20,
};

static const struct kind {
    const char *name;
    const char *fields;
    const char *required[2];
} kinds[] = {
    {"oidc", COMMON_FIELDS "issuer audiences keys_url", {"issuer", "audiences"}},
    {"google", COMMON_FIELDS "audiences keys_url", {"audiences"}},
    {"apple", COMMON_FIELDS "audiences keys_url", {"audiences"}},
    {"epic", COMMON_FIELDS "audiences deployments keys_url", {"audiences"}},
    {"epic_connect", COMMON_FIELDS "audiences deployments keys_url", {"audiences", "deployments"}},
    {"steam", COMMON_FIELDS "app_ids identity secret url", {"app_ids"}},
};

static const char *read_url(const struct fields *body, const char *name, const char *forbidden)
{
    const char *url = field_line(body, name, MAX_URL_BYTES);
    if (url && (url_reach(url) == REACH_FORBIDDEN || strpbrk(url, forbidden)))
        field_fail(body, name, "must be a plain https:// address, or http:// on loopback");
    else if (!url && field_value(body, name))
        field_fail(body, name, "is blank");
    return url;
}

static json_t *read_text_item(const struct fields *item, const char *name)
{
    return json_string(field_required_line(item, name, MAX_TEXT_BYTES));
}

/* Steam's own pages show these as text, so either will do. */
static json_t *read_app_id(const struct fields *item, const char *name)
{
    const json_t *value = field_value(item, name);
    const char *text = json_is_string(value) ? field_trimmed(item, name, 16) : NULL;
    uint64_t count = 0;
    double id = text && text_to_count(text, &count) ? (double)count : json_number_value(value);
    if (id >= 1 && id <= UINT32_MAX && id == floor(id))
        return json_integer((json_int_t)id);
    field_fail(item, name, "must be Steam app ids, such as [480]");
    return NULL;
}

static json_t *read_list(const struct fields *body, const char *name,
                         json_t *(*read)(const struct fields *item, const char *name))
{
    const json_t *given = field_list(body, name, MAX_LIST_ITEMS);
    if (given && json_array_size(given) == 0)
        field_fail(body, name, "must list at least one");
    json_t *list = given ? request_own_json(body->request, json_array()) : NULL;
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *object =
            request_own_json(body->request, json_pack("{sO}", name, json_array_get(given, i)));
        struct fields item = fields_within(body->request, object, "", NULL);
        if (json_array_append_new(list, read(&item, name)) != 0)
            request_own(body->request, NULL, NULL);
    }
    return list;
}

/* It is sent in a header. */
static const char *read_secret(const struct fields *body)
{
    const char *secret = field_line(body, "secret", MAX_TEXT_BYTES);
    for (const char *c = secret; c && *c; c++)
        if (!isgraph((unsigned char)*c))
            field_fail(body, "secret", "must be a Steam Web API key, which is letters and digits");
    return secret;
}

/* As JSON. What the kind doesn't take has been refused by now, so every field can be read. */
static const char *read_settings(const struct fields *body, const char *kind)
{
    const char *issuer = read_url(body, "issuer", "?#");
    const char *keys_url = read_url(body, "keys_url", "#");
    const char *url = read_url(body, "url", "?#");
    const char *identity = field_line(body, "identity", MAX_TEXT_BYTES);
    json_t *audiences = read_list(body, "audiences", read_text_item);
    json_t *deployments = read_list(body, "deployments", read_text_item);
    json_t *app_ids = read_list(body, "app_ids", read_app_id);
    json_t *settings =
        request_own_json(body->request, json_pack("{ss ss* ss* ss* ss* sO* sO* sO*}", "kind", kind,
                                                  "issuer", issuer, "keys_url", keys_url, "url",
                                                  url, "identity", identity, "audiences", audiences,
                                                  "deployments", deployments, "app_ids", app_ids));
    return request_own(body->request, json_dumps(settings, JSON_COMPACT), free);
}

static struct db_value name_parameter(struct request *request)
{
    return db_text(provider_name(request, request_parameter(request, "name")));
}

void provider_put(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, NULL);
    field_require(&body, "kind");
    const char *name = field_choice(&body, "kind", "oidc google apple epic epic_connect steam");
    if (!name)
        return;
    const struct kind *kind = kinds;
    while (strcmp(kind->name, name) != 0)
        kind++;
    body = fields_within(request, body.object, "", kind->fields);
    for (size_t i = 0; i < 2 && kind->required[i]; i++)
        field_require(&body, kind->required[i]);
    const char *settings = read_settings(&body, name);
    answer(request, worker, "provider_put",
           DB_ROW(worker->caller, name_parameter(request), db_text(settings),
                  db_text(read_secret(&body)),
                  db_bool(field_flag(&body, "keep_identities", false))));
}

void providers_list(struct request *request, struct worker *worker)
{
    answer(request, worker, "provider_list", DB_ROW(worker->caller));
}

void provider_delete(struct request *request, struct worker *worker)
{
    answer(request, worker, "provider_delete", DB_ROW(worker->caller, name_parameter(request)));
}
