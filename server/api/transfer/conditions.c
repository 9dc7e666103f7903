#include "server/api/transfer/conditions.h"

#include "server/http/headers.h"

#include <inttypes.h>
#include <string.h>

static bool names(const char *value, const char *tag)
{
    struct tags tags;
    return value && header_tags(value, &tags) && tags_include(&tags, tag);
}

/* A compressed reply has a weak tag, or one that a proxy has marked. Its bytes can't be resumed. */
static bool names_plain_bytes(const char *value, const char *tag)
{
    return names(value, tag) && !strstr(value, "W/") && !strstr(value, "-gzip");
}

bool conditions_hold(struct request *request, const char *tag)
{
    const char *match = request_header(request, "If-Match");
    if (match && !(request_header(request, "Range") ? names_plain_bytes : names)(match, tag))
        request_fail(request, "stale_base",
                     "If-Match doesn't name this version's ETag, \"%s\". Load it from the start.",
                     tag);
    if (!request_ok(request) || !names(request_header(request, "If-None-Match"), tag))
        return request_ok(request);
    request->reply.status = 304;
    return false;
}

bool conditions_range(struct request *request, const char *tag, uint64_t total, uint64_t *offset,
                      uint64_t *size)
{
    const char *range = request_header(request, "Range");
    const char *condition = request_header(request, "If-Range");
    if (!range || (condition && (strchr(condition, '*') || !names_plain_bytes(condition, tag))))
        return false;
    enum range_status status = header_range(range, total, offset, size);
    if (status == RANGE_UNSATISFIABLE) {
        reply_header(request, "Content-Range", request_format(request, "bytes */%" PRIu64, total));
        request_fail(request, "range_not_satisfiable", "The file has only %" PRIu64 " bytes.",
                     total);
    }
    return status == RANGE_OK;
}
