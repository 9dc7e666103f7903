#include "server/bucket/bucket.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRIES = 3, /* S3 expects an occasional 500 or 503 to be tried again */
    /* A transfer has stalled if it moves fewer bytes than this in the time that it may wait. */
    LEAST_PROGRESS_BYTES = 16 << 10,
    BRIEF_WAIT_MS = 2500,
    LONG_WAIT_MS = 15000,
    REST_AFTER_FAILURE_MS = 1000,
    URL_BYTES = 4 * sizeof(struct destination),
};

static const struct destination *place;
static const char *authority;
static pthread_key_t handle_key;
static _Thread_local enum bucket_wait thread_wait;
/* While the bucket is down, when the next brief request may try it. Otherwise 0. */
static _Atomic int64_t next_try_ms;

struct transfer {
    const char *method;
    const char *name; /* or NULL, with a query on the bucket itself */
    const char *query;
    const char *range;
    const void *sent;
    size_t sent_size;
    struct buffer *body;
    curl_off_t moved_bytes;
    int64_t moved_ms;
};

void bucket_use(const struct destination *chosen_place, const char *chosen_authority)
{
    place = chosen_place;
    authority = chosen_authority;
    pthread_key_create(&handle_key, curl_easy_cleanup);
}

bool bucket_is_configured(void)
{
    return place != NULL;
}

void bucket_set_wait(enum bucket_wait wait)
{
    thread_wait = wait;
}

/* The destination's path without the slash that it starts with, and with one after it. */
struct prefix {
    char text[sizeof place->path + 1];
};

static struct prefix path_prefix(void)
{
    struct prefix prefix;
    snprintf(prefix.text, sizeof prefix.text, "%s%s", place->path + 1, place->path[1] ? "/" : "");
    return prefix;
}

static size_t collect(char *bytes, size_t one, size_t size, void *context)
{
    struct buffer *body = context;
    if (body->size + one * size > BUCKET_MAX_OBJECT_BYTES)
        return 0;
    buffer_append(body, bytes, size);
    return body->failed ? 0 : size;
}

static long wait_ms(void)
{
    return thread_wait == WAIT_BRIEFLY ? BRIEF_WAIT_MS : LONG_WAIT_MS;
}

// NOLINTNEXTLINE(readability-function-size): libcurl chooses the parameters
static int has_stalled(void *context, curl_off_t to_receive, curl_off_t received,
                       curl_off_t to_send, curl_off_t sent)
{
    (void)to_receive;
    (void)to_send;
    struct transfer *transfer = context;
    if (received + sent >= transfer->moved_bytes + LEAST_PROGRESS_BYTES) {
        transfer->moved_bytes = received + sent;
        transfer->moved_ms = clock_ms();
    }
    return clock_ms() - transfer->moved_ms > wait_ms();
}

static void set_options(CURL *handle, struct transfer *transfer)
{
    char text[URL_BYTES];
    snprintf(text, sizeof text, "http%s://%s/%s/%s%s", place->has_tls ? "s" : "", place->host,
             place->bucket, transfer->name ? path_prefix().text : "?",
             transfer->name ? transfer->name : transfer->query);
    curl_easy_setopt(handle, CURLOPT_URL, text);
    snprintf(text, sizeof text, "aws:amz:%s:s3", place->region);
    curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, text);
    curl_easy_setopt(handle, CURLOPT_USERNAME, place->key);
    curl_easy_setopt(handle, CURLOPT_PASSWORD, place->secret);
    if (authority)
        curl_easy_setopt(handle, CURLOPT_CAINFO, authority);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, transfer->method);
    curl_easy_setopt(handle, CURLOPT_RANGE, transfer->range);
    if (transfer->sent) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)transfer->sent_size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, transfer->sent);
    }
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "saveslot/" SAVESLOT_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, wait_ms());
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, has_stalled);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer->body);
}

static CURLcode send_once(struct transfer *transfer, long *status)
{
    /* The body needs no signature, since whatever is stored is read back. */
    static char unsigned_body[] = "x-amz-content-sha256: UNSIGNED-PAYLOAD";
    static char type[] = "Content-Type: application/octet-stream";
    struct curl_slist headers = {unsigned_body, &(struct curl_slist){type, NULL}};
    if (!pthread_getspecific(handle_key))
        pthread_setspecific(handle_key, curl_easy_init());
    CURL *handle = pthread_getspecific(handle_key);
    if (!handle)
        return CURLE_OUT_OF_MEMORY;
    transfer->body->size = 0;
    transfer->moved_bytes = 0;
    transfer->moved_ms = clock_ms();
    set_options(handle, transfer);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, &headers);
    CURLcode code = curl_easy_perform(handle);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, status);
    curl_easy_reset(handle);
    return code;
}

/* While the bucket is down, one request at a time finds out whether it is back. */
static bool may_try(void)
{
    int64_t next_ms = next_try_ms;
    return thread_wait == WAIT_LONG || next_ms == 0 ||
           (clock_ms() >= next_ms &&
            atomic_compare_exchange_strong(&next_try_ms, &next_ms,
                                           clock_ms() + 2 * (int64_t)BRIEF_WAIT_MS));
}

/* The text of the next XML element that starts with `tag`, which *rest is moved past; or NULL. */
static char *take_element(char **rest, const char *tag)
{
    char *text = *rest ? strstr(*rest, tag) : NULL;
    if (!text)
        return NULL;
    *rest = text + strlen(tag);
    return strsep(rest, "<");
}

static char *as_text(struct buffer *body)
{
    buffer_append(body, "", 1);
    return body->failed ? NULL : body->bytes;
}

static void log_failure(const struct transfer *transfer, CURLcode code, long status)
{
    const char *reason = take_element(&(char *){as_text(transfer->body)}, "<Code>");
    if (code != CURLE_OK)
        log_line("a %s to the bucket failed: %s", transfer->method,
                 code == CURLE_ABORTED_BY_CALLBACK ? "it stalled" : curl_easy_strerror(code));
    else
        log_line("the bucket answered a %s with %ld %.100s", transfer->method, status,
                 reason ? reason : "");
}

static enum bucket_status send_request(struct transfer transfer)
{
    if (thread_wait != WAIT_NEVER && !place)
        log_line("some content is in a bucket, so this needs --cold-to");
    if (thread_wait == WAIT_NEVER || !place || !may_try())
        return BUCKET_FAILED;
    CURLcode code;
    long status = 0;
    int tries = 0;
    do
        code = send_once(&transfer, &status);
    while (++tries < TRIES && (code != CURLE_OK || status >= 500) &&
           code != CURLE_ABORTED_BY_CALLBACK && code != CURLE_OPERATION_TIMEDOUT);

    bool is_missing = (status == 404 || status == 416) && transfer.name && !transfer.sent;
    bool is_answered = code == CURLE_OK && (status / 100 == 2 || is_missing);
    if (is_answered || thread_wait == WAIT_BRIEFLY)
        next_try_ms = is_answered ? 0 : clock_ms() + REST_AFTER_FAILURE_MS;
    if (!is_answered)
        log_failure(&transfer, code, status);
    return !is_answered ? BUCKET_FAILED : is_missing ? BUCKET_MISSING : BUCKET_OK;
}

enum bucket_status bucket_get(const char *name, uint64_t start, uint64_t size, struct buffer *body)
{
    char range[48];
    snprintf(range, sizeof range, "%" PRIu64 "-%" PRIu64, start, start + size - 1);
    body->size = 0;
    buffer_reserve(body, (size_t)size);
    return send_request((struct transfer){"GET", name, .range = size ? range : NULL, .body = body});
}

bool bucket_put(const char *name, const void *bytes, size_t size)
{
    struct buffer body = {0};
    buffer_reserve(&body, size);
    enum bucket_status status = send_request(
        (struct transfer){"PUT", name, .sent = bytes, .sent_size = size, .body = &body});
    if (status == BUCKET_OK)
        status = bucket_get(name, 0, 0, &body);
    bool is_stored = status == BUCKET_OK && body.size == size && !memcmp(body.bytes, bytes, size);
    if (!is_stored && status != BUCKET_FAILED)
        log_line("the bucket accepted %s, but does not give it back unchanged", name);
    buffer_free(&body);
    return is_stored;
}

bool bucket_delete(const char *name)
{
    struct buffer body = {0};
    bool is_gone = send_request((struct transfer){"DELETE", name, .body = &body}) != BUCKET_FAILED;
    buffer_free(&body);
    return is_gone;
}

/* Older libcurls sign a query as it is written, so it must be sorted and fully escaped. */
static bool get_listing(const char *folder, const char *after, struct buffer *listing)
{
    char query[URL_BYTES];
    snprintf(query, sizeof query, "%s%s/", path_prefix().text, folder);
    char *prefix = curl_easy_escape(NULL, query, 0);
    char *name = curl_easy_escape(NULL, after, 0);
    bool is_escaped = prefix && name;
    if (is_escaped)
        snprintf(query, sizeof query, "list-type=2&prefix=%s&start-after=%s%s", prefix, prefix,
                 name);
    curl_free(prefix);
    curl_free(name);
    return is_escaped &&
           send_request((struct transfer){"GET", .query = query, .body = listing}) == BUCKET_OK;
}

bool bucket_list(const char *folder, bool (*on_name)(const char *name, void *context),
                 void *context)
{
    struct buffer listing = {0};
    char after[DESTINATION_PART_BYTES] = "";
    bool succeeded = true;
    for (bool has_more = true; has_more && succeeded;) {
        succeeded = get_listing(folder, after, &listing);
        char *rest = succeeded ? as_text(&listing) : NULL;
        bool is_cut = rest && strstr(rest, "<IsTruncated>true<");
        has_more = false;
        for (const char *key; succeeded && (key = take_element(&rest, "<Key>"));) {
            const char *name = basename(key);
            if (strncmp(name, after, sizeof after - 1) <= 0)
                continue;
            has_more = is_cut;
            snprintf(after, sizeof after, "%s", name);
            succeeded = on_name(name, context);
        }
    }
    buffer_free(&listing);
    return succeeded;
}
