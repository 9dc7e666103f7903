/* One HTTP exchange: request.c builds it, transfer.c runs it, and reply.c judges the answer. */
#ifndef SAVESLOT_HTTP_REQUEST_H
#define SAVESLOT_HTTP_REQUEST_H

#include "client-c/src/protocol/http/spool.h"

/* Starts as {.client, .method}. */
struct saveslot_request {
    saveslot_client *client;
    const char *method;
    struct saveslot_buffer target;  /* the path and query */
    struct saveslot_buffer headers; /* names and values, each with a NUL */
    bool conditional;               /* 304 is an answer */

    /* The body is one of these, or absent. Sending a span advances the client's meter. */
    const char *json;
    struct saveslot_span span;

    /* If set, gets a successful reply's body, still encoded. It stops the transfer by failing. */
    void (*receive)(void *receiver, const char *bytes, size_t size);
    void *receiver;

    bool connected; /* the request may have reached the server */
    int http_status;
    struct saveslot_buffer reply;
};

/* Appends `path` as it is, then `name`, if any, escaped. */
void saveslot_add_path(struct saveslot_request *request, const char *path, const char *name);
/* These start the path. The slots are a game's templates if the client says so. */
void saveslot_add_slots(struct saveslot_request *request);
void saveslot_add_slot(struct saveslot_request *request, const char *slot);
void saveslot_add_version(struct saveslot_request *request, const char *slot, const char *version);
/* Both leave out a NULL value. */
void saveslot_add_query(struct saveslot_request *request, const char *name, const char *value);
void saveslot_add_header(struct saveslot_request *request, const char *name, const char *value);
/* Appends to a list of names and values, unchecked. */
void saveslot_keep_header(saveslot_client *client, struct saveslot_buffer *headers,
                          const char *name, const char *value);
/* HTTP libraries resend when a kept connection dies, so every write has a key. */
void saveslot_add_key(struct saveslot_request *request, const char *idempotency_key);

/* True for a 2xx. Otherwise the client has a problem. */
bool saveslot_send(struct saveslot_request *request);
/* A header of the client's latest reply, valid until the next request; or NULL. */
const char *saveslot_header(saveslot_client *client, const char *name);
void saveslot_request_free(struct saveslot_request *request);

/* Both send, with `body` if any, and free the request and the body. */
json_t *saveslot_exchange(struct saveslot_request *request, json_t *body); /* an object, or NULL */
saveslot_status saveslot_exchange_nothing(struct saveslot_request *request); /* wants a 204 */

/* Fetches every page of a list, and frees the request. Adds the first page's "etag". */
json_t *saveslot_exchange_pages(struct saveslot_request *request, const char *list,
                                const char *etag);

/* From reply.c. */
void saveslot_judge_failure(struct saveslot_request *request);
json_t *saveslot_reply_object(struct saveslot_request *request);
saveslot_status saveslot_foreign_reply(saveslot_client *client, int http_status);

/*
 * If a proxy has just refused a body of this size, lowers the client's limit and clears the
 * problem. False if the problem is another, or no useful size is left to try.
 */
bool saveslot_lower_body_limit(saveslot_client *client, uint64_t refused_bytes);

/* Zeroed for a transfer that has not begun. */
struct saveslot_retries {
    bool begun; /* set it once the server has been reached: only then is a failure a cut */
    int failures;
    int64_t deadline_ms;
};

/*
 * After a failure that may pass, waits, clears the problem and returns true; until the resume
 * timeout has gone by with no attempt that `advanced`.
 */
bool saveslot_wait_to_resume(saveslot_client *client, struct saveslot_retries *retries,
                             bool advanced);

#endif
