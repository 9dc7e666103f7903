/* A request on its way through the HTTP layer. For http/ only. */
#ifndef SERVER_HTTP_EXCHANGE_H
#define SERVER_HTTP_EXCHANGE_H

#include "server/http/connections.h"
#include "server/http/request.h"

/* libmicrohttpd's calls for these look alike, so the exchange keeps track. */
enum phase {
    PHASE_HEADERS,
    PHASE_ADMISSION, /* a worker is checking the token before a large body is read */
    PHASE_BODY,
    PHASE_HANDLER,
    PHASE_STREAM, /* the reply has begun, and workers are making its later parts */
};

struct exchange_list {
    struct exchange *first;
    struct exchange *last;
    size_t count;
};

struct exchange {
    struct request request;
    struct receiver *receiver;
    struct MHD_Connection *connection; /* NULL once the sender has gone */
    struct connection *watched;        /* our side of the same, which goes with it */
    enum phase phase;
    struct buffer gathered; /* the end of a very large body, which is not yet in its spool */
    uint64_t discarded_bytes;
    uint64_t max_discarded_bytes;
    bool is_with_worker; /* the event loop must then leave the request alone */
    bool is_suspended;
    struct spool sending; /* a spooled body, or a stream's present part */
    uint64_t sent_bytes;  /* of that */

    /* Its place in a lane: see queue.h. */
    struct exchange *next;
    uint64_t player_key; /* a hash of the request's player_id, or its errand's turn; or 0 */
    struct exchange *next_leader;
    struct exchange_list behind;

    /* A very large transfer, and its player: a copy, since workers write the request's. */
    bool is_long_transfer;
    uint64_t long_body_bytes;
    unsigned char player_id[16];
    LIST_ENTRY(exchange) among_long_transfers;
};

/* Makes the reply, or the recorded problem, into a response and queues it. On the event loop. */
enum MHD_Result exchange_respond(struct exchange *exchange, bool closes);
/* libmicrohttpd's source of a stream's or a spooled reply's bytes. Its context is the exchange. */
ssize_t exchange_read_stream(void *context, uint64_t offset, char *bytes, size_t size);

#endif
