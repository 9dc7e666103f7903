/* Makes requests with libcurl, on one connection for each thread, and records each exchange. */
#include "tests/support/http.h"

#include "tests/support/files.h"
#include "tests/support/runner.h"

#include <ctype.h>
#include <curl/curl.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_key_t handle_key;

static void prepare_curl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    pthread_key_create(&handle_key, curl_easy_cleanup);
}

static CURL *thread_handle(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_curl);
    if (!pthread_getspecific(handle_key))
        pthread_setspecific(handle_key, curl_easy_init());
    return pthread_getspecific(handle_key);
}

char *escaped(const char *text)
{
    return keep(curl_easy_escape(thread_handle(), text, 0));
}

static size_t collect_header(char *line, size_t one, size_t size, void *headers)
{
    char *name = bytes_copy(line, one * size).data;
    char *value = strchr(name, ':');
    if (!value)
        return size;
    *value++ = '\0';
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    value += strspn(value, " ");
    json_object_set_new(headers, name, json_stringn(value, strcspn(value, "\r\n")));
    return size;
}

static struct curl_slist *list_headers(struct caller caller, const struct request *request)
{
    struct curl_slist *list = curl_slist_append(NULL, "Expect:");
    if (caller.token)
        list = curl_slist_append(list, textf("Authorization: Bearer %s", caller.token));
    if (caller.header)
        list = curl_slist_append(list, caller.header);
    for (size_t i = 0; i < COUNT(request->headers); i++)
        if (request->headers[i])
            list = curl_slist_append(list, request->headers[i]);
    return list;
}

static struct bytes body_of(const struct request *request)
{
    if (request->json)
        return bytes_of(text_replace(request->json, "'", "\""));
    return request->text ? bytes_of(request->text) : request->body;
}

const char *exchanges_path(void)
{
    return textf("%s/exchanges.jsonl", temp_root());
}

static void record(const struct request *request, struct reply reply)
{
    const char *sent = request->json ? body_of(request).data : NULL;
    json_t *exchange =
        json_pack("{s:s, s:o*, s:i, s:O, s:I, s:s*}", "request", request->line, "sent",
                  sent ? json_string(sent) : NULL, "status", reply.status, "headers", reply.headers,
                  "size", (json_int_t)reply.body.size, "body", reply.json ? reply.body.data : NULL);
    require(exchange, "%s can't be recorded", request->line);
    char *line = textf("%s\n", (char *)keep(json_dumps(exchange, JSON_COMPACT)));
    json_decref(exchange);
    /* One appending write, so that lines from several threads don't mix. */
    int log = open(exchanges_path(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    require(write(log, line, strlen(line)) == (ssize_t)strlen(line), "recording an exchange");
    close(log);
}

static json_t *parse_body(struct reply reply)
{
    const char *type = header(reply, "content-type");
    if (!type || !strstr(type, "json") || !reply.body.size || header(reply, "content-encoding"))
        return NULL;
    /* Numbers as doubles, since a game's own may not fit jansson's integers. */
    json_error_t error;
    json_t *json =
        json_loadb(reply.body.data, reply.body.size,
                   JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    require(json, "%s: %s in %s", reply.line, error.text, reply.body.data);
    return keep(json);
}

struct reply http_call(struct caller caller, const struct request *request)
{
    const char *target = strchr(request->line, ' ') + 1;
    const char *method = textf("%.*s", (int)(target - request->line - 1), request->line);
    struct bytes body = body_of(request);
    struct curl_slist *headers = list_headers(caller, request);
    struct reply reply = {.line = request->line, .headers = keep(json_object())};
    FILE *sink = open_memstream(&reply.body.data, &reply.body.size);

    CURL *curl = thread_handle();
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, caller.url);
    curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, target);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(method, "HEAD") == 0));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, collect_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, reply.headers);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, sink);
    if (body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data);
    }
    CURLcode result = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    fclose(sink);
    keep(reply.body.data);
    if (result != CURLE_OK) {
        require(request->may_fail, "%s: %s", request->line, curl_easy_strerror(result));
        return reply;
    }
    long status;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    reply.status = (int)status;
    reply.json = parse_body(reply);
    record(request, reply);
    return reply;
}
