/* Just enough HTTP/1.1 for the load generator, which shares its cores with the server and so
 * cannot afford libcurl's cost for each request. Nothing here does I/O. */
#ifndef BENCH_HTTP_H
#define BENCH_HTTP_H

#include "tests/bench/body.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

enum {
    REQUEST_PARTS = BODY_PARTS + 3,
    HEAD_BYTES = 2048
};

struct request {
    struct iovec parts[REQUEST_PARTS];
    size_t part_count;
    char head[HEAD_BYTES];
    char text[2048];
};

/* A request is built in this order, and only the first and last calls are needed. The body is the
 * text, then the view (which may be NULL), then `suffix`. Both of those are borrowed. */
void request_start(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void request_header(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void request_text(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void request_finish(struct request *request, const struct body_view *view, const char *suffix);

/* Drops bytes that were sent. True once none is left. */
bool request_advance(struct request *request, size_t sent_bytes);

struct reply {
    enum {
        READING_HEAD,
        READING_BODY,
        READING_CHUNK_SIZE,
        READING_TRAILER,
        COMPLETE
    } state;
    bool chunked;
    size_t awaited_bytes;
    char head[HEAD_BYTES]; /* The status line and headers, then the line being read */
    size_t head_size;
    size_t line_start;

    int status;
    size_t body_size;
    bool keep_body; /* An error's body is kept in any case */
    char *body;     /* NUL-terminated, if kept. The owner frees it; reply_reset reuses it */
    size_t body_capacity;
};

void reply_reset(struct reply *reply, bool keep_body);

/* Takes received bytes. True once the reply is complete. */
bool reply_feed(struct reply *reply, const char *bytes, size_t size);

/* Copy a header's value, or a string field of a kept JSON body that needs no escapes. Both are
 * false if it is absent or does not fit. */
bool reply_header(const struct reply *reply, const char *name, char *value, size_t capacity);
bool json_field(const char *json, const char *name, char *value, size_t capacity);

/* How often `text` occurs in a kept body. */
size_t reply_count(const struct reply *reply, const char *text);

#endif
