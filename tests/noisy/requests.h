/* The costliest request that a player can make of each route. */
#ifndef SAVESLOT_TESTS_NOISY_REQUESTS_H
#define SAVESLOT_TESTS_NOISY_REQUESTS_H

#include "tests/noisy/account.h"

struct costly_request {
    const char *route; /* as `saveslotd routes` has it */
    const char *slot;
    /* Completes the request, and stores whatever else it needs. */
    void (*prepare)(struct account *account, struct request *request);
    const char *query;
    const char *json;
    int status_after; /* what the rest are told, if only one can succeed; 503 if only a few at a
                         time */
};

/* In an order in which one player can make them all. Ends with one that has no route. */
extern const struct costly_request costly_requests[];

/* In a JSON body or a query, @ stands for a digit that the sender varies. */
struct request costly_request_prepare(const struct costly_request *costly, struct account *account);

#endif
