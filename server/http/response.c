/* From a request's reply to libmicrohttpd's response. On the event loop, but for reply_finish(). */
#include "server/http/response.h"
#include "server/http/exchange.h"
#include "server/http/headers.h"
#include "server/http/router.h"

#include <string.h>

/* libmicrohttpd holds a block for as long as its reply takes. */
enum {
    BLOCK_BYTES = 32 << 10,
    LONG_REPLY_BLOCK_BYTES = 128 << 10,
};

static const char *const common_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"X-Content-Type-Options", "nosniff"},
};

/* Any origin may call: a token is never a cookie, so a page can use only one that it holds. */
static const char *const cors_headers[][2] = {
    {"Access-Control-Allow-Origin", "*"},
    {"Access-Control-Expose-Headers", "*"},
};

static const char *const preflight_headers[][2] = {
    {"Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, PATCH, DELETE"},
    {"Access-Control-Max-Age", "86400"},
};

#define ADD_HEADERS(request, table) add_headers(request, table, sizeof(table) / sizeof *(table))

static void add_headers(struct request *request, const char *const table[][2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        reply_header(request, table[i][0], table[i][1]);
}

/* The problem's own members are spliced in as text, so that numbers in them stay exact. */
static void reply_with_problem(struct request *request)
{
    json_t *problem = json_loads(request->problem, JSON_DECODE_INT_AS_REAL, NULL);
    double wait_seconds = json_number_value(json_object_get(problem, "retry_after"));
    unsigned status = request_problem_status(request);
    json_decref(problem);

    char opening[128];
    snprintf(opening, sizeof opening, "{\"type\":\"about:blank\",\"title\":\"%s\",\"status\":%u,",
             MHD_get_reason_phrase_for(status), status);
    spool_free(&request->reply.body);
    request->reply.withheld_size = 0;
    request->reply.more = NULL;
    reply_with(request, status, "application/problem+json", opening);
    spool_append(&request->reply.body, request->problem + 1, strlen(request->problem + 1));
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        reply_number(request, "Retry-After", wait_seconds > 1 ? (uint64_t)wait_seconds : 1);
    if (status == MHD_HTTP_UNAUTHORIZED)
        reply_header(request, "WWW-Authenticate", "Bearer");
}

/* Any read may have If-Match. Only "*" matches a reply that has no ETag. */
static void check_if_match(struct request *request)
{
    struct reply *reply = &request->reply;
    const char *match = request_header(request, "If-Match");
    if (!match || request->problem || (reply->status != 200 && reply->status != 304) ||
        (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0))
        return;
    struct tags own = {0};
    struct tags named;
    for (struct header header = {0}; header_next(&reply->headers, &header);)
        if (strcmp(header.name, "ETag") == 0)
            header_tags(header.value, &own);
    if (header_tags(match, &named) && tags_include(&named, own.each[0]))
        return;
    buffer_free(&reply->headers);
    request_fail(request, "stale_base",
                 "If-Match doesn't name this resource's ETag. Ask again without it.");
}

void reply_finish(struct request *request)
{
    if (!request->problem && request->reply.body.error) {
        buffer_free(&request->reply.headers);
        request_fail_system(request, request->reply.body.error);
    }
    check_if_match(request);
    if (request->problem)
        reply_with_problem(request);
}

// NOLINTNEXTLINE(readability-non-const-parameter): libmicrohttpd's callback type
static ssize_t read_nothing(void *context, uint64_t offset, char *bytes, size_t size)
{
    (void)context, (void)offset, (void)bytes, (void)size;
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

/*
 * The body stays the request's, which outlives the sending. A file is read, not handed over: the
 * pages that sendfile() lends to a slow reader's socket can't be reclaimed, and fill a memory cap.
 */
static struct MHD_Response *response_of(struct exchange *exchange)
{
    struct reply *reply = &exchange->request.reply;
    struct spool *body = &reply->body;
    if (reply->status == MHD_HTTP_NOT_MODIFIED)
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 1, read_nothing, NULL, NULL);
    if (reply->withheld_size > 0)
        return MHD_create_response_from_callback(reply->withheld_size, 1, read_nothing, NULL, NULL);
    if (reply->more && reply->stream_size > 0)
        return MHD_create_response_from_callback(reply->stream_size, LONG_REPLY_BLOCK_BYTES,
                                                 exchange_read_stream, exchange, NULL);
    if (reply->more || body->on_disk)
        return MHD_create_response_from_callback(reply->more ? MHD_SIZE_UNKNOWN : body->size,
                                                 BLOCK_BYTES, exchange_read_stream, exchange, NULL);
    return MHD_create_response_from_buffer(body->memory.size, body->memory.bytes,
                                           MHD_RESPMEM_PERSISTENT);
}

enum MHD_Result exchange_respond(struct exchange *exchange, bool closes)
{
    struct request *request = &exchange->request;
    struct reply *reply = &request->reply;
    spool_free(&request->body);
    reply_finish(request);

    ADD_HEADERS(request, common_headers);
    reply_header(request, "X-Request-Id", request->id);
    if (router_is_tus(request))
        reply_header(request, "Tus-Resumable", TUS_VERSION);
    if (request_header(request, "Origin"))
        ADD_HEADERS(request, cors_headers);
    const char *asked = request_header(request, "Access-Control-Request-Headers");
    if (request_header(request, "Access-Control-Request-Method"))
        ADD_HEADERS(request, preflight_headers);
    if (asked)
        reply_header(request, "Access-Control-Allow-Headers", asked);
    if (closes)
        reply_header(request, "Connection", "close");

    struct MHD_Response *response =
        reply->headers.failed || reply->body.error ? NULL : response_of(exchange);
    if (!response)
        return MHD_NO;
    /*
     * A 304 may have only its 200's length, or none, and Godot waits for the body of one that has
     * any. libmicrohttpd 0.9.75 leaves out both the length and chunking only in this mode, which
     * closes the connection.
     */
    if (reply->status == MHD_HTTP_NOT_MODIFIED)
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    for (struct header header = {0}; header_next(&reply->headers, &header);)
        MHD_add_response_header(response, header.name, header.value);
    enum MHD_Result queued = MHD_queue_response(exchange->connection, reply->status, response);
    MHD_destroy_response(response);
    return queued;
}
