/*
 * saveslot_host.h: what the library asks of the system, for programs that must supply it
 * themselves: on consoles, on Android, in browsers and in tests. saveslot.h includes it.
 *
 *     saveslot_sync_options options = {.folder = "saves", .host = {.http = my_http, .user = me}};
 *
 * Each handle has its own host, and whatever is left zero is the system's. Unless the handle was
 * opened with `no_threads`, the library's threads call these functions too, several at once.
 */
#ifndef SAVESLOT_HOST_H
#define SAVESLOT_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum saveslot_http_result {
    SAVESLOT_HTTP_DONE,        /* the whole reply was delivered, whatever its status */
    SAVESLOT_HTTP_CUT,         /* it failed or was stopped, and the server may have the request */
    SAVESLOT_HTTP_UNREACHABLE, /* nothing was sent */
    SAVESLOT_HTTP_UNTRUSTED,   /* the server's certificate failed verification */
    SAVESLOT_HTTP_BAD_CA_FILE,
    SAVESLOT_HTTP_NO_MEMORY
} saveslot_http_result;

typedef struct saveslot_http_header {
    const char *name, *value;
} saveslot_http_header;

/* One request, and the functions that take its reply. It is valid until the HTTP function ends. */
typedef struct saveslot_http saveslot_http;
struct saveslot_http {
    const char *method, *url;
    const saveslot_http_header *headers;
    size_t header_count;
    uint64_t body_size; /* send it as Content-Length with any POST, PUT or PATCH, even if 0 */

    const char *ca_file; /* certificates to trust in place of the system's, or NULL */
    bool is_loopback;    /* use no proxy */
    bool may_compress;   /* you may add Accept-Encoding, if you then decode the reply */
    int connect_timeout_ms;
    int stall_timeout_ms; /* give up once no byte has moved for this long */

    /* Call these on the thread that called you. If one returns false, return at once. */

    /* Copies part of the request's body. A part may be read again. */
    bool (*read_body)(saveslot_http *http, uint64_t offset, void *bytes, size_t size);
    /* The reply, in this order. If you have decoded its body, leave out Content-Encoding. */
    bool (*reply_status)(saveslot_http *http, int status);
    bool (*reply_header)(saveslot_http *http, const char *name, const char *value);
    bool (*reply_body)(saveslot_http *http, const void *bytes, size_t size);
    /* Ask at least ten times a second: this is how progress is shown, and a request is stopped. */
    bool (*may_continue)(saveslot_http *http);
    /* Runs the request, or a changed copy of it, on libcurl. NULL in a build without libcurl. */
    saveslot_http_result (*run_default)(saveslot_http *http);

    /* You may set these. */
    char error[256]; /* why it failed, for people, with no full stop */
    /* The bytes of bodies that crossed the network, if they are not those read and delivered. */
    uint64_t sent_bytes, received_bytes;

    void *library; /* the library's own */
};

typedef struct saveslot_host {
    void *user;

    /* Blocks until the reply has been delivered. It must verify TLS, and follow no redirect. */
    saveslot_http_result (*http)(void *user, saveslot_http *http);

    int64_t (*monotonic_ms)(void *user); /* from 0 or more; it counts while the device sleeps */
    int64_t (*wall_ms)(void *user);      /* since 1970, in UTC */
    void (*sleep_ms)(void *user, int64_t ms);
    /* Keys and nonces are made of these bytes, so outside a test they must be unpredictable. */
    void (*random)(void *user, void *bytes, size_t size);
} saveslot_host;

#ifdef __cplusplus
}
#endif

#endif
