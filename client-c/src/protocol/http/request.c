#include "client-c/src/protocol/http/request.h"

#include "client-c/src/core/arguments.h"
#include "common/names.h"

#include <stdlib.h>
#include <string.h>

static bool needs_no_escape(char character)
{
    char lower = saveslot_lower(character);
    return (lower >= 'a' && lower <= 'z') || strchr("0123456789-._~", character);
}

void saveslot_add_path(struct saveslot_request *request, const char *path, const char *name)
{
    saveslot_buffer_add_text(&request->target, path);
    for (const char *at = name ? name : ""; *at; at++) {
        static const char digits[] = "0123456789ABCDEF";
        const char escape[] = {'%', digits[(unsigned char)*at >> 4], digits[*at & 15]};
        if (needs_no_escape(*at))
            saveslot_buffer_add(&request->target, at, 1);
        else
            saveslot_buffer_add(&request->target, escape, sizeof escape);
    }
    if (request->target.failed)
        saveslot_no_memory(request->client);
}

void saveslot_add_slots(struct saveslot_request *request)
{
    if (request->client->templates_of) {
        saveslot_add_path(request, "/v1/admin/games/", request->client->templates_of);
        saveslot_add_path(request, "/templates", NULL);
    } else {
        saveslot_add_path(request, "/v1/slots", NULL);
    }
}

void saveslot_add_slot(struct saveslot_request *request, const char *slot)
{
    const char *fault = slot ? saveslot_name_fault(slot, strlen(slot)) : "is missing";
    if (fault)
        saveslot_fail(request->client, SAVESLOT_INVALID, "The slot's name %s.", fault);
    saveslot_add_slots(request);
    saveslot_add_path(request, "/", slot);
}

void saveslot_add_version(struct saveslot_request *request, const char *slot, const char *version)
{
    saveslot_add_slot(request, slot);
    if (version && saveslot_name_fault(version, strlen(version)))
        saveslot_fail(request->client, SAVESLOT_INVALID, "A version is a number, a rev or 'head'.");
    saveslot_add_path(request, "/versions/", version ? version : "head");
}

void saveslot_add_query(struct saveslot_request *request, const char *name, const char *value)
{
    if (!value || !saveslot_ok(request->client))
        return;
    saveslot_add_path(request, strchr(request->target.bytes, '?') ? "&" : "?", name);
    saveslot_add_path(request, "=", value);
}

void saveslot_add_header(struct saveslot_request *request, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    for (const char *at = value; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            saveslot_fail(request->client, SAVESLOT_INVALID,
                          "The value for %s holds a control character.", name);
    saveslot_keep_header(request->client, &request->headers, name, value);
}

void saveslot_keep_header(saveslot_client *client, struct saveslot_buffer *headers,
                          const char *name, const char *value)
{
    size_t size = headers->size;
    saveslot_buffer_add(headers, name, strlen(name) + 1);
    if (!saveslot_buffer_add(headers, value, strlen(value) + 1)) {
        headers->size = size;
        saveslot_no_memory(client);
    }
}

void saveslot_add_key(struct saveslot_request *request, const char *idempotency_key)
{
    char made[SAVESLOT_KEY_BYTES];
    if (!idempotency_key || !*idempotency_key) {
        saveslot_host_new_key(&request->client->host, made);
        idempotency_key = made;
    }
    saveslot_add_header(request, "Idempotency-Key", idempotency_key);
}

void saveslot_request_free(struct saveslot_request *request)
{
    saveslot_buffer_free(&request->target);
    saveslot_buffer_free(&request->headers);
    saveslot_buffer_free(&request->reply);
}

json_t *saveslot_exchange(struct saveslot_request *request, json_t *body)
{
    char *text = body ? saveslot_json_dump(body) : NULL;
    if (text)
        request->json = text;
    else if (body)
        saveslot_no_memory(request->client);
    json_t *reply = saveslot_send(request) ? saveslot_reply_object(request) : NULL;
    saveslot_request_free(request);
    json_decref(body);
    free(text);
    return reply;
}

saveslot_status saveslot_exchange_nothing(struct saveslot_request *request)
{
    if (saveslot_send(request) && request->http_status != 204)
        saveslot_foreign_reply(request->client, request->http_status);
    saveslot_request_free(request);
    return request->client->problem.status;
}

static json_t *exchange_page(const struct saveslot_request *list, const char *cursor,
                             const char *etag)
{
    struct saveslot_request request = {
        .client = list->client, .method = list->method, .conditional = etag != NULL};
    if (saveslot_ok(list->client))
        saveslot_add_path(&request, list->target.bytes, NULL);
    saveslot_add_query(&request, "cursor", cursor);
    saveslot_add_header(&request, "If-None-Match", etag);
    return saveslot_exchange(&request, NULL);
}

static void put_text_or_null(saveslot_client *client, json_t *object, const char *key,
                             const char *text)
{
    saveslot_put(client, object, key, text ? json_string(text) : json_null());
}

json_t *saveslot_exchange_pages(struct saveslot_request *request, const char *list,
                                const char *etag)
{
    saveslot_client *client = request->client;
    json_t *whole = exchange_page(request, NULL, etag);
    json_t *items = json_object_get(whole, list);
    if (whole && !json_is_array(items))
        saveslot_foreign_reply(client, 200);
    if (whole)
        put_text_or_null(client, whole, "etag", saveslot_header(client, "ETag"));

    for (const char *cursor;
         saveslot_ok(client) && (cursor = saveslot_json_text(whole, "next_cursor"));) {
        json_t *page = exchange_page(request, cursor, NULL);
        json_t *more = json_object_get(page, list);
        const char *next = saveslot_json_text(page, "next_cursor");
        if (!json_is_array(more) || (next && strcmp(next, cursor) == 0))
            saveslot_foreign_reply(client, 200);
        else if (json_array_extend(items, more) != 0)
            saveslot_no_memory(client);
        put_text_or_null(client, whole, "next_cursor", next);
        json_decref(page);
    }
    saveslot_request_free(request);
    if (saveslot_ok(client))
        return whole;
    json_decref(whole);
    return NULL;
}
