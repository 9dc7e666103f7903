#include "client-c/bindings/web/host.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static saveslot_http_result fetch(void *user, saveslot_http *http)
{
    (void)user;
    return web_fetch(http, http->method, http->url, http->headers, http->header_count,
                     (double)http->body_size, http->stall_timeout_ms);
}

static void sleep_ms(void *user, int64_t ms)
{
    (void)user;
    web_sleep((double)ms);
}

/* In place of Emscripten's, which with Asyncify never reaches a file's own functions. */
int fsync(int fd)
{
    if (web_flush(fd))
        return 0;
    errno = EIO;
    return -1;
}

int32_t web_new(void)
{
    int32_t handle = saveslot_flat_new();
    saveslot_flat_set_host(handle, &(saveslot_host){.http = fetch, .sleep_ms = sleep_ms});
    return handle;
}

bool web_read_body(saveslot_http *http, void *bytes, size_t size)
{
    return http->read_body(http, 0, bytes, size);
}

bool web_reply_status(saveslot_http *http, int status)
{
    return http->reply_status(http, status);
}

bool web_reply_header(saveslot_http *http, const char *name, const char *value)
{
    return http->reply_header(http, name, value);
}

bool web_reply_body(saveslot_http *http, const void *bytes, size_t size)
{
    return http->reply_body(http, bytes, size);
}

bool web_may_continue(saveslot_http *http)
{
    return http->may_continue(http);
}

void web_set_error(saveslot_http *http, const char *error)
{
    snprintf(http->error, sizeof http->error, "%s", error);
}
