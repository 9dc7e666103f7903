#include "server/http/receiver.h"

#include "server/base/clock.h"
#include "server/base/text.h"
#include "server/http/address.h"
#include "server/http/router.h"

#include <string.h>
#include <sys/epoll.h>

/* A refused body is read and dropped up to this size, since a reset could lose the answer. */
enum {
    MAX_DISCARDED_BYTES = 16 << 20
};

void *receiver_begin(void *context, const char *target, struct MHD_Connection *connection)
{
    struct exchange *exchange = calloc(1, sizeof *exchange);
    if (!exchange)
        return NULL;
    exchange->receiver = context;
    exchange->receiver->open_exchanges++;
    traffic_begin(exchange->receiver->application->traffic);
    exchange->connection = connection;
    exchange->request.started_us = clock_us();
    exchange->request.started_ms = exchange->request.started_us / 1000;
    exchange->request.target = request_copy(&exchange->request, target, strlen(target));
    return exchange;
}

static void destroy(struct receiver *receiver, struct exchange *exchange, bool was_cut)
{
    traffic_end(receiver->application->traffic, &exchange->request, was_cut);
    request_clear(&exchange->request);
    free(exchange);
    receiver->open_exchanges--;
}

static enum MHD_Result copy_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    struct buffer *headers = context;
    value = value ? value + strspn(value, " \t") : "";
    size_t length = strlen(value);
    while (length > 0 && strchr(" \t", value[length - 1]))
        length--;
    buffer_append(headers, name, strlen(name) + 1);
    buffer_append(headers, value, length);
    buffer_append(headers, "", 1);
    return MHD_YES;
}

/* libmicrohttpd 0.9.75 accepts framing that a proxy may read differently, which smuggles requests.
 */
static bool read_framing(struct request *request)
{
    const char *length = request_header(request, "Content-Length");
    const char *coding = request_header(request, "Transfer-Encoding");
    if (coding && (length || strcasecmp(coding, "chunked") != 0))
        request_fail(request, "bad_request",
                     "Send either Content-Length or Transfer-Encoding: chunked, and only once.");
    else if (length && !text_to_count(length, &request->declared_bytes))
        request_fail(request, "bad_request", "Content-Length must be one number.");
    static const char *const single[] = {"Authorization", "If-Match", "Idempotency-Key"};
    for (size_t i = 0; i < sizeof single / sizeof *single; i++)
        if (request_header_count(request, single[i]) > 1)
            request_fail(request, "bad_request", "Send only one %s header.", single[i]);
    return request_ok(request);
}

static enum MHD_Result submit(struct receiver *receiver, struct exchange *exchange,
                              enum phase phase)
{
    if (receiver->is_stopping)
        return MHD_NO;
    exchange->phase = phase;
    if (exchange->connection)
        MHD_suspend_connection(exchange->connection);
    receiver->with_workers++;
    lanes_submit(receiver->lanes, exchange);
    return MHD_YES;
}

/*
 * libmicrohttpd 0.9.75 misses a hang-up that arrives together with data, until its idle timeout.
 * A cut upload must be stored before its sender asks how far it got, and any other large body
 * should free its spool, so we watch for that too.
 */
static void watch_for_hangup(const struct receiver *receiver, const struct exchange *exchange,
                             int operation)
{
    const struct request *request = &exchange->request;
    if (!exchange->connection || !request->route ||
        (request->route->body != BODY_RESUMABLE && request->declared_bytes <= SMALL_BODY_BYTES))
        return;
    int socket = MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                     ->connect_fd;
    epoll_ctl(receiver->hangups, operation, socket,
              &(struct epoll_event){EPOLLRDHUP, {.fd = socket}});
}

void receiver_notice_hangups(const struct receiver *receiver)
{
    /* This discards nothing that has arrived. It only makes libmicrohttpd look again. */
    struct epoll_event events[64];
    for (int i = epoll_wait(receiver->hangups, events, 64, 0); i > 0; i--)
        shutdown(events[i - 1].data.fd, SHUT_RD);
}

/* An answer before the body closes the connection, so only a costly body gets one. */
static enum MHD_Result await_body(const struct receiver *receiver, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    uint64_t declared = request->declared_bytes;
    exchange->phase = PHASE_BODY;
    request_check_size(request, declared);
    if (!request_ok(request) &&
        (declared > MAX_DISCARDED_BYTES || request_header(request, "Expect")))
        return exchange_respond(exchange, true);
    if (request_ok(request))
        spool_expect(&request->body, declared);
    watch_for_hangup(receiver, exchange, EPOLL_CTL_ADD);
    return MHD_YES;
}

static enum MHD_Result take_headers(struct receiver *receiver, struct exchange *exchange,
                                    const char *method)
{
    struct request *request = &exchange->request;
    request->method = request_copy(request, method, strlen(method));
    request->peer = address_of_socket(
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr);
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, copy_header,
                              &request->headers);
    if (request->headers.failed)
        return MHD_NO;
    traffic_identify(receiver->application->traffic, request);
    if (!read_framing(request))
        return exchange_respond(exchange, true);

    router_match(request, receiver->application->routes, receiver->application->route_count);
    bool may_be_large = request->route && request->route->body != BODY_SMALL;
    request->body_limit = may_be_large ? QUICK_BODY_BYTES : SMALL_BODY_BYTES;
    if (request_ok(request) && may_be_large &&
        (request->declared_bytes > QUICK_BODY_BYTES ||
         request_header(request, "Transfer-Encoding")))
        return submit(receiver, exchange, PHASE_ADMISSION);
    return await_body(receiver, exchange);
}

static enum MHD_Result take_body(struct exchange *exchange, const char *bytes, size_t size)
{
    struct request *request = &exchange->request;
    request_check_size(request, request->body.size + size);
    if (request_ok(request))
        spool_append(&request->body, bytes, size);
    if (request->body.error)
        request_fail_system(request, request->body.error);
    if (request_ok(request))
        return MHD_YES;

    spool_free(&request->body);
    exchange->discarded_bytes += size;
    return exchange->discarded_bytes > MAX_DISCARDED_BYTES ? MHD_NO : MHD_YES;
}

static enum MHD_Result hand_over(struct receiver *receiver, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    request->lane = request->body.size > QUICK_BODY_BYTES ? LANE_BULK : LANE_QUICK;
    return submit(receiver, exchange, PHASE_HANDLER);
}

enum MHD_Result receiver_continue(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state)
{
    (void)connection, (void)path, (void)version;
    struct receiver *receiver = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return MHD_NO;
    if (exchange->phase == PHASE_HEADERS)
        return take_headers(receiver, exchange, method);
    if (exchange->phase == PHASE_ADMISSION)
        return await_body(receiver, exchange);
    if (*size > 0) {
        size_t taken = *size;
        *size = 0;
        return take_body(exchange, bytes, taken);
    }
    if (exchange->phase == PHASE_BODY)
        watch_for_hangup(receiver, exchange, EPOLL_CTL_DEL);
    if (exchange->phase == PHASE_BODY && exchange->request.route && request_ok(&exchange->request))
        return hand_over(receiver, exchange);
    return exchange_respond(exchange, receiver->is_draining);
}

ssize_t exchange_read_stream(void *context, uint64_t offset, char *bytes, size_t size)
{
    (void)offset;
    struct exchange *exchange = context;
    struct reply *reply = &exchange->request.reply;
    struct buffer scratch = {0};
    const char *part =
        span_view(spool_span(&reply->body), exchange->sent_bytes, size, &scratch, &size);
    if (part)
        memcpy(bytes, part, size);
    buffer_free(&scratch);
    if (!part || exchange->request.problem)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    exchange->sent_bytes += size;
    if (size > 0 || !reply->more)
        return size > 0 ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;

    spool_free(&reply->body);
    exchange->sent_bytes = 0;
    bool is_coming = submit(exchange->receiver, exchange, PHASE_STREAM) == MHD_YES;
    return is_coming ? 0 : MHD_CONTENT_READER_END_WITH_ERROR;
}

void receiver_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason)
{
    (void)connection;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    *state = NULL;
    exchange->connection = NULL;

    const struct request *request = &exchange->request;
    bool was_cut = exchange->phase == PHASE_BODY && request_ok(request) && request->body.size > 0;
    if (!was_cut || !request->route || request->route->body != BODY_RESUMABLE ||
        hand_over(context, exchange) == MHD_NO)
        destroy(context, exchange, reason != MHD_REQUEST_TERMINATED_COMPLETED_OK);
}

void receiver_collect(struct receiver *receiver)
{
    for (struct exchange *exchange = lanes_collect(receiver->lanes), *next; exchange;
         exchange = next) {
        next = exchange->next;
        receiver->with_workers--;
        if (exchange->connection)
            MHD_resume_connection(exchange->connection);
        else
            destroy(receiver, exchange, true);
    }
}
