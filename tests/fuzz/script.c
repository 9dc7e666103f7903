#include "tests/fuzz/script.h"

#include <string.h>

enum {
    CHUNK_BYTES = 37 /* so that lengths and frames are split */
};

static struct bytes rest;

void script_play(struct bytes script)
{
    rest = script;
}

static struct bytes take_reply(void)
{
    struct bytes reply = rest;
    char *end = memmem(rest.data, rest.size, SCRIPT_NEXT, strlen(SCRIPT_NEXT));
    if (end) {
        *end = '\0';
        reply.size = (size_t)(end - reply.data);
    }
    size_t taken = reply.size + (end ? strlen(SCRIPT_NEXT) : 0);
    rest = (struct bytes){rest.data + taken, rest.size - taken};
    return reply;
}

saveslot_http_result script_http(void *user, saveslot_http *http)
{
    (void)user;
    if (rest.size == 0)
        return SAVESLOT_HTTP_UNREACHABLE;
    /* Nothing in an earlier reply may break out of its place in a later request. */
    static const char start[] = "http://127.0.0.1:8080/v1/";
    holds(strncmp(http->url, start, strlen(start)) == 0 && !strpbrk(http->url, " \r\n#"));
    for (size_t i = 0; i < http->header_count; i++)
        holds(!strpbrk(http->headers[i].value, "\r\n"));

    struct bytes reply = take_reply();
    bool goes_on = http->reply_status(http, (int)(take_number(&reply) % 1000));
    for (char *value; goes_on && *(value = take_line(&reply));) {
        const char *name = strsep(&value, ":");
        goes_on = !value || http->reply_header(http, name, value);
    }
    for (size_t at = 0; goes_on && at < reply.size; at += CHUNK_BYTES) {
        size_t size = reply.size - at < CHUNK_BYTES ? reply.size - at : CHUNK_BYTES;
        goes_on = http->reply_body(http, reply.data + at, size);
    }
    return goes_on ? SAVESLOT_HTTP_DONE : SAVESLOT_HTTP_CUT;
}
