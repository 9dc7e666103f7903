#include "server/http/receiver.h"

#include "server/base/clock.h"
#include "server/http/address.h"
#include "server/http/framing.h"
#include "server/http/router.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>

enum {
    /* A refused body is read and dropped up to this size, since a reset could lose the answer. */
    MAX_DISCARDED_BYTES = 16 << 20,
    /* A sender gets room for all that it declared once it has sent this much. */
    RESERVE_AFTER_BYTES = 16 << 10,
    /* So that one player's stalled transfers can't fill the spool's disk. */
    LONG_TRANSFER_BYTES = 16 << 20,
    MAX_LONG_TRANSFERS_FOR_A_PLAYER = 8,
    /* With more spooled, the kernel writes it out, and everyone's commits wait behind that. */
    MAX_LONG_BODY_BYTES_FOR_A_PLAYER = 512 << 20,
    /* A file takes these much more cheaply than the 16 KiB that libmicrohttpd hands over. */
    GATHERED_BYTES = 256 << 10,
    GATHER_AFTER_BYTES = 8 << 20, /* so that a crowd of stalled senders holds no such memory */
};

void *receiver_begin(void *context, const char *target, struct MHD_Connection *connection)
{
    struct connection *watched = connection_of(connection);
    struct exchange *exchange = watched ? calloc(1, sizeof *exchange) : NULL;
    if (!exchange)
        return NULL;
    exchange->receiver = context;
    exchange->receiver->open_exchanges++;
    traffic_begin(exchange->receiver->application->traffic);
    exchange->connection = connection;
    exchange->watched = watched;
    connection_stride(watched, ACTIVITY_WAITING);
    exchange->request.started_us = clock_us();
    exchange->request.started_ms = exchange->request.started_us / 1000;
    exchange->request.target = request_copy(&exchange->request, target, strlen(target));
    return exchange;
}

static void destroy(struct receiver *receiver, struct exchange *exchange, bool was_cut)
{
    if (exchange->is_long_transfer)
        LIST_REMOVE(exchange, among_long_transfers);
    traffic_end(receiver->application->traffic, &exchange->request, was_cut);
    request_clear(&exchange->request);
    spool_free(&exchange->sending);
    free(exchange);
    receiver->open_exchanges--;
}

/* Counts a body or a reply among its player's long ones, or refuses it as one too many. */
static void count_transfer(struct receiver *receiver, struct exchange *exchange, uint64_t size)
{
    struct request *request = &exchange->request;
    if (size <= LONG_TRANSFER_BYTES || exchange->is_long_transfer || !request_ok(request))
        return;
    size_t count = 0;
    for (const struct exchange *other = LIST_FIRST(&receiver->long_transfers); other;
         other = LIST_NEXT(other, among_long_transfers))
        count += memcmp(other->player_id, request->player_id, sizeof other->player_id) == 0;
    if (count >= MAX_LONG_TRANSFERS_FOR_A_PLAYER) {
        buffer_free(&request->reply.headers);
        request_fail(request, "rate_limited",
                     "A player may have %d transfers of over 16 MiB under way. Try again when one "
                     "ends.",
                     MAX_LONG_TRANSFERS_FOR_A_PLAYER);
        return;
    }
    exchange->is_long_transfer = true;
    memcpy(exchange->player_id, request->player_id, sizeof exchange->player_id);
    LIST_INSERT_HEAD(&receiver->long_transfers, exchange, among_long_transfers);
}

/* The same for a body that has reached this size. Only one that is alone may have any size. */
static void count_body(struct receiver *receiver, struct exchange *exchange, uint64_t size)
{
    count_transfer(receiver, exchange, size);
    if (!exchange->is_long_transfer || size <= exchange->long_body_bytes)
        return;
    uint64_t other_bytes = 0;
    for (const struct exchange *other = LIST_FIRST(&receiver->long_transfers); other;
         other = LIST_NEXT(other, among_long_transfers))
        if (other != exchange &&
            memcmp(other->player_id, exchange->player_id, sizeof other->player_id) == 0)
            other_bytes += other->long_body_bytes;
    if (other_bytes > 0 && other_bytes + size > MAX_LONG_BODY_BYTES_FOR_A_PLAYER)
        request_fail(
            &exchange->request, "rate_limited",
            "A player's uploads that are under way together may come to 512 MiB. Try again "
            "when one ends.");
    exchange->long_body_bytes = request_ok(&exchange->request) ? size : 0;
}

static bool give_to_worker(struct receiver *receiver, struct exchange *exchange, enum phase phase)
{
    if (receiver->is_stopping)
        return false;
    exchange->phase = phase;
    exchange->is_with_worker = true;
    request_keep(&exchange->request);
    receiver->with_workers++;
    exchange_list_add(&receiver->for_workers, exchange);
    return true;
}

static void wait_for_worker(struct exchange *exchange)
{
    exchange->is_suspended = true;
    MHD_suspend_connection(exchange->connection);
    connection_stride(exchange->watched, ACTIVITY_WITH_WORKER);
}

static enum MHD_Result submit(struct receiver *receiver, struct exchange *exchange,
                              enum phase phase)
{
    if (!give_to_worker(receiver, exchange, phase))
        return MHD_NO;
    if (exchange->connection)
        wait_for_worker(exchange);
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
    if (!request->route ||
        (request->route->body != BODY_RESUMABLE && request->body_limit <= QUICK_BODY_BYTES &&
         request->declared_bytes <= SMALL_BODY_BYTES))
        return;
    int socket = connection_socket(exchange->watched);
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
static enum MHD_Result await_body(struct receiver *receiver, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    uint64_t declared = request->declared_bytes;
    exchange->phase = PHASE_BODY;
    request_check_size(request, declared);
    count_body(receiver, exchange, declared);
    if (!request_ok(request) &&
        (declared > MAX_DISCARDED_BYTES || request_header(request, "Expect")))
        return exchange_respond(exchange, true);
    exchange->max_discarded_bytes =
        MAX_DISCARDED_BYTES + (request_ok(request) ? request->body_limit : 0);
    watch_for_hangup(receiver, exchange, EPOLL_CTL_ADD);
    return MHD_YES;
}

static enum MHD_Result take_headers(struct receiver *receiver, struct exchange *exchange,
                                    const char *method, const char *version)
{
    struct request *request = &exchange->request;
    connection_stride(exchange->watched, ACTIVITY_MOVING);
    request->method = request_copy(request, method, strlen(method));
    request->peer = address_of_socket(
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr);
    bool is_sound = framing_read(exchange, version);
    traffic_identify(receiver->application->traffic, request);
    if (!is_sound)
        return exchange_respond(exchange, true);

    router_match(request, receiver->application->routes, receiver->application->route_count);
    if (request->route)
        receiver->application->identify(request);
    bool may_be_large = request->route && request->route->body != BODY_SMALL;
    request->body_limit = may_be_large ? QUICK_BODY_BYTES : SMALL_BODY_BYTES;
    if (request_ok(request) && may_be_large &&
        (request->declared_bytes > QUICK_BODY_BYTES ||
         request_header(request, "Transfer-Encoding")))
        return submit(receiver, exchange, PHASE_ADMISSION);
    return await_body(receiver, exchange);
}

static void spool_gathered(struct exchange *exchange)
{
    struct request *request = &exchange->request;
    spool_append(&request->body, exchange->gathered.bytes, exchange->gathered.size);
    exchange->gathered.size = 0;
    if (exchange->gathered.failed || request->body.error)
        request_fail_system(request, request->body.error ? request->body.error : ENOMEM);
}

static void gather(struct exchange *exchange, const char *bytes, size_t size)
{
    struct buffer *gathered = &exchange->gathered;
    for (size_t taken; size > 0; bytes += taken, size -= taken) {
        taken = GATHERED_BYTES - gathered->size < size ? GATHERED_BYTES - gathered->size : size;
        buffer_append(gathered, bytes, taken);
        if (gathered->size == GATHERED_BYTES)
            spool_gathered(exchange);
    }
}

static enum MHD_Result take_body(struct exchange *exchange, const char *bytes, size_t size)
{
    struct request *request = &exchange->request;
    uint64_t total = request->body.size + exchange->gathered.size + size;
    connection_received(exchange->watched, size);
    request_check_size(request, total);
    count_body(exchange->receiver, exchange, total);
    if (request_ok(request) && total > RESERVE_AFTER_BYTES && request->declared_bytes > total)
        spool_expect(&request->body, request->declared_bytes - request->body.size);
    if (request_ok(request) && request->body.size >= GATHER_AFTER_BYTES)
        gather(exchange, bytes, size);
    else if (request_ok(request))
        spool_append(&request->body, bytes, size);
    if (request->body.error)
        request_fail_system(request, request->body.error);
    if (request_ok(request))
        return MHD_YES;

    spool_free(&request->body);
    exchange->discarded_bytes += size;
    return exchange->discarded_bytes > exchange->max_discarded_bytes ? MHD_NO : MHD_YES;
}

static void end_body(struct exchange *exchange)
{
    if (exchange->phase == PHASE_BODY && request_ok(&exchange->request))
        spool_gathered(exchange);
    buffer_free(&exchange->gathered);
}

static enum MHD_Result hand_over(struct receiver *receiver, struct exchange *exchange)
{
    struct request *request = &exchange->request;
    /*
     * A middling body is on disk only in a flood of them, which small saves must not wait behind.
     */
    uint64_t quick_bytes = request->body.on_disk && request->route->body != BODY_SMALL
                               ? QUICK_BODY_BYTES / 8
                               : QUICK_BODY_BYTES;
    request->lane = request->body.size > quick_bytes ? LANE_BULK : request->route->lane;
    return submit(receiver, exchange, PHASE_HANDLER);
}

enum MHD_Result receiver_continue(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state)
{
    (void)connection, (void)path;
    struct receiver *receiver = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return MHD_NO;
    if (exchange->phase == PHASE_HEADERS)
        return take_headers(receiver, exchange, method, version);
    if (exchange->phase == PHASE_ADMISSION)
        return await_body(receiver, exchange);
    if (*size > 0) {
        size_t taken = *size;
        *size = 0;
        return take_body(exchange, bytes, taken);
    }
    if (exchange->phase == PHASE_BODY) {
        watch_for_hangup(receiver, exchange, EPOLL_CTL_DEL);
        end_body(exchange);
    }
    if (exchange->phase == PHASE_BODY && exchange->request.route && request_ok(&exchange->request))
        return hand_over(receiver, exchange);
    const struct reply *reply = &exchange->request.reply;
    count_transfer(receiver, exchange, reply->more ? reply->stream_size : reply->body.size);
    /* Those that are never idle must also give others a turn. */
    return exchange_respond(exchange, receiver->is_draining ||
                                          connections_are_crowded(&receiver->connections));
}

/* Starts on what the reply's body holds, and has a worker make the next part meanwhile. */
static bool take_part(struct exchange *exchange)
{
    struct request *request = &exchange->request;
    if (request->reply.body.error || (exchange->phase == PHASE_STREAM && request->problem))
        return false;
    struct spool sent = exchange->sending;
    exchange->sending = request->reply.body;
    exchange->sent_bytes = 0;
    request->reply.body = sent;
    spool_empty(&request->reply.body);
    if (!request->reply.more)
        return true;
    request->lane = LANE_STREAM;
    return give_to_worker(exchange->receiver, exchange, PHASE_STREAM);
}

ssize_t exchange_read_stream(void *context, uint64_t offset, char *bytes, size_t size)
{
    (void)offset;
    struct exchange *exchange = context;
    bool is_part_sent = exchange->sent_bytes == exchange->sending.size;
    if (is_part_sent && !exchange->is_with_worker && !take_part(exchange))
        return MHD_CONTENT_READER_END_WITH_ERROR;
    uint64_t left = exchange->sending.size - exchange->sent_bytes;
    if (left == 0 && !exchange->is_with_worker)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (left == 0)
        wait_for_worker(exchange);
    size = left < size ? (size_t)left : size;
    if (size > 0 && !spool_read(&exchange->sending, exchange->sent_bytes, bytes, size))
        return MHD_CONTENT_READER_END_WITH_ERROR;
    exchange->sent_bytes += size;
    return (ssize_t)size;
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
    connection_stride(exchange->watched, ACTIVITY_WAITING);
    if (exchange->is_with_worker)
        return;

    end_body(exchange);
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
        exchange->is_with_worker = false;
        if (!exchange->connection) {
            destroy(receiver, exchange, true);
        } else if (exchange->is_suspended) {
            exchange->is_suspended = false;
            MHD_resume_connection(exchange->connection);
            connection_stride(exchange->watched, ACTIVITY_MOVING);
        }
    }
}
