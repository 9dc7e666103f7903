/* Splitting a multipart/form-data body that has been spooled. Runs on a worker. */
#ifndef SERVER_HTTP_MULTIPART_H
#define SERVER_HTTP_MULTIPART_H

#include "server/http/request.h"

enum {
    MAX_PARTS = 50001
};

struct part {
    const char *name;
    const char *encoding; /* its own Content-Encoding, or NULL */
    struct span bytes;
    bool is_used; /* for the caller */
};

struct parts {
    struct part *each; /* sorted by name; owned by the request */
    size_t count;
};

/* Records a problem, and returns no parts, unless the body is whole and its names are distinct. */
struct parts multipart_split(struct request *request, const char *content_type, struct span body);
/* Whether a body starts with the boundary that its Content-Type, which may be NULL, names. */
bool multipart_wraps(const char *content_type, struct span body);
struct part *multipart_find(struct parts parts, const char *name);

#endif
