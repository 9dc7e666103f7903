/* A relay on loopback that counts round trips and can slow them. It is a process of its own. */
#ifndef SAVESLOT_TESTS_BENCH_WIDE_LINK_H
#define SAVESLOT_TESTS_BENCH_WIDE_LINK_H

#include <stdatomic.h>

/* A round trip is a new connection, or bytes that a client sends after hearing from the server. */
struct link {
    int port;
    atomic_int delay_ms; /* of each round trip */
    atomic_long round_trips;
    atomic_long bits_per_second; /* each way, shared by all connections; 0 for no limit */
    _Atomic double busy_until_ms[2];
    _Atomic double asked_ms, answered_ms; /* when the latest began, and its last byte came back */
};

/* It ends with the calling thread. */
struct link *link_start(int server_port);
double now_ms(void);

#endif
