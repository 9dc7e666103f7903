/*
 * Tells the server's answers from everyone else's. Only the server's own problem can mean "no save
 * yet" or "sign in": a proxy's 404 or a portal's 401 must not make a game start afresh.
 */
#include "client-c/src/protocol/http/request.h"

#include "client-c/src/core/result.h"
#include "client-c/src/protocol/model/version.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_PROXY_LIMIT_BYTES = 1 << 20, /* nginx's default */
    LEAST_BODY_LIMIT_BYTES = 4 << 10,
};

saveslot_status saveslot_foreign_reply(saveslot_client *client, int http_status)
{
    if (!saveslot_ok(client))
        return client->problem.status;
    saveslot_fail(client, SAVESLOT_BAD_REPLY,
                  "The reply from %s (HTTP %d) is not a saveslot server's. Check the address, and "
                  "any proxy or sign-in page on the way.",
                  client->server, http_status);
    client->problem.http_status = http_status;
    return SAVESLOT_BAD_REPLY;
}

json_t *saveslot_reply_object(struct saveslot_request *request)
{
    json_t *json = saveslot_json_parse(request->reply.bytes, request->reply.size);
    if (json_is_object(json))
        return json;
    if (!json && errno == ENOMEM)
        saveslot_no_memory(request->client);
    saveslot_foreign_reply(request->client, request->http_status);
    json_decref(json);
    return NULL;
}

static saveslot_status status_of_problem(int http_status, const char *code)
{
    static const struct {
        const char *code;
        saveslot_status status;
    } by_code[] = {
        {"slot_not_found", SAVESLOT_NO_SAVE},  {"stale_base", SAVESLOT_CONFLICT},
        {"slot_exists", SAVESLOT_CONFLICT},    {"open_conflicts", SAVESLOT_CONFLICT},
        {"content_damaged", SAVESLOT_REFUSED},
    };
    for (size_t i = 0; i < sizeof by_code / sizeof *by_code; i++)
        if (strcmp(code, by_code[i].code) == 0)
            return by_code[i].status;
    if (http_status == 401)
        return SAVESLOT_SIGN_IN_NEEDED;
    return http_status == 408 || http_status == 429 || http_status >= 500 ? SAVESLOT_RETRY_LATER
                                                                          : SAVESLOT_REFUSED;
}

/* The reply as the server's problem, or NULL. */
static json_t *parse_problem(const struct saveslot_request *request)
{
    static const char type[] = "application/problem+json";
    const char *sent_type = saveslot_header(request->client, "Content-Type");
    if (!sent_type || !saveslot_same_letters(sent_type, type, sizeof type - 1))
        return NULL;
    json_t *json = saveslot_json_parse(request->reply.bytes, request->reply.size);
    if (!json && errno == ENOMEM)
        saveslot_no_memory(request->client);
    if (saveslot_json_text(json, "code") && saveslot_json_text(json, "detail") &&
        saveslot_json_integer(json, "status") == request->http_status)
        return json;
    json_decref(json);
    return NULL;
}

static void keep_problem(saveslot_client *client, int http_status, json_t *json)
{
    saveslot_version *head = saveslot_result_new(sizeof *head, json);
    if (head)
        saveslot_version_read(head, json_object_get(json, "head"), head);
    const char *text = head ? saveslot_result_dump(head, json) : NULL; /* NULL after any lack */
    if (!text) {
        saveslot_free(head);
        saveslot_no_memory(client);
        return;
    }
    const char *code = saveslot_json_text(json, "code");
    client->problem_storage = head;
    client->problem_json = json;
    client->problem = (saveslot_problem){
        .status = status_of_problem(http_status, code),
        .code = code,
        .detail = saveslot_json_text(json, "detail"),
        .pointer = saveslot_json_text(json, "pointer"),
        .head = saveslot_result_is_sound(head) ? head : NULL,
        .json = text,
    };
}

void saveslot_judge_failure(struct saveslot_request *request)
{
    saveslot_client *client = request->client;
    int status = request->http_status;
    json_t *problem = parse_problem(request);
    if (problem) {
        keep_problem(client, status, problem);
    } else if (!saveslot_ok(client)) {
        return;
    } else if (status == 304 && request->conditional) {
        saveslot_fail(client, SAVESLOT_UNCHANGED, "Nothing has changed.");
    } else if (status == 413) {
        saveslot_fail(client, SAVESLOT_REFUSED,
                      "A proxy in front of %s finds the request too large. Its operator can raise "
                      "the limit (client_max_body_size in nginx).",
                      client->server);
        client->problem.code = "too_large";
    } else if (status == 408 || status == 429 || (status >= 500 && status != 501)) {
        saveslot_fail(client, SAVESLOT_RETRY_LATER, "%s is unavailable (HTTP %d). Try again later.",
                      client->server, status);
    } else {
        saveslot_foreign_reply(client, status);
    }

    /* A proxy may name a date instead. That is no number, and leaves the wait to the client. */
    const char *retry_after = saveslot_header(client, "Retry-After");
    long long seconds = retry_after ? strtoll(retry_after, NULL, 10) : 0;
    client->problem.retry_after_seconds = seconds < 0         ? 0
                                          : seconds > INT_MAX ? INT_MAX
                                                              : (int)seconds;
    client->problem.http_status = status;
}

bool saveslot_lower_body_limit(saveslot_client *client, uint64_t refused_bytes)
{
    if (client->problem.http_status != 413 || client->problem_json)
        return false;
    uint64_t limit =
        refused_bytes < client->body_limit_bytes ? refused_bytes : client->body_limit_bytes;
    limit = limit > USUAL_PROXY_LIMIT_BYTES ? USUAL_PROXY_LIMIT_BYTES : limit / 2;
    if (limit < LEAST_BODY_LIMIT_BYTES)
        return false;
    client->body_limit_bytes = limit;
    saveslot_clear_problem(client);
    return true;
}
