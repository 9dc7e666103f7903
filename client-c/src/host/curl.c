#include "client-c/src/host/curl.h"

#ifndef SAVESLOT_NO_CURL

#include "client-c/src/host/certificates.h"
#include "client-c/src/host/threads.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum {
    TICK_MS = 50,
    ASK_FIRST_BYTES = 1 << 20,  /* above this, `Expect` is worth its round trip */
    SMALL_BODY_BYTES = 8 << 10, /* up to this, a body leaves in one write with its headers */
    IO_BYTES = 256 << 10,
};

#if !CURL_AT_LEAST_VERSION(7, 87, 0)
#error "saveslot needs libcurl 7.87 or later"
#endif
_Static_assert(sizeof((saveslot_http *)0)->error >= CURL_ERROR_SIZE, "libcurl writes its error");

struct saveslot_curl {
    CURLM *connections;
    bool has_abandoned_lookup;
};

struct transfer {
    saveslot_http *http;
    CURL *curl;
    struct curl_slist *headers;
    uint64_t read_bytes;
    bool has_passed_status, is_untrusted;
    char small_body[SMALL_BODY_BYTES];
};

struct saveslot_curl *saveslot_curl_new(void)
{
    struct saveslot_curl *curl = calloc(1, sizeof *curl);
    if (!curl || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(curl);
        return NULL;
    }
    curl->connections = curl_multi_init();
    if (curl->connections)
        return curl;
    saveslot_curl_free(curl);
    return NULL;
}

void saveslot_curl_free(struct saveslot_curl *curl)
{
    if (!curl)
        return;
    curl_multi_cleanup(curl->connections);
    if (!curl->has_abandoned_lookup)
        curl_global_cleanup();
    free(curl);
}

static size_t on_read(char *bytes, size_t unit, size_t count, void *context)
{
    struct transfer *transfer = context;
    saveslot_http *http = transfer->http;
    uint64_t left = http->body_size - transfer->read_bytes;
    size_t size = left < unit * count ? (size_t)left : unit * count;
    if (!http->read_body(http, transfer->read_bytes, bytes, size))
        return CURL_READFUNC_ABORT;
    transfer->read_bytes += size;
    return size;
}

static int on_rewind(void *context, curl_off_t offset, int origin)
{
    struct transfer *transfer = context;
    if (offset != 0 || origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    transfer->read_bytes = 0;
    return CURL_SEEKFUNC_OK;
}

/* Only the last reply counts, and not a "100 Continue" or a proxy's answer to CONNECT. */
static bool pass_status_and_headers(struct transfer *transfer)
{
    saveslot_http *http = transfer->http;
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    if (transfer->has_passed_status || status == 0)
        return true;
    transfer->has_passed_status = true;
    bool goes_on = http->reply_status(http, (int)status);
    for (struct curl_header *header = NULL;
         goes_on && (header = curl_easy_nextheader(transfer->curl, CURLH_HEADER, -1, header));) {
        if (!http->may_compress || !curl_strequal(header->name, "Content-Encoding"))
            goes_on = http->reply_header(http, header->name, header->value);
    }
    return goes_on;
}

static size_t on_write(char *bytes, size_t unit, size_t count, void *context)
{
    struct transfer *transfer = context;
    saveslot_http *http = transfer->http;
    size_t size = unit * count;
    return pass_status_and_headers(transfer) && http->reply_body(http, bytes, size) ? size : 0;
}

static bool add_header(struct transfer *transfer, const char *name, const char *value)
{
    size_t size = strlen(name) + strlen(value) + sizeof ": ";
    char *line = malloc(size);
    if (line)
        snprintf(line, size, "%s: %s", name, value);
    struct curl_slist *headers = line ? curl_slist_append(transfer->headers, line) : NULL;
    free(line);
    if (headers)
        transfer->headers = headers;
    return headers != NULL;
}

/* An empty value keeps libcurl from adding a header of its own. */
static bool add_headers(struct transfer *transfer)
{
    const saveslot_http *http = transfer->http;
    for (size_t i = 0; i < http->header_count; i++)
        if (!add_header(transfer, http->headers[i].name, http->headers[i].value))
            return false;
    return add_header(transfer, "Content-Type", "") &&
           add_header(transfer, "Expect",
                      http->body_size > ASK_FIRST_BYTES ? "100-continue" : "") &&
           !curl_easy_setopt(transfer->curl, CURLOPT_HTTPHEADER, transfer->headers);
}

static bool add_body(struct transfer *transfer)
{
    saveslot_http *http = transfer->http;
    CURL *curl = transfer->curl;
    if (http->body_size > SMALL_BODY_BYTES) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)http->body_size);
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_read);
        curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
        curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, on_rewind);
        curl_easy_setopt(curl, CURLOPT_SEEKDATA, transfer);
    } else if (http->body_size > 0 || http->method[0] == 'P') {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)http->body_size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, transfer->small_body);
        return http->read_body(http, 0, transfer->small_body, (size_t)http->body_size);
    }
    return true;
}

/*
 * Left to find the target itself, libcurl 7.88 drops the query if memory runs out, and with it a
 * deletion's base. But plain HTTP over a network may go through a proxy, which needs the whole URL.
 */
static const char *target_of(const saveslot_http *http)
{
    bool is_direct = http->is_loopback || strncmp(http->url, "https:", 6) == 0;
    return is_direct ? strchr(strstr(http->url, "//") + 2, '/') : NULL;
}

#ifdef _WIN32
/*
 * Given no CA file, libcurl leaves verification to Schannel. That of Wine 8, on which Windows games
 * run under Linux, does none. So this checks before each request is sent.
 */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's callback type */
static int verify_peer(void *context, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    struct transfer *transfer = context;
    struct curl_tlssessioninfo *tls = NULL;
    curl_easy_getinfo(transfer->curl, CURLINFO_TLS_SSL_PTR, &tls);
    if (tls && tls->backend != CURLSSLBACKEND_SCHANNEL)
        return CURL_PREREQFUNC_OK;
    const char *start = strstr(transfer->http->url, "//") + 2;
    bool is_ipv6 = *start == '[';
    char host[256];
    snprintf(host, sizeof host, "%.*s", (int)strcspn(start + is_ipv6, is_ipv6 ? "]" : ":/"),
             start + is_ipv6);
    transfer->is_untrusted =
        !tls || !tls->internals || !saveslot_windows_trusts(tls->internals, host);
    return transfer->is_untrusted ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}
#endif

/* libcurl verifies TLS and follows no redirect unless it is told otherwise. */
static bool configure(struct transfer *transfer)
{
    saveslot_http *http = transfer->http;
    CURL *curl = transfer->curl;
    const char *ca_file = http->ca_file ? http->ca_file : saveslot_system_certificates();
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    /* Windows would refuse a certificate that names no list of revocations, as a private one. */
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->error);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)http->connect_timeout_ms);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (http->stall_timeout_ms - 1) / 1000 + 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_write);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(http->method, "HEAD") == 0));
    if (!http->may_compress)
        curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)IO_BYTES);
#ifdef _WIN32
    if (!ca_file && strncmp(http->url, "https:", 6) == 0) {
        curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, verify_peer);
        curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer);
    }
#endif
    /* These copy their text, and so can fail. */
    return add_headers(transfer) && add_body(transfer) &&
           !curl_easy_setopt(curl, CURLOPT_URL, http->url) &&
           !curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, target_of(http)) &&
           !curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, http->method) &&
           !curl_easy_setopt(curl, CURLOPT_USERAGENT, "saveslot") &&
           (!http->may_compress || !curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "")) &&
           (!http->is_loopback || !curl_easy_setopt(curl, CURLOPT_PROXY, "")) &&
           (!ca_file || (!curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file) &&
                         curl_easy_setopt(curl, CURLOPT_CAPATH, NULL) != CURLE_OUT_OF_MEMORY));
}

static CURLcode perform(CURLM *connections, struct transfer *transfer)
{
    saveslot_http *http = transfer->http;
    CURLMcode code = curl_multi_add_handle(connections, transfer->curl);
    for (int running = 1; !code && running && http->may_continue(http);) {
        code = curl_multi_perform(connections, &running);
        if (!code && running)
            code = curl_multi_poll(connections, NULL, 0, TICK_MS, NULL);
    }
    const CURLMsg *ended = curl_multi_info_read(connections, &(int){0});
    CURLcode result = code ? CURLE_OUT_OF_MEMORY : CURLE_ABORTED_BY_CALLBACK;
    if (ended)
        result = ended->data.result;
    curl_multi_remove_handle(connections, transfer->curl);
    return result;
}

static uint64_t count_of(CURL *curl, CURLINFO what)
{
    curl_off_t count = 0;
    curl_easy_getinfo(curl, what, &count);
    return (uint64_t)count;
}

static saveslot_http_result result_of(struct transfer *transfer, CURLcode code)
{
    saveslot_http *http = transfer->http;
    pass_status_and_headers(transfer);
    http->sent_bytes = count_of(transfer->curl, CURLINFO_SIZE_UPLOAD_T);
    http->received_bytes = count_of(transfer->curl, CURLINFO_SIZE_DOWNLOAD_T);
    if (transfer->is_untrusted) {
        code = CURLE_PEER_FAILED_VERIFICATION;
        http->error[0] = '\0';
    }
    if (code != CURLE_OK && !http->error[0])
        snprintf(http->error, sizeof http->error, "%s", curl_easy_strerror(code));
    long header_bytes = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_REQUEST_SIZE, &header_bytes);

    switch (code) {
    case CURLE_OK:
        return SAVESLOT_HTTP_DONE;
    case CURLE_OUT_OF_MEMORY:
        return SAVESLOT_HTTP_NO_MEMORY;
    case CURLE_PEER_FAILED_VERIFICATION:
        return SAVESLOT_HTTP_UNTRUSTED;
    case CURLE_SSL_CACERT_BADFILE:
        return SAVESLOT_HTTP_BAD_CA_FILE;
    default:
        return header_bytes > 0 ? SAVESLOT_HTTP_CUT : SAVESLOT_HTTP_UNREACHABLE;
    }
}

/*
 * A name lookup can't be interrupted, so CURLOPT_QUICK_EXIT leaves its thread to end by itself.
 * That thread returns into libcurl, which must then still be there, whatever the program unloads.
 */
static void stay_loaded_for_lookup(struct saveslot_curl *curl, struct transfer *transfer,
                                   CURLcode code)
{
    if (code == CURLE_OK || code == CURLE_COULDNT_RESOLVE_HOST || transfer->http->is_loopback ||
        count_of(transfer->curl, CURLINFO_NAMELOOKUP_TIME_T) > 0)
        return;
    curl->has_abandoned_lookup = true;
    saveslot_keep_loaded(curl_easy_strerror(CURLE_OK));
}

saveslot_http_result saveslot_curl_run(struct saveslot_curl *curl, saveslot_http *http)
{
    /* A new handle, since curl_easy_reset() can run out of memory half way without saying so. */
    struct transfer transfer = {.http = http, .curl = curl_easy_init()};
    saveslot_http_result result = SAVESLOT_HTTP_NO_MEMORY;
    if (transfer.curl && configure(&transfer)) {
        CURLcode code = perform(curl->connections, &transfer);
        stay_loaded_for_lookup(curl, &transfer, code);
        result = result_of(&transfer, code);
    }
    curl_easy_cleanup(transfer.curl);
    curl_slist_free_all(transfer.headers);
    return result;
}

#endif
