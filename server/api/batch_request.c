/*
 * POST /v1/batch: many of a player's ordinary requests in one round trip. Each becomes a request of
 * its own, which is routed, checked and answered as it would be alone. Runs on a worker.
 */
#include "server/api/api.h"
#include "server/api/transfer/bodies.h"
#include "server/base/clock.h"
#include "server/http/response.h"
#include "server/http/router.h"

#include <sodium.h>
#include <string.h>

enum {
    MAX_REQUESTS = 64,
    MAX_QUICK_REQUESTS = 8,
    MAX_LINE_BYTES = 16 << 10, /* of a target, or a header's value */
    MAX_HEADERS = 32,
    REQUESTS_PER_COMMIT = 16,
    /* Past either of these, the requests that are left are not run. */
    LONGEST_MS = 500,
    MAX_REPLY_BYTES = 4 << 20,
};

static const char *const inherited_headers[] = {"Authorization", "Save-Player"};

static void add_header(struct request *part, const char *name, const char *value)
{
    buffer_append(&part->headers, name, strlen(name) + 1);
    buffer_append(&part->headers, value, strlen(value) + 1);
}

/* Text that HTTP itself could have carried. */
static char *field_line(const struct fields *fields, const char *name)
{
    field_require(fields, name);
    char *text = field_trimmed(fields, name, MAX_LINE_BYTES);
    if (text && strpbrk(text, "\r\n"))
        field_fail(fields, name, "must be one line");
    return text;
}

static void read_headers(const struct fields *entry, struct request *part)
{
    struct request *request = entry->request;
    const char *place = request_format(request, "%sheaders.", entry->place);
    if (!place)
        return;
    struct fields headers = fields_within(request, field_value(entry, "headers"), place, NULL);
    if (json_object_size(headers.object) > MAX_HEADERS)
        field_fail(entry, "headers", "has more than 32 members");
    for (void *at = json_object_iter(headers.object); at && request_ok(request);
         at = json_object_iter_next(headers.object, at)) {
        const char *name = json_object_iter_key(at), *value = field_line(&headers, name);
        if (value)
            add_header(part, name, value);
    }
    for (size_t i = 0; i < sizeof inherited_headers / sizeof *inherited_headers; i++) {
        const char *name = inherited_headers[i], *value = request_header(request, name);
        if (request_ok(request) && !part->headers.failed && request_header_count(part, name) > 0)
            field_fail(&headers, name, "belongs on the batch itself");
        if (value)
            add_header(part, name, value);
    }
    if (part->headers.failed)
        request_own(request, NULL, NULL);
}

static void read_body(const struct fields *entry, struct request *part)
{
    const char *text = field_text(entry, "body", SIZE_MAX);
    size_t length = text ? strlen(text) : 0, size = 0;
    unsigned char *bytes = text ? request_allocate(entry->request, length, 1) : NULL;
    if (bytes && sodium_base642bin(bytes, length, text, length, "\r\n", &size, NULL,
                                   sodium_base64_VARIANT_ORIGINAL) != 0)
        field_fail(entry, "body", "must be base64");
    else if (size > 0)
        spool_append(&part->body, bytes, size);
    if (part->body.error)
        request_fail_system(entry->request, part->body.error);
    part->declared_bytes = size;
}

static void read_part(struct request *request, json_t *object, size_t index, struct request *part)
{
    static const char slots[] = "/v1/slots/";
    char place[32];
    snprintf(place, sizeof place, "requests[%zu].", index);
    struct fields entry = fields_within(request, object, place, "method target headers body");
    /* Whichever worker runs it, a part may do only as much work as the quick lane allows. */
    *part = (struct request){.method = field_line(&entry, "method"),
                             .target = field_line(&entry, "target"),
                             .peer = request->peer,
                             .started_ms = request->started_ms,
                             .started_us = request->started_us,
                             .body_limit = SMALL_BODY_BYTES,
                             .lane = LANE_QUICK};
    memcpy(part->id, request->id, sizeof part->id);
    memcpy(part->player_id, request->player_id, sizeof part->player_id);
    if (part->target && strncmp(part->target, slots, sizeof slots - 1) != 0)
        field_fail(&entry, "target", "must start with /v1/slots/");
    read_headers(&entry, part);
    read_body(&entry, part);
}

static void run_parts(struct request *parts, size_t count, struct worker *worker)
{
    struct request *routed[REQUESTS_PER_COMMIT];
    size_t routed_count = 0;
    for (struct request *part = parts; part < parts + count; part++) {
        router_match(part, api_routes, api_route_count);
        if (part->route && request_ok(part))
            routed[routed_count++] = part;
    }
    api_handle(routed, routed_count, worker);
}

static void append_text(struct spool *body, const char *text)
{
    spool_append(body, text, strlen(text));
}

static void append_reply(struct request *request, struct request *part)
{
    reply_finish(part);
    json_t *headers = request_own_json(part, json_object());
    bool is_whole = !part->reply.headers.failed && !part->reply.body.error;
    for (struct header header = {0}; is_whole && header_next(&part->reply.headers, &header);)
        is_whole = json_object_set_new(headers, header.name, json_string(header.value)) == 0;
    size_t size = strcmp(part->method, "HEAD") == 0 ? 0 : part->reply.body.size;
    size_t room = sodium_base64_ENCODED_LEN(size, sodium_base64_VARIANT_ORIGINAL);
    const char *bytes = size > 0 ? request_read(part, spool_span(&part->reply.body)) : "";
    char *encoded = request_allocate(part, room, 1);
    const char *header_text = request_own(part, json_dumps(headers, JSON_COMPACT), free);
    if (!is_whole || !bytes || !encoded || !header_text) {
        request_own(request, NULL, NULL);
        return;
    }
    char opening[32];
    snprintf(opening, sizeof opening, "{\"status\":%u,\"headers\":", part->reply.status);
    struct spool *body = &request->reply.body;
    append_text(body, opening);
    append_text(body, header_text);
    append_text(body, ",\"body\":\"");
    append_text(body, sodium_bin2base64(encoded, room, (const unsigned char *)bytes, size,
                                        sodium_base64_VARIANT_ORIGINAL));
    append_text(body, "\"}");
}

void batch_post(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, "requests");
    field_require(&body, "requests");
    json_t *list = field_list(&body, "requests", MAX_REQUESTS);
    size_t count = json_array_size(list);
    if (count > MAX_QUICK_REQUESTS)
        request_in_lane(request, LANE_BULK);
    allowance_fetch(request, worker); /* to check the token once, before the work begins */
    struct request *parts = request_allocate(request, count, sizeof *parts);
    if (!request_ok(request))
        return;
    for (size_t i = 0; i < count; i++)
        read_part(request, json_array_get(list, i), i, &parts[i]);

    if (request_ok(request))
        reply_with(request, 200, "application/json", "{\"replies\":[");
    int64_t end_ms = clock_ms() + LONGEST_MS;
    bool is_run = false;
    for (size_t i = 0; i < count; i++) {
        if (i % REQUESTS_PER_COMMIT == 0) {
            is_run =
                request_ok(request) &&
                (i == 0 || (clock_ms() < end_ms && request->reply.body.size < MAX_REPLY_BYTES));
            if (is_run)
                run_parts(parts + i,
                          count - i < REQUESTS_PER_COMMIT ? count - i : REQUESTS_PER_COMMIT,
                          worker);
        }
        if (i > 0)
            append_text(&request->reply.body, ",");
        if (is_run && !parts[i].is_moving)
            append_reply(request, &parts[i]);
        else
            append_text(&request->reply.body, "null");
        request->was_slow |= parts[i].was_slow;
        request_clear(&parts[i]);
    }
    append_text(&request->reply.body, "]}");
}
