#include "tests/fuzz/served.h"

#include "server/api/api.h"
#include "server/base/clock.h"
#include "server/http/router.h"

static struct http_application application;

struct worker *served_worker(void)
{
    static struct storage storage;
    static struct api_settings settings = {.storage = &storage};
    static struct worker *worker;
    if (!worker) {
        require(spool_use_directory(temp_root()) == 0, "no folder for spools");
        settings.database_url = shared_server()->database;
        application = api_application(&settings);
        worker = application.create_worker(application.context, LANE_BULK);
        require(worker, "out of memory");
    }
    return worker;
}

void served_begin(struct request *request, const char *method, const char *target)
{
    request->method = method;
    request->target = request_copy(request, target, strlen(target));
    request->started_ms = clock_ms();
    router_match(request, api_routes, api_route_count);
}

void served_header(struct request *request, const char *name, const char *value)
{
    if (!*value)
        return;
    buffer_append(&request->headers, name, strlen(name) + 1);
    buffer_append(&request->headers, value, strlen(value) + 1);
}

void served_handle(struct request *request)
{
    struct worker *worker = served_worker();
    holds(request_ok(request));
    do {
        request->is_moving = false;
        application.handle(&request, 1, worker);
    } while (request->is_moving);
}

json_t *served_json(struct request *request)
{
    const char *text = request_read(request, spool_span(&request->reply.body));
    json_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    return json ? request_own_json(request, json) : NULL;
}

void served_end(struct request *request)
{
    if (request->problem) {
        json_t *problem = json_loads(request->problem, JSON_DECODE_INT_AS_REAL, NULL);
        if (request_problem_status(request) / 100 != 4 ||
            json_string_length(json_object_get(problem, "detail")) == 0)
            broken(__FILE__, __LINE__, request->problem);
        json_decref(problem);
    }
    request_clear(request);
}

static json_t *create(const char *method, const char *path, const char *body)
{
    struct request request = {0};
    served_begin(&request, method, path);
    served_header(&request, "Authorization", "Bearer " ADMIN_TOKEN);
    spool_append(&request.body, body, strlen(body));
    served_handle(&request);
    require(request.reply.status == 201, "%s: %s", path, request.problem);
    json_t *reply = keep(json_incref(served_json(&request)));
    served_end(&request);
    return reply;
}

struct served_player served_new_player(void)
{
    const char *game = unique_name();
    struct served_player player = {.game_path = textf("/v1/admin/games/%s", game)};
    create("PUT", player.game_path, "{}");
    const json_t *session = create("POST", "/v1/sessions",
                                   textf("{\"game\":\"%s\",\"device_key\":\"%s\"}", game, game));
    player.id = json_string_value(json_object_get(json_object_get(session, "player"), "id"));
    player.authorization = textf("Bearer %s", json_string_value(json_object_get(session, "token")));
    return player;
}
