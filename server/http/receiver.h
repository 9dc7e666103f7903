/* libmicrohttpd's callbacks: they read a request, and pass it to a lane. For http/ only. */
#ifndef SERVER_HTTP_RECEIVER_H
#define SERVER_HTTP_RECEIVER_H

#include "server/http/lanes.h"
#include "server/http/queue.h"

/* Belongs to the event loop. It is each callback's first argument. */
struct receiver {
    const struct http_application *application;
    struct lanes *lanes;
    struct connections connections;
    LIST_HEAD(, exchange) long_transfers;
    int hangups; /* an epoll descriptor, readable while receiver_notice_hangups() has work */
    size_t open_exchanges;
    struct exchange_list for_workers; /* until the end of the loop's turn */
    size_t with_workers;              /* those too */
    bool is_draining;                 /* replies close their connections */
    bool is_stopping;                 /* nothing more goes to a worker */
};

void *receiver_begin(void *context, const char *target, struct MHD_Connection *connection);
enum MHD_Result receiver_continue(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state);
void receiver_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason);

/* Resumes the exchanges that workers have finished with. MHD_run() must follow. */
void receiver_collect(struct receiver *receiver);
void receiver_notice_hangups(const struct receiver *receiver);

#endif
