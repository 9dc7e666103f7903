#include "tests/fuzz/script.h"

#include "client-c/src/protocol/http/request.h"

enum {
    MAX_HEADERS = 8,
    CHUNK_BYTES = 37 /* so that lengths and frames are split */
};

static struct bytes rest;
static char *header_lines[MAX_HEADERS];
static size_t header_count;

bool scripted_send(struct saveslot_request *request) __asm__("__wrap_saveslot_send");
CURLHcode scripted_header(CURL *curl, const char *name, size_t index, unsigned origin, int request,
                          struct curl_header **found) __asm__("__wrap_curl_easy_header");

void script_play(struct bytes script)
{
    rest = script;
    header_count = 0;
}

static struct bytes take_reply(void)
{
    struct bytes reply = rest;
    char *end = memmem(rest.data, rest.size, SCRIPT_NEXT, strlen(SCRIPT_NEXT));
    if (end) {
        *end = '\0';
        reply.size = (size_t)(end - reply.data);
    }
    size_t taken = reply.size + (end ? strlen(SCRIPT_NEXT) : 0);
    rest = (struct bytes){rest.data + taken, rest.size - taken};
    return reply;
}

static void deliver(struct saveslot_request *request, struct bytes body)
{
    for (size_t at = 0; at < body.size && saveslot_ok(request->client); at += CHUNK_BYTES) {
        size_t size = body.size - at < CHUNK_BYTES ? body.size - at : CHUNK_BYTES;
        if (request->receive && request->http_status / 100 == 2)
            request->receive(request->receiver, body.data + at, size);
        else
            saveslot_buffer_add(&request->reply, body.data + at, size);
    }
}

bool scripted_send(struct saveslot_request *request)
{
    saveslot_client *client = request->client;
    if (rest.size == 0)
        saveslot_fail(client, SAVESLOT_OFFLINE, "The script has ended.");
    if (!saveslot_ok(client))
        return false;
    /* Nothing in an earlier reply may break out of its place in a later request. */
    holds(strncmp(request->target.bytes, "/v1/", 4) == 0 &&
          !strpbrk(request->target.bytes, " \r\n#"));
    for (const struct curl_slist *line = request->headers; line; line = line->next)
        holds(!strpbrk(line->data, "\r\n"));

    struct bytes reply = take_reply();
    request->connected = true;
    request->http_status = (int)(take_number(&reply) % 1000);
    header_count = 0;
    for (char *line; *(line = take_line(&reply));)
        if (header_count < MAX_HEADERS)
            header_lines[header_count++] = line;
    deliver(request, reply);
    if (saveslot_ok(client) && request->http_status / 100 != 2)
        saveslot_judge_failure(request);
    return saveslot_ok(client);
}

CURLHcode scripted_header(CURL *curl, const char *name, size_t index, unsigned origin, int request,
                          struct curl_header **found)
{
    (void)curl, (void)index, (void)origin, (void)request;
    static struct curl_header header;
    size_t length = strlen(name);
    for (size_t i = 0; i < header_count; i++) {
        if (strncasecmp(header_lines[i], name, length) == 0 && header_lines[i][length] == ':') {
            header.value = header_lines[i] + length + 1;
            *found = &header;
            return CURLHE_OK;
        }
    }
    return CURLHE_MISSING;
}
