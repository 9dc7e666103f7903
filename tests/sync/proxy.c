#include "tests/sync/proxy.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct proxy {
    const char *url;
    int listener;
    pthread_mutex_t lock;
    int server_port;
    struct behaviour behaviour;
    struct line {
        struct line *next;
        const char *text;
    } * lines;
};

/* Records the request, and returns what is to happen to it. */
static struct behaviour judge(struct proxy *proxy, const char *head, int *server_port)
{
    struct line *line = (struct line *)bytes_new(sizeof *line).data;
    line->text = textf("%.*s", (int)strcspn(head, "\r"), head);
    pthread_mutex_lock(&proxy->lock);
    line->next = proxy->lines;
    proxy->lines = line;
    struct behaviour *standing = &proxy->behaviour, now = *standing;
    if ((now.only && !strstr(line->text, now.only)) || (now.after > 0 && standing->after--))
        now.mishap = PASS;
    else if (standing->times > 0 && --standing->times == 0)
        standing->mishap = PASS;
    if (now.loss_percent && random_below(&standing->seed, 100) < (uint64_t)now.loss_percent)
        now.mishap = (enum mishap)(LOSE_REQUEST + random_below(&standing->seed, 3));
    *server_port = proxy->server_port;
    pthread_mutex_unlock(&proxy->lock);
    return now;
}

static void answer(int client, const char *text)
{
    const char *body = strstr(text, "\r\n\r\n");
    wire_send(client, bytes_of(textf("HTTP/1.1 %.*s\r\nConnection: close\r\nContent-Length: %zu%s",
                                     (int)(body - text), text, strlen(body + 4), body)));
}

static const char *with_etag_rewritten(const char *head, const struct behaviour *how)
{
    const char *line = strcasestr(head, "\r\nETag: \"");
    if (!line)
        return head;
    const char *tag = strchr(line, '"'), *end = strchr(tag + 1, '"');
    const char *rewritten = textf("\r\nETag: %s%.*s%s\"", how->etag_prefix ? how->etag_prefix : "",
                                  (int)(end - tag), tag, how->etag_suffix ? how->etag_suffix : "");
    return textf("%.*s%s%s", (int)(line - head), head, how->drops_etag ? "" : rewritten, end + 1);
}

static void relay_reply(int server, int client, const struct behaviour *how)
{
    struct bytes reply = wire_receive(server, NULL);
    const char *end = strstr(reply.data, "\r\n\r\n");
    if (!end || how->mishap == LOSE_REPLY)
        return;
    size_t head_size = (size_t)(end - reply.data) + 4, body_size = reply.size - head_size;
    wire_send(client, bytes_of(with_etag_rewritten(bytes_copy(reply.data, head_size).data, how)));
    wire_send(client,
              bytes_slice(reply, head_size, body_size / (how->mishap == CUT_REPLY ? 2 : 1)));
}

static void serve(struct proxy *proxy, int client)
{
    const char *head = wire_receive(client, "\r\n\r\n").data;
    if (!strstr(head, "\r\n\r\n"))
        return;
    int server_port;
    struct behaviour how = judge(proxy, head, &server_port);
    const char *length = strcasestr(head, "\r\nContent-Length:");
    struct bytes body = bytes_new(length ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0);
    if (strcasestr(head, "\r\nExpect: 100-continue"))
        wire_send(client, bytes_of("HTTP/1.1 100 Continue\r\n\r\n"));
    if (body.size > 0 && recv(client, body.data, body.size, MSG_WAITALL) != (ssize_t)body.size)
        return;

    if (how.mishap == HANG)
        recv(client, &(char){0}, 1, 0);
    if (how.mishap == LOSE_REQUEST || how.mishap == HANG)
        return;
    if (how.mishap == ANSWER || (how.body_limit && body.size > how.body_limit)) {
        answer(client, how.mishap == ANSWER
                           ? how.answer
                           : "413 Too Large\r\nContent-Type: text/html\r\n\r\n<h1>413</h1>");
        return;
    }
    int server = wire_connect(server_port);
    if (server < 0)
        return;
    head = text_replace(head, "Expect: 100-continue\r\n", "");
    wire_send(server, bytes_of(text_replace(head, "\r\n\r\n", "\r\nConnection: close\r\n\r\n")));
    sleep_ms(how.mishap == DELAY ? how.delay_ms : 0);
    wire_send(server, body);
    relay_reply(server, client, &how);
    close(server);
}

static void *run_proxy(void *argument)
{
    struct proxy *proxy = argument;
    for (int client; (client = accept4(proxy->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        serve(proxy, client);
        close(client);
    }
    return NULL;
}

struct proxy *proxy_start(int server_port)
{
    struct proxy *proxy = (struct proxy *)bytes_new(sizeof *proxy).data;
    int port;
    proxy->listener = wire_listen(&port);
    proxy->url = textf("http://127.0.0.1:%d", port);
    proxy->server_port = server_port;
    pthread_mutex_init(&proxy->lock, NULL);
    pthread_t thread;
    require(pthread_create(&thread, NULL, run_proxy, proxy) == 0, "no thread for the proxy");
    pthread_detach(thread);
    return proxy;
}

const char *proxy_url(const struct proxy *proxy)
{
    return proxy->url;
}

void proxy_set_server(struct proxy *proxy, int server_port)
{
    pthread_mutex_lock(&proxy->lock);
    proxy->server_port = server_port;
    pthread_mutex_unlock(&proxy->lock);
}

void proxy_behave(struct proxy *proxy, struct behaviour behaviour)
{
    pthread_mutex_lock(&proxy->lock);
    proxy->behaviour = behaviour;
    proxy->lines = NULL;
    pthread_mutex_unlock(&proxy->lock);
}

int proxy_count(struct proxy *proxy, const char *text)
{
    int count = 0;
    pthread_mutex_lock(&proxy->lock);
    for (const struct line *line = proxy->lines; line; line = line->next)
        count += strstr(line->text, text) != NULL;
    pthread_mutex_unlock(&proxy->lock);
    return count;
}
