/*
 * A proxy on loopback that misbehaves on demand. It serves one request at a time, each on a
 * connection of its own, until the test ends. Any thread.
 */
#ifndef SAVESLOT_TESTS_SYNC_PROXY_H
#define SAVESLOT_TESTS_SYNC_PROXY_H

#include "tests/support/support.h"

enum mishap {
    PASS,
    LOSE_REQUEST,
    LOSE_REPLY,
    CUT_REPLY, /* halfway through its body */
    ANSWER,    /* in the server's place */
    DELAY,     /* for `delay_ms`, between the request's headers and its body */
    HANG       /* until the client gives up */
};

struct behaviour {
    enum mishap mishap;
    int times; /* default for ever */
    int after; /* so many pass first */
    int delay_ms;
    const char *only;   /* the requests whose first line contains this; default all */
    const char *answer; /* status, headers, a blank line, and the body: "404 No\r\n\r\n<html>" */

    uint64_t seed;
    size_t body_limit;                     /* answered with a 413 in HTML */
    const char *etag_prefix, *etag_suffix; /* outside and inside the quotes */
    bool drops_etag;
    int loss_percent; /* of requests or replies, chosen by `seed` */
};

struct proxy *proxy_start(int server_port);
const char *proxy_url(const struct proxy *proxy);
void proxy_set_server(struct proxy *proxy, int server_port);
/* proxy_set(proxy, .mishap = LOSE_REPLY, .only = "POST", .times = 1); proxy_set(proxy, PASS) */
#define proxy_set(proxy, ...) proxy_behave(proxy, (struct behaviour){__VA_ARGS__})
void proxy_behave(struct proxy *proxy, struct behaviour behaviour);
/* How many requests since the last proxy_set() had this in their first line. */
int proxy_count(struct proxy *proxy, const char *text);

#endif
