#include "tests/bench/http.h"

#include "tests/bench/bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void append(char *text, size_t capacity,
                                                         const char *format, va_list arguments)
{
    size_t used = strlen(text);
    if ((size_t)vsnprintf(text + used, capacity - used, format, arguments) >= capacity - used)
        die("a request is too long: %s", text);
}

void request_start(struct request *request, const char *format, ...)
{
    request->head[0] = request->text[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    append(request->head, sizeof request->head, format, arguments);
    va_end(arguments);
    request_header(request, " HTTP/1.1\r\nHost: localhost");
}

void request_header(struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(request->head, sizeof request->head - 2, format, arguments);
    va_end(arguments);
    memcpy(strchr(request->head, '\0'), "\r\n", 3);
}

void request_text(struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(request->text, sizeof request->text, format, arguments);
    va_end(arguments);
}

void request_finish(struct request *request, const struct body_view *view, const char *suffix)
{
    size_t length = strlen(request->text) + (view ? view->size : 0) + strlen(suffix);
    request_header(request, "Content-Length: %zu\r\n", length);

    struct iovec *part = request->parts;
    *part++ = (struct iovec){request->head, strlen(request->head)};
    *part++ = (struct iovec){request->text, strlen(request->text)};
    for (size_t i = 0; view && i < BODY_PARTS; i++)
        *part++ = view->parts[i];
    *part++ = (struct iovec){(char *)suffix, strlen(suffix)};
    request->part_count = (size_t)(part - request->parts);
}

bool request_advance(struct request *request, size_t sent_bytes)
{
    for (struct iovec *part = request->parts; part < request->parts + request->part_count; part++) {
        size_t taken = sent_bytes < part->iov_len ? sent_bytes : part->iov_len;
        part->iov_base = (char *)part->iov_base + taken;
        part->iov_len -= taken;
        sent_bytes -= taken;
        if (part->iov_len > 0)
            return false;
    }
    return true;
}

static void keep(struct reply *reply, const char *bytes, size_t size)
{
    if (reply->body_size + size >= reply->body_capacity) {
        reply->body_capacity = reply->body_size + reply->awaited_bytes + 4 * KIB;
        reply->body = resize(reply->body, reply->body_capacity, 1);
    }
    memcpy(reply->body + reply->body_size, bytes, size);
    reply->body[reply->body_size + size] = '\0';
}

void reply_reset(struct reply *reply, bool keep_body)
{
    reply->state = READING_HEAD;
    reply->status = 0;
    reply->awaited_bytes = reply->head_size = reply->line_start = reply->body_size = 0;
    reply->keep_body = keep_body;
    keep(reply, "", 0);
}

static void end_head(struct reply *reply)
{
    char value[24];
    reply->status = (int)strtol(reply->head + strlen("HTTP/1.1"), NULL, 10);
    reply->keep_body |= reply->status >= 300;
    reply->chunked = false;
    if (reply_header(reply, "Content-Length", value, sizeof value))
        reply->awaited_bytes = strtoul(value, NULL, 10);
    else
        reply->chunked = reply_header(reply, "Transfer-Encoding", value, sizeof value);

    if (reply->chunked)
        reply->state = READING_CHUNK_SIZE;
    else
        reply->state = reply->awaited_bytes > 0 ? READING_BODY : COMPLETE;
}

static void end_line(struct reply *reply)
{
    const char *line = reply->head + reply->line_start;
    bool blank = line[0] == '\r';
    if (reply->state == READING_HEAD) {
        reply->line_start = reply->head_size;
        if (blank)
            end_head(reply);
        return;
    }
    if (reply->state == READING_TRAILER && blank) {
        reply->state = COMPLETE;
    } else if (reply->state == READING_CHUNK_SIZE && !blank) {
        reply->awaited_bytes = strtoul(line, NULL, 16);
        reply->state = reply->awaited_bytes > 0 ? READING_BODY : READING_TRAILER;
    }
    reply->head_size = reply->line_start;
}

static size_t take_line(struct reply *reply, const char *bytes, size_t size)
{
    const char *newline = memchr(bytes, '\n', size);
    size_t taken = newline ? (size_t)(newline - bytes) + 1 : size;
    if (reply->head_size + taken >= sizeof reply->head)
        die("a reply's headers are over %d bytes", HEAD_BYTES);
    memcpy(reply->head + reply->head_size, bytes, taken);
    reply->head_size += taken;
    reply->head[reply->head_size] = '\0';
    if (newline)
        end_line(reply);
    return taken;
}

static size_t take_body(struct reply *reply, const char *bytes, size_t size)
{
    size_t taken = size < reply->awaited_bytes ? size : reply->awaited_bytes;
    if (reply->keep_body)
        keep(reply, bytes, taken);
    reply->body_size += taken;
    reply->awaited_bytes -= taken;
    if (reply->awaited_bytes == 0)
        reply->state = reply->chunked ? READING_CHUNK_SIZE : COMPLETE;
    return taken;
}

bool reply_feed(struct reply *reply, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size && reply->state != COMPLETE;)
        at += (reply->state == READING_BODY ? take_body : take_line)(reply, bytes + at, size - at);
    return reply->state == COMPLETE;
}

static bool copy_until(const char *text, const char *stops, char *value, size_t capacity)
{
    size_t length = strcspn(text, stops);
    if (length >= capacity)
        return false;
    memcpy(value, text, length);
    value[length] = '\0';
    return true;
}

bool reply_header(const struct reply *reply, const char *name, char *value, size_t capacity)
{
    size_t length = strlen(name);
    for (const char *line = reply->head; (line = strchr(line, '\n'));) {
        line++;
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return copy_until(line + length + strspn(line + length, ": "), "\r", value, capacity);
    }
    return false;
}

bool json_field(const char *json, const char *name, char *value, size_t capacity)
{
    size_t length = strlen(name);
    for (const char *quote = json; (quote = strchr(quote, '"')); quote++) {
        if (strncmp(quote + 1, name, length) == 0 && quote[length + 1] == '"') {
            const char *colon = quote + length + 2;
            const char *string = colon + strspn(colon, ": ");
            return *string == '"' && copy_until(string + 1, "\"", value, capacity);
        }
    }
    return false;
}

size_t reply_count(const struct reply *reply, const char *text)
{
    size_t count = 0;
    for (const char *at = reply->body; (at = strstr(at, text)); at++)
        count++;
    return count;
}
