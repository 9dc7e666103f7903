#include "tests/noisy/sender.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    VARIANTS = 10,
    RETRY_AFTER_MS = 1000,
    GIVE_UP_MS = 40000
};

struct sender {
    struct burst *burst;
    CURLM *multi;
    struct curl_slist *headers;
    const char *urls[VARIANTS];
    struct bytes bodies[VARIANTS];
    size_t sent;
};

struct connection {
    CURL *handle;
    double due_ms; /* of its next request; 0 while one is under way */
    double started_ms;
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libcurl chooses the type
static size_t discard(char *bytes, size_t one, size_t size, void *context)
{
    (void)bytes, (void)context;
    return one * size;
}

static struct sender sender_create(struct burst *burst)
{
    const struct request *request = &burst->request;
    struct sender sender = {
        burst, curl_multi_init(),
        .headers = curl_slist_append(NULL, textf("Authorization: Bearer %s", burst->caller.token))};
    for (size_t i = 0; request->headers[i]; i++)
        sender.headers = curl_slist_append(sender.headers, request->headers[i]);
    const char *text = request->json ? text_replace(request->json, "'", "\"") : request->text;
    for (int i = 0; i < VARIANTS; i++) {
        const char *digit = textf("%d", i);
        sender.urls[i] =
            textf("%s%s", burst->caller.url, text_replace(strchr(request->line, '/'), "@", digit));
        sender.bodies[i] = text ? bytes_of(text_replace(text, "@", digit)) : request->body;
    }
    return sender;
}

static void start(struct sender *sender, struct connection *connection)
{
    const char *line = sender->burst->request.line;
    char method[8] = "";
    memcpy(method, line, strcspn(line, " "));
    size_t variant = sender->sent++ % VARIANTS;
    struct bytes body = sender->bodies[variant];
    /* Content that the server has already would cost it less. */
    static _Atomic size_t cut_bytes;
    if (sender->burst->request.body.size && strchr(line, '@'))
        body.size -= ++cut_bytes;
    CURL *handle = connection->handle;
    curl_easy_setopt(handle, CURLOPT_URL, sender->urls[variant]);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long)(strcmp(method, "HEAD") == 0));
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, sender->headers);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, connection);
    if (body.size) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.data);
    }
    *connection = (struct connection){handle, .started_ms = now_ms()};
    curl_multi_add_handle(sender->multi, handle);
}

static void take_replies(const struct sender *sender)
{
    struct burst *burst = sender->burst;
    for (const CURLMsg *message; (message = curl_multi_info_read(sender->multi, &(int){0}));) {
        char *private;
        long status = 0;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
        if (message->data.result == CURLE_OK)
            curl_easy_getinfo(message->easy_handle, CURLINFO_RESPONSE_CODE, &status);
        struct connection *connection = (void *)private;
        burst->statuses[status]++;
        burst->last_status = status;
        if (status / 100 == 2 && burst->success_count < COUNT(burst->success_ms))
            burst->success_ms[burst->success_count++] = now_ms() - connection->started_ms;
        connection->due_ms =
            now_ms() + (status == 503 || status == 429 ? RETRY_AFTER_MS : burst->pause_ms);
        curl_multi_remove_handle(sender->multi, connection->handle);
    }
}

static int by_value(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

/* A burst that is told to stop first waits for its replies, so that none goes untimed. */
static bool is_over(const struct burst *burst, double elapsed_ms, bool is_waiting)
{
    if (burst->stop)
        return *burst->stop && burst->success_count && !is_waiting;
    bool is_answered = burst->success_count || (burst->connections == 1 && burst->last_status);
    return (elapsed_ms >= burst->duration_ms && is_answered) || elapsed_ms > GIVE_UP_MS;
}

void burst_run(struct burst *burst)
{
    struct sender sender = sender_create(burst);
    struct connection *connections = keep(calloc(burst->connections, sizeof *connections));
    double start_ms = now_ms();
    for (size_t i = 0; i < burst->connections; i++)
        connections[i] = (struct connection){curl_easy_init(), .due_ms = start_ms};

    for (int running = 0; !is_over(burst, now_ms() - start_ms, running);) {
        for (size_t i = 0; i < burst->connections; i++)
            if (connections[i].due_ms > 0 && connections[i].due_ms <= now_ms())
                start(&sender, &connections[i]);
        curl_multi_poll(sender.multi, NULL, 0, 5, NULL);
        curl_multi_perform(sender.multi, &running);
        take_replies(&sender);
    }

    for (size_t i = 0; i < burst->connections; i++) {
        curl_multi_remove_handle(sender.multi, connections[i].handle);
        curl_easy_cleanup(connections[i].handle);
    }
    curl_multi_cleanup(sender.multi);
    curl_slist_free_all(sender.headers);
    qsort(burst->success_ms, burst->success_count, sizeof *burst->success_ms, by_value);
}
