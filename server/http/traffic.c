/* Labels and log fields come from the route table, never from a request's own text. */
#include "server/http/traffic.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdatomic.h>
#include <string.h>

static const int64_t bounds_us[] = {500,    1000,   2500,    5000,    10000,   25000,
                                    100000, 250000, 1000000, 5000000, 30000000};
enum {
    BUCKET_COUNT = sizeof bounds_us / sizeof *bounds_us + 1,
    STATUS_COUNT = 600,
    SUGGESTION_INTERVAL_MS = 600000,
    STATUS_ABANDONED = 499, /* as nginx has it: the sender left before there was an answer */
};

typedef _Atomic uint64_t counter;

struct tally {
    counter durations[BUCKET_COUNT];
    counter total_us;
    counter statuses[STATUS_COUNT];
};

struct traffic {
    const struct route *routes;
    size_t route_count;
    enum request_log log;
    const struct networks *trusted_proxies;
    unsigned char id_key[crypto_shorthash_KEYBYTES];
    uint64_t id_count;
    int64_t next_suggestion_ms;
    counter open_requests;
    struct tally tallies[]; /* for each route, and then for requests that matched none */
};

struct traffic *traffic_create(const struct route *routes, size_t route_count, enum request_log log,
                               const struct networks *trusted_proxies)
{
    struct traffic *traffic = calloc(1, sizeof *traffic + (route_count + 1) * sizeof(struct tally));
    if (!traffic)
        return NULL;
    *traffic = (struct traffic){routes, route_count, log, .trusted_proxies = trusted_proxies};
    crypto_shorthash_keygen(traffic->id_key);
    return traffic;
}

/* With one writer, this needs no locked instruction. */
static void add(counter *count, int64_t amount)
{
    uint64_t before = atomic_load_explicit(count, memory_order_relaxed);
    atomic_store_explicit(count, before + (uint64_t)amount, memory_order_relaxed);
}

void traffic_begin(struct traffic *traffic)
{
    add(&traffic->open_requests, 1);
}

/* A proxy's id is kept if it looks like one: hex digits, or a UUID. No token does. */
void traffic_identify(struct traffic *traffic, struct request *request)
{
    const char *given = request_header(request, "X-Request-Id");
    size_t length = given ? strspn(given, "0123456789abcdefABCDEF-") : 0;
    if (length > 0 && length < sizeof request->id && !given[length]) {
        memcpy(request->id, given, length);
        return;
    }
    unsigned char id[crypto_shorthash_BYTES];
    traffic->id_count++;
    crypto_shorthash(id, (const unsigned char *)&traffic->id_count, sizeof traffic->id_count,
                     traffic->id_key);
    sodium_bin2hex(request->id, sizeof request->id, id, sizeof id);
}

/* Returns a part of `address`, with an IPv4 one in its usual form. */
static const char *name_sender(const struct traffic *traffic, struct request *request,
                               char address[INET6_ADDRSTRLEN])
{
    address_of_sender(request->peer, request_header(request, "X-Forwarded-For"),
                      traffic->trusted_proxies, address);
    return strchr(address, '.') ? strrchr(address, ':') + 1 : address;
}

/*
 * A proxy that is missing from --trusted-proxy looks like one busy player, and it shows first as a
 * rate limit.
 */
static void suggest_proxy(struct traffic *traffic, struct request *request)
{
    if (clock_ms() < traffic->next_suggestion_ms)
        return;
    traffic->next_suggestion_ms = clock_ms() + SUGGESTION_INTERVAL_MS;
    char address[INET6_ADDRSTRLEN];
    log_event("warning",
              "an address has reached a rate limit. If it is a proxy, all the players behind it "
              "share that limit until --trusted-proxy names it",
              json_pack("{ss}", "address", name_sender(traffic, request, address)));
}

static void log_request(const struct traffic *traffic, struct request *request, unsigned status,
                        bool was_cut, int64_t duration_us)
{
    char address[INET6_ADDRSTRLEN];
    const char *sender = name_sender(traffic, request, address);
    char player[2 * sizeof request->player_id + 5];
    char hex[2 * sizeof request->player_id + 1];
    sodium_bin2hex(hex, sizeof hex, request->player_id, sizeof request->player_id);
    snprintf(player, sizeof player, "%.8s-%.4s-%.4s-%.4s-%.12s", hex, hex + 8, hex + 12, hex + 16,
             hex + 20);
    bool has_player = !sodium_is_zero(request->player_id, sizeof request->player_id);
    struct problem_code code = request_problem_code(request);
    const struct route *route = request->route;

    const char *level = request_problem_status(request) >= 500 ? "error"
                        : status >= 400 || was_cut             ? "warning"
                                                               : "info";
    log_event(level, was_cut ? "request cut short" : "request",
              json_pack("{ss ss* ss* si ss* sf ss ss*}", "request_id", request->id, "method",
                        route ? request->method : NULL, "route", route ? route->pattern : NULL,
                        "status", (int)status, "code", *code.text ? code.text : NULL, "duration_ms",
                        (double)duration_us / 1000, "address", sender, "player",
                        has_player ? player : NULL));
}

void traffic_end(struct traffic *traffic, struct request *request, bool was_cut)
{
    add(&traffic->open_requests, -1);
    if (!*request->id)
        return;
    unsigned status = request->reply.status ? request->reply.status : STATUS_ABANDONED;
    int64_t duration_us = clock_us() - request->started_us;
    size_t bucket = 0;
    while (bucket < BUCKET_COUNT - 1 && duration_us > bounds_us[bucket])
        bucket++;
    size_t index =
        request->route ? (size_t)(request->route - traffic->routes) : traffic->route_count;
    struct tally *tally = &traffic->tallies[index];
    add(&tally->statuses[status % STATUS_COUNT], 1);
    add(&tally->durations[bucket], 1);
    add(&tally->total_us, duration_us);

    if (status == 429 && request->route && request->route->access == ACCESS_OPEN)
        suggest_proxy(traffic, request);
    /* A 404 is how a client learns that there is no save yet. */
    bool has_failed = was_cut || (status >= 400 && status != 404);
    if (traffic->log >= (has_failed ? LOG_FAILED_REQUESTS : LOG_ALL_REQUESTS))
        log_request(traffic, request, status, was_cut, duration_us);
}

void metric_describe(FILE *output, const char *name, const char *type, const char *help)
{
    fprintf(output, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

#define REQUESTS "saveslot_requests_total"
#define DURATION "saveslot_request_duration_seconds"
#define OPEN "saveslot_open_requests"

static void print_statuses(const struct tally *tally, const char *labels, FILE *output)
{
    for (unsigned status = 0; status < STATUS_COUNT; status++)
        if (tally->statuses[status])
            fprintf(output, REQUESTS "{%s,status=\"%u\"} %" PRIu64 "\n", labels, status,
                    (uint64_t)tally->statuses[status]);
}

static void print_durations(const struct tally *tally, const char *labels, FILE *output)
{
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        char bound[16] = "+Inf";
        if (bucket < BUCKET_COUNT - 1)
            snprintf(bound, sizeof bound, "%g", (double)bounds_us[bucket] / 1e6);
        count += tally->durations[bucket];
        fprintf(output, DURATION "_bucket{%s,le=\"%s\"} %" PRIu64 "\n", labels, bound, count);
    }
    fprintf(output, DURATION "_sum{%s} %.6f\n", labels, (double)tally->total_us / 1e6);
    fprintf(output, DURATION "_count{%s} %" PRIu64 "\n", labels, count);
}

static void print_used_routes(const struct traffic *traffic, FILE *output,
                              void (*print)(const struct tally *, const char *, FILE *))
{
    for (size_t i = 0; i <= traffic->route_count; i++) {
        char labels[256] = "method=\"other\",route=\"other\"";
        if (i < traffic->route_count)
            snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"", traffic->routes[i].method,
                     traffic->routes[i].pattern);
        if (traffic->tallies[i].total_us)
            print(&traffic->tallies[i], labels, output);
    }
}

void traffic_print(const struct traffic *traffic, FILE *output)
{
    metric_describe(output, REQUESTS, "counter", "Requests that have ended.");
    print_used_routes(traffic, output, print_statuses);
    metric_describe(output, DURATION, "histogram",
                    "From a request's first line to its reply's end.");
    print_used_routes(traffic, output, print_durations);
    metric_describe(output, OPEN, "gauge", "Requests that are being read, handled or answered.");
    fprintf(output, OPEN " %" PRIu64 "\n", (uint64_t)traffic->open_requests);
}
