/* Operators' keys, and the log of what was done with them. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/accounts.h"
#include "server/api/input/inputs.h"
#include "server/api/input/lines.h"
#include "server/api/input/secrets.h"
#include "server/api/transfer/bodies.h"

enum {
    MAX_KEY_NAME_BYTES = 128
};

void keys_list(struct request *request, struct worker *worker)
{
    struct page page = page_of_query(request, 100);
    answer(request, worker, "key_list", DB_ROW(worker->caller, page.limit, page.after));
}

void key_create(struct request *request, struct worker *worker)
{
    bool is_games = request_parameter(request, "game") != NULL;
    struct fields body = fields_of_body(request, worker, is_games ? "name" : "name kind");
    const char *name = field_required_line(&body, "name", MAX_KEY_NAME_BYTES);
    const char *kind = is_games ? "server" : field_choice(&body, "kind", "admin metrics");
    struct token token = token_for_operator();
    struct sha256 hash = secret_hash(token.text);
    if (call(request, worker, "key_create",
             DB_ROW(worker->caller, db_text(name), db_text(kind ? kind : "admin"),
                    db_bytes(&hash, sizeof hash))))
        reply_joined(request, 201, json_pack("{ss}", "token", token.text),
                     db_get_text(worker->db, "body"));
}

void key_delete(struct request *request, struct worker *worker)
{
    answer(request, worker, "key_delete", DB_ROW(worker->caller, id_parameter(request)));
}

/* A JSON object that gives each action in words. */
static struct db_value audit_summaries(struct request *request, const struct api_settings *settings)
{
    json_t *words =
        request_own_json(request, json_pack("{ss}", "new-token", "Replaced an admin token"));
    for (size_t i = 0; i < settings->route_count; i++) {
        const struct route *route = &settings->routes[i];
        if (route->audit)
            json_object_set_new(words,
                                request_format(request, "%s %s", route->method, route->pattern),
                                json_string(route->audit));
    }
    return db_text(request_own(request, json_dumps(words, JSON_COMPACT), free));
}

void audit_list(struct request *request, struct worker *worker)
{
    struct fields query = fields_of_query(request);
    struct page page = page_of_query(request, 100);
    const char *text = field_trimmed(&query, "player", 64);
    struct db_value player = uuid_value(request, text);
    if (text && player.is_null)
        field_fail(&query, "player", "must be a player's id");
    answer(request, worker, "audit_list",
           DB_ROW(worker->caller, player, page.limit, page.after,
                  audit_summaries(request, worker->settings)));
}
