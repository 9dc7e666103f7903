/*
 * libmicrohttpd's own parser takes a truncated body for an empty one, and refuses ordinary senders
 * (unquoted names, an epilogue), so the splitting is done here.
 */
#include "server/http/multipart.h"

#include "server/base/text.h"
#include "server/http/headers.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_BOUNDARY_BYTES = 200,
    MAX_HEADER_BYTES = 4096,
    MAX_WINDOW_BYTES = 256 << 10
};

static const uint64_t not_found = UINT64_MAX;

struct splitter {
    struct request *request;
    struct span body;
    struct buffer scratch;
    char delimiter[4 + MAX_BOUNDARY_BYTES + 1]; /* CR LF - - boundary */
};

/* The window starts small and grows, so that a short part costs only its own length. */
static uint64_t find(struct splitter *splitter, uint64_t offset, const char *needle)
{
    size_t length = strlen(needle);
    for (size_t window = 1024; offset + length <= splitter->body.size;) {
        size_t size;
        const char *bytes = span_view(splitter->body, offset, window, &splitter->scratch, &size);
        if (!bytes) {
            request_fail_system(splitter->request, splitter->body.spool->error);
            break;
        }
        const char *hit = memmem(bytes, size, needle, length);
        if (hit)
            return offset + (uint64_t)(hit - bytes);
        offset += size - length + 1;
        window *= window < MAX_WINDOW_BYTES ? 2 : 1;
    }
    return not_found;
}

static bool is_at(struct splitter *splitter, uint64_t offset, const char *text)
{
    size_t size;
    const char *bytes = span_view(splitter->body, offset, strlen(text), &splitter->scratch, &size);
    return bytes && size == strlen(text) && memcmp(bytes, text, size) == 0;
}

/* Finds the end of the next delimiter. Bytes that merely start like one are content. */
static uint64_t after_delimiter(struct splitter *splitter, uint64_t offset)
{
    while ((offset = find(splitter, offset, splitter->delimiter)) != not_found) {
        offset += strlen(splitter->delimiter);
        if (is_at(splitter, offset, "\r\n") || is_at(splitter, offset, "--"))
            break;
    }
    return offset;
}

static struct span between(const struct splitter *splitter, uint64_t start, uint64_t end)
{
    return (struct span){splitter->body.spool, splitter->body.offset + start, end - start};
}

static void read_part_headers(struct request *request, char *headers, struct part *part)
{
    for (char *line; (line = strsep(&headers, "\n"));) {
        const char *header = strsep(&line, ":");
        char name[1024];
        if (line && strcasecmp(header, "Content-Encoding") == 0)
            part->encoding = text_trim(line);
        else if (line && strcasecmp(header, "Content-Disposition") == 0 &&
                 header_parameter(text_trim(line), "name", name, sizeof name))
            part->name = request_copy(request, name, strlen(name));
    }
    if (!part->name)
        request_fail(request, "invalid_multipart", "A part has no name in a Content-Disposition.");
}

static void split(struct splitter *splitter, struct buffer *found)
{
    struct request *request = splitter->request;
    size_t delimiter_length = strlen(splitter->delimiter);
    uint64_t offset = is_at(splitter, 0, splitter->delimiter + 2) ? delimiter_length - 2
                                                                  : after_delimiter(splitter, 0);
    while (request_ok(request) && (offset == not_found || !is_at(splitter, offset, "--"))) {
        uint64_t blank_line = offset == not_found ? not_found : find(splitter, offset, "\r\n\r\n");
        uint64_t next =
            blank_line == not_found ? not_found : after_delimiter(splitter, blank_line + 4);
        if (next == not_found) {
            request_fail(request, "invalid_multipart",
                         "The multipart body ends before its closing boundary. Send it again.");
        } else if (blank_line - offset > MAX_HEADER_BYTES) {
            request_fail(request, "invalid_multipart", "A part's headers pass 4096 bytes.");
        } else if (found->size / sizeof(struct part) == MAX_PARTS) {
            request_fail(request, "too_large", "A body may have up to %d parts.", MAX_PARTS);
        } else {
            struct part part = {.bytes =
                                    between(splitter, blank_line + 4, next - delimiter_length)};
            read_part_headers(request, request_read(request, between(splitter, offset, blank_line)),
                              &part);
            buffer_append(found, &part, sizeof part);
        }
        offset = next;
    }
}

static int by_name(const void *one, const void *other)
{
    return strcmp(((const struct part *)one)->name, ((const struct part *)other)->name);
}

bool multipart_wraps(const char *content_type, struct span body)
{
    char opening[2 + MAX_BOUNDARY_BYTES + 1] = "--";
    if (!content_type ||
        !header_parameter(content_type, "boundary", opening + 2, MAX_BOUNDARY_BYTES + 1))
        return false;
    struct buffer scratch = {0};
    size_t size;
    const char *start = span_view(body, 0, strlen(opening), &scratch, &size);
    bool wraps = start && size == strlen(opening) && memcmp(start, opening, size) == 0;
    buffer_free(&scratch);
    return wraps;
}

struct parts multipart_split(struct request *request, const char *content_type, struct span body)
{
    struct splitter splitter = {.request = request, .body = body, .delimiter = "\r\n--"};
    if (!header_parameter(content_type, "boundary", splitter.delimiter + 4, MAX_BOUNDARY_BYTES + 1))
        request_fail(request, "invalid_multipart", "The Content-Type names no boundary.");

    struct buffer found = {0};
    buffer_reserve(&found, sizeof(struct part));
    split(&splitter, &found);
    buffer_free(&splitter.scratch);
    struct parts parts = {request_own(request, found.bytes, free),
                          found.size / sizeof(struct part)};
    if (found.failed)
        request_fail_system(request, ENOMEM);
    if (!request_ok(request))
        return (struct parts){0};

    qsort(parts.each, parts.count, sizeof *parts.each, by_name);
    for (size_t i = 1; i < parts.count; i++)
        if (by_name(&parts.each[i - 1], &parts.each[i]) == 0)
            request_fail(request, "invalid_multipart", "Two parts are named \"%.100s\".",
                         parts.each[i].name);
    return request_ok(request) ? parts : (struct parts){0};
}

struct part *multipart_find(struct parts parts, const char *name)
{
    return parts.count ? bsearch(&(struct part){.name = name}, parts.each, parts.count,
                                 sizeof *parts.each, by_name)
                       : NULL;
}
