/* The server's only outgoing HTTP. Any thread: each keeps its own connections. */
#ifndef SERVER_PROVIDERS_FETCH_H
#define SERVER_PROVIDERS_FETCH_H

#include "server/providers/verdict.h"

#include <jansson.h>
#include <stdint.h>

enum url_reach {
    REACH_FORBIDDEN, /* it is malformed, holds a password, or would cross a network unencrypted */
    REACH_LOOPBACK,
    REACH_HTTPS,
};

enum url_reach url_reach(const char *url);

struct fetch {
    const char *url;
    const char *header;  /* one more, or NULL */
    int64_t deadline_ms; /* by clock_ms() */

    long status;
    long max_age_seconds; /* from Cache-Control; -1 if it doesn't say */
};

/*
 * GETs a JSON object, following no redirect. NULL after filling in the verdict, which names the
 * address without its query. The caller frees the result.
 */
json_t *fetch_json(struct fetch *fetch, struct verdict *verdict);

#endif
