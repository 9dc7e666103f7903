/*
 * Closes stalled connections. For http/ only, on the event loop.
 *
 * A connection must keep making progress. Each of these counts: a request's first line, its
 * headers, each 8 KiB of a body or a reply, and the reply's end. One that makes none within the
 * timeout is closed. Near the connection limit, the timeout is only seconds. Time spent with a
 * worker doesn't count.
 */
#ifndef SERVER_HTTP_CONNECTIONS_H
#define SERVER_HTTP_CONNECTIONS_H

#include <microhttpd.h>
#include <stdbool.h>
#include <sys/queue.h>

enum activity {
    ACTIVITY_WAITING, /* for a request, or the rest of its headers */
    ACTIVITY_MOVING,  /* a body or a reply */
    ACTIVITY_WITH_WORKER,
    ACTIVITY_CLOSING,
    ACTIVITY_COUNT
};

struct connection;

struct connections {
    size_t limit;
    int64_t timeout_ms;
    /* Each is sorted by the time of last progress, so its first is the next to time out. */
    TAILQ_HEAD(, connection) lists[ACTIVITY_COUNT];
    size_t counts[ACTIVITY_COUNT];
};

void connections_init(struct connections *connections, size_t limit, unsigned timeout_seconds);
/* libmicrohttpd's callback. Its context is the connections. */
void connections_on_event(void *context, struct MHD_Connection *theirs, void **state,
                          enum MHD_ConnectionNotificationCode event);
/* How many more may be accepted. */
size_t connections_room(const struct connections *connections);
bool connections_are_crowded(const struct connections *connections);
/* Returns how many milliseconds may pass before the next call. */
int connections_close_overdue(struct connections *connections);

/* NULL if there was no memory to keep track of it, in which case it is closing. */
struct connection *connection_of(struct MHD_Connection *theirs);
int connection_socket(const struct connection *connection);
/* Records progress, and what the connection does next. */
void connection_stride(struct connection *connection, enum activity activity);
/* Counts bytes of a body towards the 8 KiB that are progress. */
void connection_received(struct connection *connection, size_t size);

#endif
