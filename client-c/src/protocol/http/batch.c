#include "client-c/src/protocol/http/batch.h"

#include "client-c/src/base/hash.h"
#include "client-c/src/core/arguments.h"
#include "client-c/src/protocol/http/request.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BATCH_BYTES = 500 << 10,
    BYTES_BESIDE_TEXTS = 64, /* of JSON, for each request */
    BASE64 = sodium_base64_VARIANT_ORIGINAL,
};

static const char *target_of(const saveslot_client *client, const saveslot_http *http)
{
    return http->url + strlen(client->server);
}

/* The batch's own request carries these. */
static bool is_inherited(const char *header)
{
    return strcmp(header, "Authorization") == 0 || strcmp(header, "Save-Player") == 0;
}

static void hash_text(struct saveslot_hasher *hasher, const char *text)
{
    saveslot_hash_add(hasher, text, strlen(text) + 1);
}

/* Equal requests have equal hashes. A save's age grows between two calls, so it is left out. */
static void hash_request(const saveslot_http *http, const void *body, char key[SAVESLOT_HASH_BYTES])
{
    struct saveslot_hasher hasher;
    saveslot_hash_start(&hasher);
    hash_text(&hasher, http->method);
    hash_text(&hasher, http->url);
    for (size_t i = 0; i < http->header_count; i++) {
        hash_text(&hasher, http->headers[i].name);
        if (strcmp(http->headers[i].name, "Save-Age-Ms") != 0)
            hash_text(&hasher, http->headers[i].value);
    }
    saveslot_hash_add(&hasher, body, (size_t)http->body_size);
    saveslot_hash_finish(&hasher, key);
}

static json_t *encode_body(const void *body, size_t size)
{
    size_t room = sodium_base64_encoded_len(size, BASE64);
    char *text = malloc(room);
    json_t *json =
        text ? json_string_nocheck(sodium_bin2base64(text, room, body, size, BASE64)) : NULL;
    free(text);
    return json;
}

static bool has_room(const saveslot_client *client, const saveslot_http *http, size_t *bytes)
{
    const struct saveslot_batch *batch = client->batch;
    *bytes = batch->waiting_bytes + BYTES_BESIDE_TEXTS + strlen(http->url) +
             sodium_base64_encoded_len((size_t)http->body_size, BASE64);
    for (size_t i = 0; i < http->header_count; i++)
        *bytes += strlen(http->headers[i].name) + strlen(http->headers[i].value) + sizeof "'':''";
    return json_object_size(batch->waiting) < SAVESLOT_BATCH_REQUESTS &&
           *bytes <= MAX_BATCH_BYTES && *bytes <= client->body_limit_bytes;
}

static void note_request(saveslot_client *client, const saveslot_http *http, const void *body,
                         const char *key)
{
    struct saveslot_batch *batch = client->batch;
    size_t bytes;
    if (!has_room(client, http, &bytes))
        return;
    batch->waiting_bytes = bytes;
    if (!batch->waiting)
        batch->waiting = json_object();
    json_t *request = json_object();
    saveslot_put_text(client, request, "method", http->method);
    saveslot_put_text(client, request, "target", target_of(client, http));
    json_t *headers = saveslot_put(client, request, "headers", json_object());
    for (size_t i = 0; i < http->header_count; i++) {
        if (!is_inherited(http->headers[i].name))
            saveslot_put_text(client, headers, http->headers[i].name, http->headers[i].value);
    }
    if (http->body_size > 0)
        saveslot_put(client, request, "body", encode_body(body, (size_t)http->body_size));
    if (saveslot_ok(client))
        saveslot_put(client, batch->waiting, key, json_incref(request));
    json_decref(request);
}

static saveslot_http_result give_reply(saveslot_client *client, saveslot_http *http, json_t *reply)
{
    const char *name, *text = saveslot_json_text(reply, "body");
    size_t length = text ? strlen(text) : 0, size = 0;
    unsigned char *body = malloc(length + 1);
    if (!body)
        return SAVESLOT_HTTP_NO_MEMORY;
    if (!text || sodium_base642bin(body, length, text, length, NULL, &size, NULL, BASE64) != 0)
        saveslot_foreign_reply(client, 200);
    bool goes_on = http->reply_status(http, (int)saveslot_json_integer(reply, "status"));
    json_t *value, *headers = json_object_get(reply, "headers");
    json_object_foreach (headers, name, value)
        goes_on = goes_on && json_is_string(value) &&
                  http->reply_header(http, name, json_string_value(value));
    goes_on = goes_on && http->reply_body(http, body, size);
    free(body);
    return goes_on ? SAVESLOT_HTTP_DONE : SAVESLOT_HTTP_CUT;
}

saveslot_http_result saveslot_batch_answer(saveslot_client *client, saveslot_http *http)
{
    static const char slots[] = "/v1/slots/";
    struct saveslot_batch *batch = client->batch;
    json_t *reply = NULL;
    if (http->body_size <= MAX_BATCH_BYTES &&
        strncmp(target_of(client, http), slots, sizeof slots - 1) == 0) {
        char key[SAVESLOT_HASH_BYTES];
        void *body = malloc((size_t)http->body_size + 1);
        if (!body)
            return SAVESLOT_HTTP_NO_MEMORY;
        if (http->read_body(http, 0, body, (size_t)http->body_size)) {
            hash_request(http, body, key);
            reply = json_object_get(batch->replies, key);
            if (!reply)
                note_request(client, http, body, key);
        }
        free(body);
    }
    if (json_is_object(reply))
        return give_reply(client, http, reply);
    batch->has_deferred = true;
    return SAVESLOT_HTTP_UNREACHABLE;
}

saveslot_status saveslot_batch_send(saveslot_client *client, struct saveslot_batch *batch)
{
    saveslot_begin(client, NULL);
    const char *key;
    json_t *request, *body = json_object();
    json_t *requests = saveslot_put(client, body, "requests", json_array());
    json_object_foreach (batch->waiting, key, request)
        saveslot_append(client, requests, json_incref(request));
    struct saveslot_request outer = {.client = client, .method = "POST"};
    saveslot_add_path(&outer, "/v1/batch", NULL);
    json_t *answer = saveslot_exchange(&outer, body);
    json_t *replies = json_object_get(answer, "replies");
    if (json_array_size(replies) != json_object_size(batch->waiting))
        saveslot_foreign_reply(client, 200);

    if (!batch->replies)
        batch->replies = json_object();
    size_t index = 0;
    json_object_foreach (batch->waiting, key, request) {
        if (saveslot_ok(client))
            saveslot_put(client, batch->replies, key,
                         json_incref(json_array_get(replies, index++)));
    }
    json_decref(answer);
    json_object_clear(batch->waiting);
    batch->waiting_bytes = 0;
    return client->problem.status;
}

void saveslot_batch_free(struct saveslot_batch *batch)
{
    json_decref(batch->waiting);
    json_decref(batch->replies);
}
