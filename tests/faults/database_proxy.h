/* Stands between a server and the shared PostgreSQL, and cuts a chosen round trip. */
#ifndef SAVESLOT_TESTS_FAULTS_DATABASE_PROXY_H
#define SAVESLOT_TESTS_FAULTS_DATABASE_PROXY_H

#include "tests/support/support.h"

enum moment {
    BEFORE_THE_REQUEST, /* PostgreSQL never sees it */
    DURING_THE_CALL,    /* so the commit races with the retry */
    AFTER_THE_COMMIT,   /* none of the reply arrives */
    IN_MID_REPLY,
    MOMENTS
};

/* The round trips that count. Each value is the fewest calls that such a trip carries. */
enum trips {
    ALL_TRIPS, /* those that connect and prepare, too */
    CALLS,
    GROUPS,
};

struct proxy;

/* It ends with the test. */
struct proxy *proxy_start(void);
/* The URL that reaches one of the shared PostgreSQL's databases through the proxy. */
const char *proxy_url(const struct proxy *proxy, const char *database);
/* Cuts the connection that makes the Nth such trip from now. With 0, none. */
void proxy_arm(struct proxy *proxy, enum trips trips, int nth, enum moment moment);
bool proxy_has_cut(struct proxy *proxy);
/* Closes every idle connection, and waits until the server would notice before using one. */
void proxy_hang_up(struct proxy *proxy);
int proxy_groups_seen(struct proxy *proxy);

#endif
