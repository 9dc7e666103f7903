/* libmicrohttpd would turn %2F into a separator and stop at %00, so we decode the target here. */
#include "server/http/router.h"

#include "common/names.h"
#include "server/base/text.h"

#include <string.h>

struct segment {
    const char *start;
    size_t length;
};

/* Returns NULL after recording a problem, under `code` if the result isn't text. */
static char *decode(struct request *request, struct segment raw, bool is_query, const char *code,
                    const char *what)
{
    char *text = request_copy(request, raw.start, raw.length);
    size_t size = 0;
    for (size_t i = 0; text && i < raw.length; i++) {
        unsigned char byte = (unsigned char)raw.start[i];
        if (byte == '+' && is_query) {
            byte = ' ';
        } else if (byte == '%') {
            if (raw.length - i < 3 || !text_from_hex(raw.start + i + 1, 2, &byte, 1)) {
                request_fail(request, "bad_request",
                             "The URL has a malformed %% escape. Write a literal %% as %%25.");
                return NULL;
            }
            i += 2;
        }
        text[size++] = (char)byte;
    }
    if (text && !saveslot_is_text(text, size)) {
        request_fail(request, code, "In the URL, %.100s holds a NUL or is not valid UTF-8.", what);
        return NULL;
    }
    if (text)
        text[size] = '\0';
    return text;
}

static bool matches(const char *pattern, struct segment path, struct segment found[MAX_PARAMETERS])
{
    const char *next = path.start;
    const char *end = path.start + path.length;
    while (*pattern) {
        if (*pattern != '{') {
            if (next == end || *next++ != *pattern++)
                return false;
            continue;
        }
        const char *slash = memchr(next, '/', (size_t)(end - next));
        const char *stop = slash && strcmp(pattern, "{path}") != 0 ? slash : end;
        if (stop == next)
            return false;
        *found++ = (struct segment){next, (size_t)(stop - next)};
        next = stop;
        pattern = strchr(pattern, '}') + 1;
    }
    return next == end;
}

static void add_to_query(struct request *request, struct segment pair)
{
    const char *equals = memchr(pair.start, '=', pair.length);
    size_t name_length = equals ? (size_t)(equals - pair.start) : pair.length;
    size_t skipped = name_length + (equals != NULL);
    const char *name = decode(request, (struct segment){pair.start, name_length}, true,
                              "unknown_field", "a parameter's name");
    if (!name)
        return;
    const char *value =
        decode(request, (struct segment){pair.start + skipped, pair.length - skipped}, true,
               "invalid_field", name);
    if (!value)
        return;

    const char *known = request->route->query;
    if (!text_lists(known, name))
        request_fail(request, "unknown_field",
                     "Unknown query parameter \"%.100s\". This call takes: %s.", name,
                     known ? known : "none");
    else if (json_object_get(request->query, name))
        request_fail(request, "invalid_field", "The query gives \"%s\" twice.", name);
    else if (json_object_set_new(request->query, name, json_string(value)) != 0)
        request_own(request, NULL, NULL);
}

static void read_query(struct request *request, const char *query)
{
    request->query = request_own_json(request, json_object());
    while (*query && request_ok(request)) {
        size_t length = strcspn(query, "&");
        if (length > 0)
            add_to_query(request, (struct segment){query, length});
        query += length + (query[length] == '&');
    }
}

static const struct route *find(const struct route *routes, size_t count, const char *method,
                                struct segment path, struct segment found[MAX_PARAMETERS])
{
    for (size_t i = 0; i < count; i++) {
        memset(found, 0, MAX_PARAMETERS * sizeof *found);
        if (strcmp(routes[i].method, method) == 0 && matches(routes[i].pattern, path, found))
            return &routes[i];
    }
    return NULL;
}

static void answer_without_route(struct request *request, const struct route *routes, size_t count,
                                 struct segment path)
{
    const char *allowed = NULL;
    for (size_t i = 0; i < count; i++)
        if (matches(routes[i].pattern, path, (struct segment[MAX_PARAMETERS]){0}))
            allowed = allowed ? request_format(request, "%s, %s", allowed, routes[i].method)
                              : routes[i].method;
    if (allowed)
        reply_header(request, "Allow", allowed);

    /* A browser's preflight passes for any path, so that the page can read the real answer. */
    if (strcmp(request->method, "OPTIONS") == 0)
        request->reply.status = 204;
    else if (allowed)
        request_fail(request, "method_not_allowed", "This path takes %s, not %.20s.", allowed,
                     request->method);
    else
        request_fail(request, "not_found", "There is no such path. /openapi.yaml lists them all.");
}

bool router_is_tus(const struct request *request)
{
    static const char prefix[] = "/v1/uploads";
    return request->target && strncmp(request->target, prefix, sizeof prefix - 1) == 0;
}

void router_match(struct request *request, const struct route *routes, size_t route_count)
{
    const char *override =
        router_is_tus(request) ? request_header(request, "X-HTTP-Method-Override") : NULL;
    if (override)
        request->method = override;
    struct segment path = {request->target, strcspn(request->target, "?")};
    struct segment found[MAX_PARAMETERS];
    request->route = find(routes, route_count, request->method, path, found);
    if (!request->route && strcmp(request->method, "HEAD") == 0)
        request->route = find(routes, route_count, "GET", path, found);
    if (!request->route) {
        answer_without_route(request, routes, route_count, path);
        return;
    }
    for (size_t i = 0; i < MAX_PARAMETERS && found[i].start; i++)
        request->parameters[i] = decode(request, found[i], false, "invalid_name", "a name");
    if (path.start[path.length] == '?')
        read_query(request, path.start + path.length + 1);
}
