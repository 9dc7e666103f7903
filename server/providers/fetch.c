#include "server/providers/fetch.h"

#include "common/json.h"
#include "server/base/buffer.h"
#include "server/base/clock.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_REPLY_BYTES = 256 << 10,
    MAX_REPLY_VALUES = 10000
};

static bool is_loopback(const char *host)
{
    struct in_addr address;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

enum url_reach url_reach(const char *url)
{
    CURLU *parsed = curl_url();
    char *scheme = NULL;
    char *host = NULL;
    enum url_reach reach = REACH_FORBIDDEN;
    if (parsed && curl_url_set(parsed, CURLUPART_URL, url, CURLU_DISALLOW_USER) == CURLUE_OK &&
        curl_url_get(parsed, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
        curl_url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK) {
        bool is_https = strcmp(scheme, "https") == 0;
        if (is_loopback(host) && (is_https || strcmp(scheme, "http") == 0))
            reach = REACH_LOOPBACK;
        else if (is_https)
            reach = REACH_HTTPS;
    }
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parsed);
    return reach;
}

static pthread_key_t handle_key;

static void create_handle_key(void)
{
    pthread_key_create(&handle_key, curl_easy_cleanup);
}

static CURL *thread_handle(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_handle_key);
    if (!pthread_getspecific(handle_key))
        pthread_setspecific(handle_key, curl_easy_init());
    return pthread_getspecific(handle_key);
}

static size_t collect(char *bytes, size_t one, size_t size, void *context)
{
    struct buffer *body = context;
    if (body->size + one * size > MAX_REPLY_BYTES)
        return 0;
    buffer_append(body, bytes, size);
    return body->failed ? 0 : size;
}

static long max_age_seconds(CURL *handle)
{
    struct curl_header *header;
    const char *found =
        curl_easy_header(handle, "Cache-Control", 0, CURLH_HEADER, -1, &header) == CURLHE_OK
            ? strcasestr(header->value, "max-age=")
            : NULL;
    return found ? strtol(found + strlen("max-age="), NULL, 10) : -1;
}

static CURLcode transfer(struct fetch *fetch, struct buffer *body)
{
    long left_ms = (long)(fetch->deadline_ms - clock_ms());
    CURL *handle = thread_handle();
    if (!handle || left_ms <= 0)
        return handle ? CURLE_OPERATION_TIMEDOUT : CURLE_OUT_OF_MEMORY;
    struct curl_slist *headers = fetch->header ? curl_slist_append(NULL, fetch->header) : NULL;
    curl_easy_setopt(handle, CURLOPT_URL, fetch->url);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "saveslot/" SAVESLOT_VERSION);
    /* Other addresses follow the environment's https_proxy. */
    curl_easy_setopt(handle, CURLOPT_PROXY, url_reach(fetch->url) == REACH_LOOPBACK ? "" : NULL);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, left_ms);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, body);
    CURLcode code = curl_easy_perform(handle);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &fetch->status);
    fetch->max_age_seconds = max_age_seconds(handle);
    curl_easy_reset(handle);
    curl_slist_free_all(headers);
    return code;
}

json_t *fetch_json(struct fetch *fetch, struct verdict *verdict)
{
    struct buffer body = {0};
    CURLcode code = transfer(fetch, &body);
    struct saveslot_json_reading reading = {.is_strict = true, .max_values = MAX_REPLY_VALUES};
    json_t *json = code == CURLE_OK && fetch->status == 200 && body.size
                       ? saveslot_json_read(&reading, body.bytes, body.size)
                       : NULL;
    buffer_free(&body);
    if (json_is_object(json))
        return json;
    json_decref(json);

    int shown = (int)strcspn(fetch->url, "?");
    long status = fetch->status;
    if (code == CURLE_WRITE_ERROR)
        verdict_fail(verdict, OUTCOME_PROVIDER_DOWN, "%.*s sent too long a reply", shown,
                     fetch->url);
    else if (code != CURLE_OK)
        verdict_fail(verdict,
                     code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE
                         ? OUTCOME_MISCONFIGURED
                         : OUTCOME_PROVIDER_DOWN,
                     "%.*s: %s", shown, fetch->url, curl_easy_strerror(code));
    else if (status == 200)
        verdict_fail(verdict, OUTCOME_PROVIDER_DOWN, "%.*s sent no JSON object", shown, fetch->url);
    else
        verdict_fail(verdict,
                     status >= 500 || status == 408 || status == 429 ? OUTCOME_PROVIDER_DOWN
                                                                     : OUTCOME_MISCONFIGURED,
                     "%.*s answered %ld", shown, fetch->url, status);
    return NULL;
}
