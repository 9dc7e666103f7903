#include "server/http/request.h"

#include "server/base/log.h"
#include "server/base/text.h"
#include "server/http/problem.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

struct owned {
    struct owned *next;
    void *thing;
    void (*release)(void *);
};

/* The one problem that can be recorded without allocating. */
static char out_of_memory[] =
    "{\"code\":\"busy\",\"detail\":\"The server is short of memory. Try again shortly.\"}";

void request_keep(struct request *request)
{
    request->kept = request->owned;
}

void request_tidy(struct request *request)
{
    for (struct owned *owned; (owned = request->owned) != request->kept; free(owned)) {
        request->owned = owned->next;
        owned->release(owned->thing);
    }
}

void request_clear(struct request *request)
{
    request->kept = NULL;
    request_tidy(request);
    if (request->problem != out_of_memory)
        free(request->problem);
    buffer_free(&request->headers);
    spool_free(&request->body);
    buffer_free(&request->reply.headers);
    spool_free(&request->reply.body);
}

bool header_next(const struct buffer *headers, struct header *header)
{
    const char *next = header->value ? header->value + strlen(header->value) + 1 : headers->bytes;
    if (!next || next == headers->bytes + headers->size)
        return false;
    *header = (struct header){next, next + strlen(next) + 1};
    return true;
}

static const char *join_headers(struct request *request, const char *name)
{
    struct buffer joined = {0};
    for (struct header header = {0}; header_next(&request->headers, &header);) {
        if (strcasecmp(header.name, name) != 0)
            continue;
        buffer_append(&joined, header.value, strlen(header.value));
        buffer_append(&joined, ", ", 2);
    }
    char *text = joined.failed || !joined.bytes
                     ? request_own(request, NULL, NULL)
                     : request_copy(request, joined.bytes, joined.size - 2);
    buffer_free(&joined);
    return text;
}

const char *request_header(struct request *request, const char *name)
{
    const char *found = NULL;
    for (struct header header = {0}; header_next(&request->headers, &header);) {
        if (strcasecmp(header.name, name) != 0)
            continue;
        if (found)
            return join_headers(request, name);
        found = header.value;
    }
    return found;
}

size_t request_header_count(const struct request *request, const char *name)
{
    size_t count = 0;
    for (struct header header = {0}; header_next(&request->headers, &header);)
        count += strcasecmp(header.name, name) == 0;
    return count;
}

const char *request_parameter(const struct request *request, const char *name)
{
    size_t length = strlen(name);
    const char *brace = request->route->pattern;
    for (size_t i = 0; (brace = strchr(brace, '{')); i++) {
        brace++;
        if (strncmp(brace, name, length) == 0 && brace[length] == '}')
            return request->parameters[i];
    }
    return NULL;
}

bool request_ok(const struct request *request)
{
    return !request->problem && !request->is_moving;
}

struct problem_code request_problem_code(const struct request *request)
{
    struct problem_code code = {""};
    if (request->problem)
        sscanf(request->problem, "{\"code\":\"%63[a-z_]", code.text);
    return code;
}

unsigned request_problem_status(const struct request *request)
{
    return request->problem ? problem_status(request_problem_code(request).text) : 0;
}

void request_refuse(struct request *request, const char *problem)
{
    if (request_ok(request) && !(request->problem = strdup(problem)))
        request->problem = out_of_memory;
}

void request_fail(struct request *request, const char *code, const char *format, ...)
{
    if (!request_ok(request))
        return;
    char detail[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    text_make_valid(detail);

    json_t *problem = json_pack("{ssss}", "code", code, "detail", detail);
    char *text = json_dumps(problem, JSON_COMPACT);
    request_refuse(request, text ? text : out_of_memory);
    free(text);
    json_decref(problem);
}

void request_fail_system(struct request *request, int error)
{
    if (!request_ok(request))
        return;
    log_line("cannot hold a request's bytes: %s", strerror(error));
    if (error == ENOSPC || error == EDQUOT)
        request_fail(request, "storage_full", "The server's disk is full. Nothing was stored.");
    else
        request_fail(request, "busy", "The server is short of resources. Try again shortly.");
}

void request_check_size(struct request *request, uint64_t size)
{
    if (size > request->body_limit)
        request_fail(request, "too_large",
                     "The body passes this call's limit of %" PRIu64 " bytes.",
                     request->body_limit);
}

bool request_in_lane(struct request *request, enum lane lane)
{
    if (request_ok(request) && request->lane != lane) {
        request->lane = lane;
        request->is_moving = true;
    }
    return request_ok(request);
}

bool request_with_bucket(struct request *request)
{
    if (request_ok(request) && !request->needs_bucket) {
        request->lane = request->lane == LANE_QUICK ? LANE_BULK : request->lane;
        request->needs_bucket = request->is_moving = true;
    }
    return request_ok(request);
}

void request_run_again(struct request *request)
{
    request->is_moving = request->is_rerun = !request->problem;
}

void request_send_out(struct request *request, struct errand errand)
{
    if (!request_ok(request))
        return;
    request->errand = errand;
    request_keep(request);
    request_in_lane(request, LANE_OUTBOUND);
}

void request_retry_in_bulk(struct request *request)
{
    if (request->problem != out_of_memory)
        free(request->problem);
    request->problem = NULL;
    request_in_lane(request, LANE_BULK);
}

void *request_own(struct request *request, void *thing, void (*release)(void *))
{
    struct owned *owned = thing ? malloc(sizeof *owned) : NULL;
    if (owned) {
        *owned = (struct owned){request->owned, thing, release};
        request->owned = owned;
        return thing;
    }
    if (thing)
        release(thing);
    if (!request->problem)
        request->problem = out_of_memory;
    return NULL;
}

void *request_allocate(struct request *request, size_t count, size_t size)
{
    return request_own(request, calloc(count ? count : 1, size), free);
}

char *request_copy(struct request *request, const void *text, size_t size)
{
    char *copy = request_own(request, malloc(size + 1), free);
    if (copy) {
        memcpy(copy, text, size);
        copy[size] = '\0';
    }
    return copy;
}

char *request_format(struct request *request, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return request_own(request, length < 0 ? NULL : text, free);
}

static void release_json(void *value)
{
    json_decref(value);
}

json_t *request_own_json(struct request *request, json_t *value)
{
    return request_own(request, value, release_json);
}

static void release_spool(void *spool)
{
    spool_free(spool);
    free(spool);
}

struct spool *request_spool(struct request *request)
{
    return request_own(request, calloc(1, sizeof(struct spool)), release_spool);
}

char *request_read(struct request *request, struct span span)
{
    struct buffer scratch = {0};
    size_t size;
    const char *bytes = span_view(span, 0, SIZE_MAX, &scratch, &size);
    char *copy = bytes ? request_copy(request, bytes, size) : NULL;
    if (!bytes)
        request_fail_system(request, span.spool->error);
    buffer_free(&scratch);
    return copy;
}

void reply_header(struct request *request, const char *name, const char *value)
{
    buffer_append(&request->reply.headers, name, strlen(name) + 1);
    buffer_append(&request->reply.headers, value, strlen(value) + 1);
}

void reply_etag(struct request *request, const char *tag)
{
    char quoted[80];
    snprintf(quoted, sizeof quoted, "\"%s\"", tag);
    reply_header(request, "ETag", quoted);
}

void reply_number(struct request *request, const char *name, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    reply_header(request, name, digits);
}

void reply_with(struct request *request, unsigned status, const char *type, const char *body)
{
    request->reply.status = status;
    reply_header(request, "Content-Type", type);
    spool_append(&request->reply.body, body, strlen(body));
}
