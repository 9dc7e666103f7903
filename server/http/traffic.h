/*
 * What the server has answered: its log of requests, and its counts for Prometheus. The event loop
 * alone records, and any thread may read.
 */
#ifndef SERVER_HTTP_TRAFFIC_H
#define SERVER_HTTP_TRAFFIC_H

#include "server/http/address.h"
#include "server/http/request.h"

#include <stdio.h>

enum request_log {
    LOG_NO_REQUESTS,
    LOG_FAILED_REQUESTS,
    LOG_ALL_REQUESTS
};

struct traffic;

/* Borrows the routes and the networks. Returns NULL if memory runs out. Release it with free(). */
struct traffic *traffic_create(const struct route *routes, size_t route_count, enum request_log log,
                               const struct networks *trusted_proxies);

void traffic_begin(struct traffic *traffic);
/* Gives a request its id, once its headers are known. */
void traffic_identify(struct traffic *traffic, struct request *request);
/* `was_cut` says that the reply, if there was one, didn't go out whole. */
void traffic_end(struct traffic *traffic, struct request *request, bool was_cut);

/* Prints the counts in Prometheus's text format. */
void traffic_print(const struct traffic *traffic, FILE *output);
/* The lines that open a metric in that format. */
void metric_describe(FILE *output, const char *name, const char *type, const char *help);

#endif
