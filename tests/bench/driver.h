/* The load generator: keeps a number of requests in flight from one epoll loop. Each connection
 * sends its next request when it has its reply, and each player has one request at a time. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include "tests/bench/body.h"
#include "tests/bench/http.h"

#include <stddef.h>

enum {
    MAX_CLIENT_SAVE_BYTES = 1024
};

struct player {
    char device_key[49];
    char token[400];
    char id[40];
    char base[48];     /* The server's name for the last save */
    struct body saved; /* And its bytes */
    size_t saves;
    size_t new_slots;
    size_t kills;
    size_t series_mark;
    size_t calls_owed; /* In a run with no time limit */
};

/* What the players of a row hold. */
struct population {
    struct player *players;
    size_t count;
    const struct pool *pool;
    size_t save_bytes;
    size_t slots; /* Saves go to each slot in turn. With one slot, each names its base */
};

/* A request and its reply. */
struct call {
    const struct population *population;
    struct player *player;
    struct request request;
    struct reply reply;
    struct body body;
    struct body_view view;
    unsigned char delta[2 * MAX_CLIENT_SAVE_BYTES];
};

struct operation {
    void (*ask)(struct call *call);
    /* Judges a 2xx reply, and updates the player. */
    bool (*accept)(struct call *call);
    /* Otherwise only a sample of the replies have `keep_body` set. */
    bool needs_body;
};

struct run {
    const char *url; /* http://HOST:PORT */
    const struct operation *operation;
    struct population *population;
    size_t connections;
    double seconds; /* 0: until no player has calls owed, with every body kept */
};

struct outcome {
    size_t successes;
    size_t errors; /* The first few go to stderr */
    double per_second;
    double p99_ms;
};

struct outcome drive(const struct run *run);

#endif
