/* Repeats one request on many connections, from one thread, and discards the replies' bodies. */
#ifndef SAVESLOT_TESTS_NOISY_SENDER_H
#define SAVESLOT_TESTS_NOISY_SENDER_H

#include "tests/support/support.h"

struct burst {
    struct caller caller;
    /* Each @ in its line or its JSON becomes a digit that varies. One in its line varies a body
     * too. */
    struct request request;
    size_t connections;
    int pause_ms; /* between a reply and that connection's next request */
    /* It ends once this time has passed and a request has succeeded, or when *stop is set. */
    int duration_ms;
    const _Atomic bool *stop;

    size_t statuses[600]; /* 0 is a connection that closed */
    long last_status;
    size_t success_count;
    double success_ms[8192]; /* how long the first successes took, in rising order */
};

void burst_run(struct burst *burst);

#endif
