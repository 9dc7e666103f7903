/* Runs a request on libcurl, with a turn for the progress callback at least every TICK_MS. */
#include "client-c/src/protocol/http/request.h"

#include "client-c/src/host/threads.h"

#include <sodium.h>
#include <string.h>

enum {
    TICK_MS = 100,
    MAX_REPLY_BYTES = 64 << 20,
    ASK_FIRST_BYTES = 1 << 20, /* above this, `Expect` is worth its round trip */
    IO_BYTES = 256 << 10,
};

struct transfer {
    struct saveslot_request *request;
    uint64_t sent_bytes;
    char error[CURL_ERROR_SIZE];
};

static curl_off_t count_of(CURL *curl, CURLINFO what)
{
    curl_off_t count = 0;
    curl_easy_getinfo(curl, what, &count);
    return count;
}

static int status_of(CURL *curl)
{
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t on_read(char *bytes, size_t unit, size_t count, void *context)
{
    struct transfer *transfer = context;
    saveslot_client *client = transfer->request->client;
    const struct saveslot_span *span = &transfer->request->span;
    uint64_t left = span->size - transfer->sent_bytes;
    size_t size = left < unit * count ? (size_t)left : unit * count;
    if (!saveslot_spool_read(client, span->spool, span->offset + transfer->sent_bytes, bytes, size))
        return CURL_READFUNC_ABORT;
    transfer->sent_bytes += size;
    client->meter.done += size;
    return size;
}

static int on_rewind(void *context, curl_off_t offset, int origin)
{
    struct transfer *transfer = context;
    if (offset != 0 || origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    transfer->request->client->meter.done -= transfer->sent_bytes;
    transfer->sent_bytes = 0;
    return CURL_SEEKFUNC_OK;
}

static size_t on_write(char *bytes, size_t unit, size_t count, void *context)
{
    struct saveslot_request *request = context;
    saveslot_client *client = request->client;
    size_t size = unit * count;
    request->http_status = status_of(client->curl);
    if (request->receive && request->http_status / 100 == 2)
        request->receive(request->receiver, bytes, size);
    else if (request->reply.size + size > MAX_REPLY_BYTES)
        saveslot_foreign_reply(client, request->http_status);
    else if (!saveslot_buffer_add(&request->reply, bytes, size))
        saveslot_no_memory(client);
    return saveslot_ok(client) ? size : 0;
}

static void add_common_headers(struct saveslot_request *request)
{
    saveslot_client *client = request->client;
    if (client->token) {
        struct saveslot_buffer value = {0};
        saveslot_buffer_add_text(&value, "Bearer ");
        if (!saveslot_buffer_add_text(&value, client->token))
            saveslot_no_memory(client);
        saveslot_add_header(request, "Authorization", value.bytes);
        saveslot_buffer_free(&value);
    }
    saveslot_add_header(request, "Save-Player", client->act_as_player);
    if (!request->span.spool)
        saveslot_add_header(request, "Content-Type", request->json ? "application/json" : "");
    if (request->span.spool)
        saveslot_add_header(request, "Expect",
                            request->span.size > ASK_FIRST_BYTES ? "100-continue" : "");
}

/*
 * Left to find the target itself, libcurl 7.88 drops the query if memory runs out, and with it a
 * deletion's base. But plain HTTP over a network may go through a proxy, which needs the whole URL.
 */
static const char *target_of(const saveslot_client *client, const char *url)
{
    bool is_direct = client->loopback || strncmp(url, "https:", 6) == 0;
    return is_direct ? strchr(strstr(url, "//") + 2, '/') : NULL;
}

/* libcurl verifies TLS and follows no redirect unless it is told otherwise. */
static bool configure(struct transfer *transfer, const char *url)
{
    struct saveslot_request *request = transfer->request;
    saveslot_client *client = request->client;
    /* curl_easy_reset() can run out of memory half way without saying so. Connections are kept. */
    CURL *curl = curl_easy_init();
    if (!curl)
        return false;
    curl_easy_cleanup(client->curl);
    client->curl = curl;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, request->headers);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)client->connect_timeout_ms);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (client->stall_timeout_ms - 1) / 1000 + 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_write);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, request);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    if (request->receive)
        curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)IO_BYTES);
    /* Some proxies want a Content-Length on these even when there is no body. */
    if (request->json || (request->method[0] == 'P' && !request->span.spool))
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json ? request->json : "");
    if (request->span.spool) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->span.size);
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_read);
        curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
        curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, on_rewind);
        curl_easy_setopt(curl, CURLOPT_SEEKDATA, transfer);
    }
    /* These copy their text, and so can fail. A proxy would carry loopback's plain HTTP away. */
    return !curl_easy_setopt(curl, CURLOPT_URL, url) &&
           !curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, target_of(client, url)) &&
           !curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method) &&
           !curl_easy_setopt(curl, CURLOPT_USERAGENT, "saveslot") &&
           (request->receive || !curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "")) &&
           (!client->loopback || !curl_easy_setopt(curl, CURLOPT_PROXY, "")) &&
           (!client->ca_file ||
            (!curl_easy_setopt(curl, CURLOPT_CAINFO, client->ca_file) &&
             curl_easy_setopt(curl, CURLOPT_CAPATH, NULL) != CURLE_OUT_OF_MEMORY));
}

static CURLcode run(saveslot_client *client)
{
    CURLMcode code = curl_multi_add_handle(client->connections, client->curl);
    for (int running = 1; !code && running && saveslot_tick(client);) {
        code = curl_multi_perform(client->connections, &running);
        if (!code && running)
            code = curl_multi_poll(client->connections, NULL, 0, TICK_MS, NULL);
    }
    const CURLMsg *ended = curl_multi_info_read(client->connections, &(int){0});
    CURLcode result = ended ? ended->data.result : CURLE_OUT_OF_MEMORY;
    curl_multi_remove_handle(client->connections, client->curl);
    return result;
}

static void judge(struct transfer *transfer, CURLcode code)
{
    struct saveslot_request *request = transfer->request;
    saveslot_client *client = request->client;
    const char *cause = transfer->error[0] ? transfer->error : curl_easy_strerror(code);
    /* A proxy that refuses a body may hang up on the rest of it. */
    bool answered = code == CURLE_OK || (request->http_status == 413 && request->span.spool);

    if (code == CURLE_OUT_OF_MEMORY)
        saveslot_no_memory(client);
    else if (code == CURLE_SSL_CACERT_BADFILE)
        saveslot_fail(client, SAVESLOT_INVALID, "%s.", cause);
    else if (!answered)
        saveslot_fail(client, SAVESLOT_OFFLINE, "%s %s: %s.",
                      request->connected ? "Lost the connection to" : "Cannot reach",
                      client->server, cause);
    else if (request->http_status / 100 != 2)
        saveslot_judge_failure(request);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        client->problem.code = "untrusted_certificate";
    if (code == CURLE_SSL_CACERT_BADFILE)
        client->problem.code = "unreadable_ca_file";
}

bool saveslot_send(struct saveslot_request *request)
{
    saveslot_client *client = request->client;
    if (!client->server)
        saveslot_fail(client, SAVESLOT_INVALID, "This client failed to open.");
    add_common_headers(request);
    if (!saveslot_ok(client))
        return false;

    struct transfer transfer = {.request = request};
    struct saveslot_buffer url = {0};
    saveslot_buffer_add_text(&url, client->server);
    bool ready =
        saveslot_buffer_add_text(&url, request->target.bytes) && configure(&transfer, url.bytes);
    saveslot_buffer_free(&url);
    CURLcode code = ready ? run(client) : CURLE_OUT_OF_MEMORY;
    curl_easy_setopt(client->curl, CURLOPT_ERRORBUFFER, NULL);

    if (!ready) {
        saveslot_no_memory(client);
        return false;
    }
    long header_bytes = 0;
    curl_easy_getinfo(client->curl, CURLINFO_REQUEST_SIZE, &header_bytes);
    request->connected = header_bytes > 0;
    request->http_status = status_of(client->curl);
    client->traffic.requests++;
    client->traffic.sent_bytes += (uint64_t)count_of(client->curl, CURLINFO_SIZE_UPLOAD_T);
    client->traffic.received_bytes += (uint64_t)count_of(client->curl, CURLINFO_SIZE_DOWNLOAD_T);
    if (saveslot_ok(client))
        judge(&transfer, code);
    return saveslot_ok(client);
}

const char *saveslot_header(saveslot_client *client, const char *name)
{
    struct curl_header *header;
    if (curl_easy_header(client->curl, name, 0, CURLH_HEADER, -1, &header))
        return NULL;
    /* The server sends only printable ASCII, and tags are kept and sent back as text. */
    for (const char *at = header->value; *at; at++)
        if (*at < ' ' || *at > '~')
            return NULL;
    return header->value;
}

bool saveslot_wait_to_resume(saveslot_client *client, struct saveslot_patience *patience,
                             bool advanced)
{
    saveslot_status status = client->problem.status;
    bool may_pass = status == SAVESLOT_OFFLINE ||
                    (status == SAVESLOT_RETRY_LATER && client->problem.http_status != 507);
    if (!may_pass || !patience->begun)
        return false;

    int64_t now_ms = saveslot_clock_ms();
    if (advanced || patience->failures == 0)
        *patience = (struct saveslot_patience){true, 0, now_ms + client->resume_timeout_ms};
    uint32_t step_ms = 25U << (patience->failures < 6 ? patience->failures : 6);
    int64_t until_ms = now_ms + step_ms + randombytes_uniform(step_ms) +
                       (int64_t)client->problem.retry_after_seconds * 1000;
    patience->failures++;
    if (until_ms > patience->deadline_ms)
        return false;

    saveslot_clear_problem(client);
    struct saveslot_meter meter = client->meter;
    client->meter = (struct saveslot_meter){.phase = SAVESLOT_WAITING};
    for (; now_ms < until_ms && saveslot_tick(client); now_ms = saveslot_clock_ms())
        saveslot_sleep_ms(until_ms - now_ms < TICK_MS ? until_ms - now_ms : TICK_MS);
    client->meter = meter;
    return saveslot_ok(client);
}
