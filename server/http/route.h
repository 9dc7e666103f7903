/* What the API tells the HTTP layer about a route. */
#ifndef SERVER_HTTP_ROUTE_H
#define SERVER_HTTP_ROUTE_H

#include <stddef.h>

struct request;
struct worker; /* the API's own state for a thread */

/* Each lane has its own workers and queue, so that slow work never delays a small save. */
enum lane {
    LANE_QUICK,
    LANE_PASSWORD,
    LANE_BULK,
    LANE_STREAM,
    LANE_OUTBOUND, /* waits on other servers: see request_send_out() */
    LANE_COLD,     /* takes the bulk and stream lanes' work that waits on the bucket */
    LANE_COUNT
};

enum access {
    ACCESS_OPEN,
    ACCESS_PLAYER,
    ACCESS_ADMIN
};

enum body_kind {
    BODY_SMALL,     /* at most SMALL_BODY_BYTES */
    BODY_LARGE,     /* past QUICK_BODY_BYTES, its token is checked before it is read */
    BODY_RESUMABLE, /* the same, and if the connection is cut, the handler gets what arrived */
};

enum {
    SMALL_BODY_BYTES = 512 << 10,
    QUICK_BODY_BYTES = 1 << 20
};

enum route_trait {
    MAY_GROUP = 1 << 0,   /* it is frequent, and its handler ends in call_last() */
    NEEDS_ROOM = 1 << 1,  /* it is refused while storage is full, as no sign-in or delete is */
    MAY_REPEAT = 1 << 2,  /* it takes an Idempotency-Key, and a repeat needs no room */
    MAY_RESTORE = 1 << 3, /* an operator's short request names only stored content: no room */
    ONLY_READS = 1 << 4,  /* whatever its method suggests */
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a row reads best
struct route {
    const char *method;
    const char *pattern; /* {name} matches a segment, and a final {path} all that are left */
    enum access access;
    void (*handler)(struct request *request, struct worker *worker);
    const char *query; /* the parameters that it takes, separated by spaces */
    enum body_kind body;
    enum lane lane;    /* where it starts, unless its body is large. The handler may move it */
    unsigned traits;   /* of enum route_trait */
    const char *audit; /* what the audit log says of an operator's call. Every write has one */
};

#endif
