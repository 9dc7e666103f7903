#include "server/http/connections.h"

#include "server/base/clock.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdlib.h>

enum {
    PROGRESS_BYTES = 8 << 10,
};

static const int64_t crowded_timeouts_ms[] = {[ACTIVITY_WAITING] = 1000, [ACTIVITY_MOVING] = 3000};

struct connection {
    TAILQ_ENTRY(connection) link;
    struct connections *all;
    enum activity activity;
    int socket;
    int64_t progress_ms;
    size_t received_bytes;    /* since the last progress */
    uint64_t delivered_bytes; /* in all, at the last check */
};

void connections_init(struct connections *connections, size_t limit, unsigned timeout_seconds)
{
    *connections = (struct connections){limit, .timeout_ms = timeout_seconds * INT64_C(1000)};
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        TAILQ_INIT(&connections->lists[i]);
}

static void add_to_list(struct connection *connection, enum activity activity)
{
    connection->activity = activity;
    connection->progress_ms = clock_ms();
    connection->received_bytes = 0;
    TAILQ_INSERT_TAIL(&connection->all->lists[activity], connection, link);
    connection->all->counts[activity]++;
}

static void remove_from_list(struct connection *connection)
{
    TAILQ_REMOVE(&connection->all->lists[connection->activity], connection, link);
    connection->all->counts[connection->activity]--;
}

void connections_on_event(void *context, struct MHD_Connection *theirs, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    struct connections *connections = context;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (*state)
            remove_from_list(*state);
        free(*state);
        return;
    }
    int socket = MHD_get_connection_info(theirs, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct connection *connection = *state = malloc(sizeof *connection);
    if (!connection) {
        shutdown(socket, SHUT_RDWR);
        return;
    }
    *connection = (struct connection){.all = connections, .socket = socket};
    add_to_list(connection, ACTIVITY_WAITING);
}

struct connection *connection_of(struct MHD_Connection *theirs)
{
    return MHD_get_connection_info(theirs, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

int connection_socket(const struct connection *connection)
{
    return connection->socket;
}

void connection_stride(struct connection *connection, enum activity activity)
{
    if (connection->activity == ACTIVITY_CLOSING)
        return;
    remove_from_list(connection);
    add_to_list(connection, activity);
}

void connection_received(struct connection *connection, size_t size)
{
    connection->received_bytes += size;
    if (connection->received_bytes >= PROGRESS_BYTES)
        connection_stride(connection, ACTIVITY_MOVING);
}

/* libmicrohttpd doesn't say how far a reply has got, so the kernel is asked, when time is up. */
static bool has_delivered_more(struct connection *connection)
{
    struct tcp_info info = {0};
    getsockopt(connection->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    uint64_t before = connection->delivered_bytes;
    connection->delivered_bytes = info.tcpi_bytes_acked;
    return info.tcpi_bytes_acked >= before + PROGRESS_BYTES;
}

/*
 * libmicrohttpd sees the shutdown as a hang-up. SO_LINGER makes the kernel drop the unsent bytes.
 */
static void time_out(struct connection *connection)
{
    bool is_transferring = connection->activity == ACTIVITY_MOVING;
    if (is_transferring && has_delivered_more(connection)) {
        connection_stride(connection, ACTIVITY_MOVING);
        return;
    }
    if (is_transferring)
        setsockopt(connection->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                   sizeof(struct linger));
    shutdown(connection->socket, SHUT_RDWR);
    connection_stride(connection, ACTIVITY_CLOSING);
}

size_t connections_room(const struct connections *connections)
{
    size_t open = 0;
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        open += connections->counts[i];
    return connections->limit - open;
}

/* One with a request under way counts twice, since it may hold a spool and its descriptor. */
bool connections_are_crowded(const struct connections *connections)
{
    const size_t *counts = connections->counts;
    return counts[ACTIVITY_WAITING] + counts[ACTIVITY_WITH_WORKER] + 2 * counts[ACTIVITY_MOVING] >=
           connections->limit;
}

/*
 * Near the limit, only the list that takes up more of it gets the short timeout. So idle
 * connections can't push out slow uploads, and trickled bodies can't push out new arrivals.
 */
static int64_t timeout_ms(const struct connections *connections, enum activity activity)
{
    const size_t *counts = connections->counts;
    enum activity larger = counts[ACTIVITY_WAITING] >= 2 * counts[ACTIVITY_MOVING]
                               ? ACTIVITY_WAITING
                               : ACTIVITY_MOVING;
    bool makes_room = activity == larger && connections_are_crowded(connections);
    return makes_room && crowded_timeouts_ms[activity] < connections->timeout_ms
               ? crowded_timeouts_ms[activity]
               : connections->timeout_ms;
}

int connections_close_overdue(struct connections *connections)
{
    int64_t now_ms = clock_ms();
    int64_t wait_ms = connections->timeout_ms;
    for (enum activity activity = ACTIVITY_WAITING; activity <= ACTIVITY_MOVING; activity++) {
        for (struct connection *first; (first = TAILQ_FIRST(&connections->lists[activity]));) {
            int64_t left_ms = first->progress_ms + timeout_ms(connections, activity) - now_ms;
            if (left_ms > 0) {
                wait_ms = left_ms < wait_ms ? left_ms : wait_ms;
                break;
            }
            time_out(first);
        }
    }
    return (int)wait_ms;
}
