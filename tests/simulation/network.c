#include "tests/simulation/network.h"

#include "tests/simulation/devices.h"

#include <curl/curl.h>
#include <string.h>

enum {
    MOST_REQUESTS_IN_A_STEP = 300,
    MOST_STEPS_LATE = 8,
    SHOWN_BYTES = 400
};

const char *const fault_names[FAULTS] = {
    [FAULT_LOST_REQUEST] = "a request is lost",
    [FAULT_LOST_REPLY] = "a reply is lost",
    [FAULT_CUT_REPLY] = "a reply is cut short",
    [FAULT_OUTAGE] = "a reply is lost, and the network goes down",
    [FAULT_PROXY_ERROR] = "a proxy puts its 502 in place of a reply",
    [FAULT_BUSY] = "a request gets 503",
    [FAULT_STALL] = "a reply never comes",
    [FAULT_LATE_REQUEST] = "a request is delayed",
    [FAULT_CANCEL] = "the game cancels its call",
    [FAULT_KILL_AT_REPLY] = "the game is killed before a reply",
    [FAULT_KILL_AT_COMMIT] = "the game is killed before a commit",
    [FAULT_STEP_BEFORE_REQUEST] = "the next step overtakes a request",
    [FAULT_STEP_BEFORE_REPLY] = "the next step overtakes a reply",
};

/* A copy of a request, which collects the server's whole reply. */
struct exchange {
    saveslot_http http;
    saveslot_http *original;
    int status;
    saveslot_http_header headers[32];
    size_t header_count;
    struct bytes body;
};

static struct {
    CURL *curl;
    const char *line;
    int due_at_step;
} late;

bool fault_strikes(struct device *device, enum fault fault)
{
    if (device->fault != fault || device->fault_countdown-- > 0)
        return false;
    device->fault = FAULT_NONE;
    tally(fault_names[fault]);
    return true;
}

static bool take_status(saveslot_http *http, int status)
{
    ((struct exchange *)http)->status = status;
    return true;
}

static bool take_header(saveslot_http *http, const char *name, const char *value)
{
    struct exchange *exchange = (struct exchange *)http;
    if (exchange->header_count == COUNT(exchange->headers))
        return false;
    exchange->headers[exchange->header_count++] =
        (saveslot_http_header){bytes_of(name).data, bytes_of(value).data};
    return true;
}

static bool take_body(saveslot_http *http, const void *bytes, size_t size)
{
    struct exchange *exchange = (struct exchange *)http;
    exchange->body = bytes_join(exchange->body, bytes_copy(bytes, size));
    return true;
}

static bool read_original(saveslot_http *http, uint64_t offset, void *bytes, size_t size)
{
    saveslot_http *original = ((struct exchange *)http)->original;
    return original->read_body(original, offset, bytes, size);
}

static bool always(saveslot_http *http)
{
    (void)http;
    return true;
}

static struct bytes body_of(saveslot_http *http)
{
    struct bytes body = bytes_new((size_t)http->body_size);
    if (body.size > 0)
        http->read_body(http, 0, body.data, body.size);
    return body;
}

static const char *target_of(const saveslot_http *http)
{
    return strstr(http->url, "/v1/");
}

/* With no query, and no id or rev that the server drew, so that it is the same in each replay. */
static const char *line_of(const saveslot_http *http)
{
    const char *target = target_of(http), *version = strstr(target, "/versions/");
    size_t length =
        version ? (size_t)(version - target) + strcspn(version, "-?") : strcspn(target, "?");
    return textf("%s %.*s", http->method, (int)length, target);
}

/* From its first brace, and as far as that is a line of text. */
static const char *json_in(struct bytes body)
{
    const char *json = memchr(body.data, '{', body.size);
    int length = 0;
    while (json && length < SHOWN_BYTES && json[length] >= ' ')
        length++;
    return json && json[1] == '"' ? textf("%.*s", length, json) : "";
}

static bool is_batch(const saveslot_http *http)
{
    return strcmp(target_of(http), "/v1/batch") == 0;
}

static bool is_write(saveslot_http *http)
{
    if (is_batch(http))
        return strstr(body_of(http).data, "\"Idempotency-Key\"") != NULL;
    return strcmp(http->method, "GET") != 0 && !strstr(http->url, "/download") &&
           !strstr(http->url, "/snapshot");
}

static void ask_server(struct exchange *exchange, saveslot_http *http)
{
    *exchange = (struct exchange){.http = *http, .original = http, .body = bytes_new(0)};
    exchange->http.read_body = read_original;
    exchange->http.reply_status = take_status;
    exchange->http.reply_header = take_header;
    exchange->http.reply_body = take_body;
    exchange->http.may_continue = always;
    world_tell_time(this_run.world);
    saveslot_http_result result = http->run_default(&exchange->http);
    this_run.writes += is_write(http);
    if (is_batch(http))
        tally(is_write(http) ? "a batch of writes" : "a batch of reads");
    if (trace_wants_detail()) {
        trace("      %s %s %s", http->method, target_of(http), json_in(body_of(http)));
        trace("        %d %s", exchange->status, json_in(exchange->body));
    }
    if (result != SAVESLOT_HTTP_DONE || exchange->status >= 500)
        violation("the server answers", "%s got %d %s%s", line_of(http), exchange->status,
                  exchange->http.error, exchange->body.data);
}

static saveslot_http_result give_reply(saveslot_http *http, const struct exchange *reply,
                                       size_t size)
{
    bool is_taken = http->reply_status(http, reply->status);
    for (size_t i = 0; is_taken && i < reply->header_count; i++)
        is_taken = http->reply_header(http, reply->headers[i].name, reply->headers[i].value);
    is_taken = is_taken && (size == 0 || http->reply_body(http, reply->body.data, size));
    return is_taken && size == reply->body.size ? SAVESLOT_HTTP_DONE : SAVESLOT_HTTP_CUT;
}

static saveslot_http_result give_page(saveslot_http *http, int status)
{
    struct exchange page = {.status = status,
                            .headers = {{"Content-Type", "text/html"}, {"Retry-After", "2"}},
                            .header_count = status == 503 ? 2 : 1,
                            .body = bytes_of("<h1>Sorry</h1>")};
    return give_reply(http, &page, page.body.size);
}

static void delay(saveslot_http *http)
{
    deliver_late_request(true);
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < http->header_count; i++)
        headers = curl_slist_append(headers,
                                    textf("%s: %s", http->headers[i].name, http->headers[i].value));
    late.curl = curl_easy_init();
    curl_easy_setopt(late.curl, CURLOPT_URL, http->url);
    curl_easy_setopt(late.curl, CURLOPT_CUSTOMREQUEST, http->method);
    curl_easy_setopt(late.curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(late.curl, CURLOPT_POSTFIELDSIZE, (long)http->body_size);
    curl_easy_setopt(late.curl, CURLOPT_POSTFIELDS, body_of(http).data);
    late.line = line_of(http);
    late.due_at_step = this_run.next_step + 1 + (int)(http->body_size % MOST_STEPS_LATE);
}

static size_t ignore(const char *bytes, size_t one, size_t size, void *user)
{
    (void)bytes, (void)user;
    return one * size;
}

void deliver_late_request(bool at_once)
{
    if (!late.curl || (!at_once && this_run.next_step < late.due_at_step))
        return;
    world_tell_time(this_run.world);
    long status = 0;
    curl_easy_setopt(late.curl, CURLOPT_WRITEFUNCTION, ignore);
    curl_easy_perform(late.curl);
    curl_easy_getinfo(late.curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(late.curl);
    late.curl = NULL;
    trace("the delayed %s reaches the server: %ld", late.line, status);
}

static bool strikes(struct device *device, enum fault fault, const saveslot_http *http)
{
    bool is_struck = fault_strikes(device, fault);
    if (is_struck && is_batch(http))
        tally("a fault strikes a batch");
    if (is_struck)
        trace("    %s: %s", fault_names[fault], line_of(http));
    return is_struck;
}

static saveslot_http_result send_request(void *user, saveslot_http *http)
{
    struct device *device = user;
    if (++device->requests > MOST_REQUESTS_IN_A_STEP)
        violation("a round ends", "%s keeps sending %s", device->name, line_of(http));
    strcpy(http->error, "a simulated fault");
    if (device->is_cut_off)
        return SAVESLOT_HTTP_UNREACHABLE;
    if (strikes(device, FAULT_LOST_REQUEST, http))
        return SAVESLOT_HTTP_CUT;
    if (strikes(device, FAULT_BUSY, http))
        return give_page(http, 503);
    if (is_write(http) && strikes(device, FAULT_LATE_REQUEST, http)) {
        delay(http);
        return SAVESLOT_HTTP_CUT;
    }
    if (strikes(device, FAULT_STEP_BEFORE_REQUEST, http))
        run_next_step();

    struct exchange reply;
    ask_server(&reply, http);
    if (strikes(device, FAULT_STEP_BEFORE_REPLY, http))
        run_next_step();
    if (device->open_call && strikes(device, FAULT_CANCEL, http)) {
        saveslot_sync_cancel(device->sync, device->open_call);
        return SAVESLOT_HTTP_CUT;
    }
    if (strikes(device, FAULT_KILL_AT_REPLY, http))
        device_kill(device);
    device->is_cut_off |= strikes(device, FAULT_OUTAGE, http);
    if (device->is_cut_off || strikes(device, FAULT_LOST_REPLY, http))
        return SAVESLOT_HTTP_CUT;
    if (strikes(device, FAULT_STALL, http)) {
        for (int ms = 0; ms < http->stall_timeout_ms && http->may_continue(http); ms += 1000)
            this_run.world->now_ms += 1000;
        return SAVESLOT_HTTP_CUT;
    }
    if (strikes(device, FAULT_PROXY_ERROR, http))
        return give_page(http, 502);
    bool is_cut = reply.body.size > 0 && strikes(device, FAULT_CUT_REPLY, http);
    return give_reply(http, &reply, is_cut ? reply.body.size / 2 : reply.body.size);
}

static int64_t monotonic_ms(void *device)
{
    return this_run.world->now_ms - ((struct device *)device)->booted_ms;
}

static int64_t wall_ms(void *device)
{
    return this_run.world->now_ms + ((struct device *)device)->clock_error_ms;
}

static void pass_time(void *device, int64_t ms)
{
    (void)device;
    this_run.world->now_ms += ms;
}

static void fill(void *device, void *bytes, size_t size)
{
    (void)device;
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)random_below(&this_run.random, 256);
}

saveslot_host host_of(struct device *device)
{
    return (saveslot_host){.user = device,
                           .http = send_request,
                           .monotonic_ms = monotonic_ms,
                           .wall_ms = wall_ms,
                           .sleep_ms = pass_time,
                           .random = fill};
}
