/*
 * One request and its reply. It belongs to the event loop, except while a worker runs its handler.
 *
 * The first problem that is recorded becomes the reply, and later ones are dropped. So a handler
 * reads all its inputs, and then asks once whether it may go on.
 */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include "server/base/spool.h"
#include "server/http/route.h"

#include <jansson.h>
#include <netinet/in.h>

enum {
    MAX_PARAMETERS = 4
};

struct reply {
    unsigned status;
    struct buffer headers; /* name, NUL, value, NUL, and so on */
    struct spool body;
    uint64_t withheld_size; /* for HEAD: the length of the body that isn't sent */
    /*
     * Set, it makes the reply a stream: while one part is being sent, this runs on the stream lane
     * to put the next in the emptied body, until it clears itself. A problem then cuts the reply
     * short.
     */
    void (*more)(struct request *request, struct worker *worker);
    void *stream;         /* its state */
    uint64_t stream_size; /* of all its parts, or 0 if that is not known */
};

/* Work that waits on another server, and needs no database. */
struct errand {
    void (*run)(void *state);
    void *state;
    const char *turn; /* errands that name the same one run one at a time */
};

struct request {
    char id[40];
    const char *method;
    char *target; /* as it was sent */
    const struct route *route;
    const char *parameters[MAX_PARAMETERS]; /* decoded, in the pattern's order */
    json_t *query;                          /* an object of strings; NULL if there is no query */
    struct buffer headers;                  /* laid out as a reply's are */
    struct in6_addr peer;
    unsigned char player_id[16]; /* whom it claims to be for, or zeros: for the queue and the log */
    int64_t started_ms;
    int64_t started_us;
    struct spool body;
    /* Once a handler has read the body as JSON, until it returns: where its values stood. */
    const struct saveslot_json_reading *body_reading;
    uint64_t declared_bytes; /* its Content-Length; 0 for a chunked body */
    uint64_t body_limit;
    enum lane lane;
    struct errand errand;
    bool needs_bucket; /* the cold lane takes it in place of the bulk or stream lane */
    bool is_moving;
    bool is_rerun; /* by request_run_again() */
    bool was_slow; /* it is leaving the quick lane for that */
    char *problem; /* a JSON object that starts {"code":" and has a `detail` */
    struct reply reply;
    struct owned *owned; /* newest first */
    struct owned *kept;  /* the first of them that request_tidy() leaves */
};

/* Frees all that the request holds, but not the struct itself. */
void request_clear(struct request *request);

struct header {
    const char *name;
    const char *value;
};
/* Steps through a request's or a reply's headers, starting from a zeroed one. */
bool header_next(const struct buffer *headers, struct header *header);

/* The value without outer spaces, or NULL. Repeated headers are joined by commas. */
const char *request_header(struct request *request, const char *name);
size_t request_header_count(const struct request *request, const char *name);
/* The segment that {name} matched, as UTF-8; NULL if the route has no such parameter. */
const char *request_parameter(const struct request *request, const char *name);

/* Whether the handler should go on: there is no problem, and the request isn't moving. */
bool request_ok(const struct request *request);
struct problem_code {
    char text[64];
};
/* The code of the recorded problem; empty if there is none. */
struct problem_code request_problem_code(const struct request *request);
/* The status of the recorded problem; 0 if there is none. */
unsigned request_problem_status(const struct request *request);
/* Records a problem. `code` is in problem.c; the detail names the cause and the way out. */
void request_fail(struct request *request, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Records a problem that is already JSON, and copies it. */
void request_refuse(struct request *request, const char *problem);
/* Records the failure of a spool, or of an allocation for ENOMEM. */
void request_fail_system(struct request *request, int error);
/* Records a problem if a body of this size would pass the request's limit. */
void request_check_size(struct request *request, uint64_t size);
/* Off `lane`, ends this run of the handler, which then runs afresh there. Returns request_ok(). */
bool request_in_lane(struct request *request, enum lane lane);
/* The same for the cold lane, where alone a handler may read from the bucket. */
bool request_with_bucket(struct request *request);
/* Ends this run of the handler, which then runs afresh on the same lane. */
void request_run_again(struct request *request);
/*
 * Ends this run of the handler, and keeps all that the request owns. The errand runs on the
 * outbound lane. Then the handler runs afresh, and finds the errand's state in the request.
 */
void request_send_out(struct request *request, struct errand errand);
/* Drops the recorded problem, and moves the request to the bulk lane. */
void request_retry_in_bulk(struct request *request);

/*
 * Memory that lasts until the handler returns. Each returns NULL, and records the problem, if there
 * is none; request_own() takes `thing` either way, and counts a NULL one as that failure.
 */
void *request_own(struct request *request, void *thing, void (*release)(void *));
void *request_allocate(struct request *request, size_t count, size_t size);
char *request_copy(struct request *request, const void *text, size_t size);
char *request_format(struct request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
json_t *request_own_json(struct request *request, json_t *value);
struct spool *request_spool(struct request *request);
/* A copy of a span's bytes, with a NUL after them. */
char *request_read(struct request *request, struct span span);
/* Makes all that the request now owns last until its end. */
void request_keep(struct request *request);
/* Frees the rest, which a request must not hold while it waits in a queue or on its sender. */
void request_tidy(struct request *request);

/* A header stays on the reply even if a problem follows. The value is copied. */
void reply_header(struct request *request, const char *name, const char *value);
void reply_etag(struct request *request, const char *tag);
void reply_number(struct request *request, const char *name, uint64_t number);
/* Copies the body. */
void reply_with(struct request *request, unsigned status, const char *type, const char *body);

#endif
