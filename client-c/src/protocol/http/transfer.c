/* Runs a request through the host's HTTP function. The thread that uses the client. */
#include "client-c/src/protocol/http/request.h"

#include "client-c/src/host/curl.h"
#include "client-c/src/protocol/http/batch.h"

#include <assert.h>
#include <string.h>

enum {
    TICK_MS = 50,
    MAX_REQUEST_HEADERS = 16,
    MAX_REPLY_HEADER_BYTES = 1 << 20,
    MAX_REPLY_BYTES = 64 << 20,
};

struct transfer {
    saveslot_http http;
    struct saveslot_request *request;
    uint64_t meter_start;
};

static saveslot_client *client_of(const saveslot_http *http)
{
    const struct transfer *transfer = http->library;
    return transfer->request->client;
}

static bool read_body(saveslot_http *http, uint64_t offset, void *bytes, size_t size)
{
    struct transfer *transfer = http->library;
    const struct saveslot_request *request = transfer->request;
    saveslot_client *client = request->client;
    uint64_t body_size = transfer->http.body_size;
    if (offset > body_size || size > body_size - offset)
        saveslot_fail(client, SAVESLOT_INVALID, "The HTTP function read past the body's end.");
    if (!saveslot_ok(client) || size == 0)
        return saveslot_ok(client);
    transfer->http.sent_bytes = offset + size;
    if (request->json) {
        memcpy(bytes, request->json + offset, size);
        return true;
    }
    client->meter.done = transfer->meter_start + offset + size;
    return saveslot_spool_read(client, request->span.spool, request->span.offset + offset, bytes,
                               size);
}

static bool take_status(saveslot_http *http, int status)
{
    struct transfer *transfer = http->library;
    transfer->request->http_status = status;
    return saveslot_ok(client_of(http));
}

static bool take_header(saveslot_http *http, const char *name, const char *value)
{
    struct transfer *transfer = http->library;
    saveslot_client *client = client_of(http);
    if (client->reply_headers.size > MAX_REPLY_HEADER_BYTES)
        saveslot_foreign_reply(client, transfer->request->http_status);
    else
        saveslot_keep_header(client, &client->reply_headers, name, value);
    return saveslot_ok(client);
}

static bool take_body(saveslot_http *http, const void *bytes, size_t size)
{
    struct transfer *transfer = http->library;
    struct saveslot_request *request = transfer->request;
    saveslot_client *client = request->client;
    if (!saveslot_ok(client) || size == 0)
        return saveslot_ok(client);
    transfer->http.received_bytes += size;
    if (request->receive && request->http_status / 100 == 2)
        request->receive(request->receiver, bytes, size);
    else if (size > MAX_REPLY_BYTES - request->reply.size)
        saveslot_foreign_reply(client, request->http_status);
    else if (!saveslot_buffer_add(&request->reply, bytes, size))
        saveslot_no_memory(client);
    return saveslot_ok(client);
}

static bool may_continue(saveslot_http *http)
{
    return saveslot_tick(client_of(http));
}

#ifdef SAVESLOT_NO_CURL
static saveslot_http_result (*const run_default)(saveslot_http *) = NULL;
#else
static saveslot_http_result run_default(saveslot_http *http)
{
    return saveslot_curl_run(client_of(http)->curl, http);
}
#endif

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
    if (request->json)
        saveslot_add_header(request, "Content-Type", "application/json");
}

/* Reads the header at *offset of a list of names and values, and moves on. False at the end. */
static bool next_header(const struct saveslot_buffer *list, size_t *offset,
                        saveslot_http_header *header)
{
    if (*offset >= list->size)
        return false;
    header->name = list->bytes + *offset;
    header->value = header->name + strlen(header->name) + 1;
    *offset = (size_t)(header->value - list->bytes) + strlen(header->value) + 1;
    return true;
}

static void judge(const struct transfer *transfer, saveslot_http_result result)
{
    struct saveslot_request *request = transfer->request;
    saveslot_client *client = request->client;
    const char *cause = transfer->http.error[0] ? transfer->http.error : "the request failed";
    /* A proxy that refuses a body may hang up on the rest of it. */
    bool answered =
        result == SAVESLOT_HTTP_DONE || (request->http_status == 413 && request->span.spool);

    if (result == SAVESLOT_HTTP_NO_MEMORY)
        saveslot_no_memory(client);
    else if (result == SAVESLOT_HTTP_BAD_CA_FILE)
        saveslot_fail(client, SAVESLOT_INVALID, "%s.", cause);
    else if (!answered)
        saveslot_fail(client, SAVESLOT_OFFLINE, "%s %s: %s.",
                      request->connected ? "Lost the connection to" : "Cannot reach",
                      client->server, cause);
    else if (request->http_status / 100 != 2)
        saveslot_judge_failure(request);
    if (result == SAVESLOT_HTTP_UNTRUSTED)
        client->problem.code = "untrusted_certificate";
    if (result == SAVESLOT_HTTP_BAD_CA_FILE)
        client->problem.code = "unreadable_ca_file";
}

static bool has_connected(saveslot_http_result result)
{
    return result == SAVESLOT_HTTP_DONE || result == SAVESLOT_HTTP_CUT;
}

static saveslot_http_result run_on_network(saveslot_client *client, saveslot_http *http)
{
    saveslot_http_result result =
        client->host.http ? client->host.http(client->host.user, http) : http->run_default(http);
    client->traffic.requests++;
    client->traffic.sent_bytes += has_connected(result) ? http->sent_bytes : 0;
    client->traffic.received_bytes += http->received_bytes;
    return result;
}

static void run(struct saveslot_request *request, const char *url)
{
    saveslot_client *client = request->client;
    saveslot_http_header headers[MAX_REQUEST_HEADERS];
    size_t count = 0;
    for (size_t offset = 0; next_header(&request->headers, &offset, &headers[count]); count++)
        assert(count + 1 < MAX_REQUEST_HEADERS);
    struct transfer transfer = {
        .request = request,
        .meter_start = client->meter.done,
        .http = {.method = request->method,
                 .url = url,
                 .headers = headers,
                 .header_count = count,
                 .body_size = request->json ? strlen(request->json) : request->span.size,
                 .ca_file = client->ca_file,
                 .is_loopback = client->loopback,
                 .may_compress = !request->receive,
                 .connect_timeout_ms = client->connect_timeout_ms,
                 .stall_timeout_ms = client->stall_timeout_ms,
                 .read_body = read_body,
                 .reply_status = take_status,
                 .reply_header = take_header,
                 .reply_body = take_body,
                 .may_continue = may_continue,
                 .run_default = run_default,
                 .library = &transfer}};
    saveslot_http *http = &transfer.http;
    saveslot_buffer_free(&client->reply_headers);
    request->http_status = 0;

    saveslot_http_result result =
        client->batch ? saveslot_batch_answer(client, http) : run_on_network(client, http);
    http->error[sizeof http->error - 1] = '\0';
    request->connected = has_connected(result);
    if (saveslot_ok(client))
        judge(&transfer, result);
}

bool saveslot_send(struct saveslot_request *request)
{
    saveslot_client *client = request->client;
    if (!client->server)
        saveslot_fail(client, SAVESLOT_INVALID, "This client failed to open.");
    add_common_headers(request);
    if (!saveslot_tick(client))
        return false;

    struct saveslot_buffer url = {0};
    saveslot_buffer_add_text(&url, client->server);
    if (saveslot_buffer_add_text(&url, request->target.bytes))
        run(request, url.bytes);
    else
        saveslot_no_memory(client);
    saveslot_buffer_free(&url);
    return saveslot_ok(client);
}

const char *saveslot_header(saveslot_client *client, const char *name)
{
    saveslot_http_header header;
    for (size_t offset = 0; next_header(&client->reply_headers, &offset, &header);) {
        if (!saveslot_same_letters(header.name, name, SIZE_MAX))
            continue;
        /* The server sends only printable ASCII, and tags are kept and sent back as text. */
        for (const char *at = header.value; *at; at++)
            if (*at < ' ' || *at > '~')
                return NULL;
        return header.value;
    }
    return NULL;
}

bool saveslot_wait_to_resume(saveslot_client *client, struct saveslot_retries *retries,
                             bool advanced)
{
    saveslot_status status = client->problem.status;
    bool may_pass = status == SAVESLOT_OFFLINE ||
                    (status == SAVESLOT_RETRY_LATER && client->problem.http_status != 507);
    if (!may_pass || !retries->begun)
        return false;

    const saveslot_host *host = &client->host;
    int64_t now_ms = saveslot_host_monotonic_ms(host);
    if (advanced || retries->failures == 0)
        *retries = (struct saveslot_retries){true, 0, now_ms + client->resume_timeout_ms};
    uint32_t step_ms = 25U << (retries->failures < 6 ? retries->failures : 6);
    int64_t until_ms = now_ms + step_ms + saveslot_host_random_below(host, step_ms) +
                       (int64_t)client->problem.retry_after_seconds * 1000;
    retries->failures++;
    if (until_ms > retries->deadline_ms)
        return false;

    saveslot_clear_problem(client);
    struct saveslot_meter meter = client->meter;
    client->meter = (struct saveslot_meter){.phase = SAVESLOT_WAITING};
    for (; now_ms < until_ms && saveslot_tick(client); now_ms = saveslot_host_monotonic_ms(host))
        saveslot_host_sleep_ms(host, until_ms - now_ms < TICK_MS ? until_ms - now_ms : TICK_MS);
    client->meter = meter;
    return saveslot_ok(client);
}
