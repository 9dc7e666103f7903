#include "tests/client/between.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

const char *nginx_start(const char *directives)
{
    return textf("http://127.0.0.1:%d", nginx_launch("", directives));
}

const char *nginx_start_tls(const char *name, const char **certificate)
{
    const char *folder = temp_folder(), *key = textf("%s/key.pem", folder);
    *certificate = textf("%s/certificate.pem", folder);
    expect_exit(run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
                    textf("subjectAltName=%s", name), "-keyout", key, "-out", *certificate),
                0);
    const char *directives =
        textf("ssl_certificate %s; ssl_certificate_key %s;", *certificate, key);
    return textf("https://127.0.0.1:%d", nginx_launch("ssl", directives));
}

struct link {
    struct relay *relay;
    int ends[2]; /* the client's, the server's */
    size_t carried[2];
};

/* False once the link is to close. */
static bool carry(struct link *link, int from)
{
    struct relay *relay = link->relay;
    char chunk[64 * KIB];
    ssize_t received = recv(link->ends[from], chunk, sizeof chunk, 0);
    if (received <= 0)
        return false;
    size_t size = (size_t)received, before = link->carried[from];
    size_t limit = from == 0 ? relay->cut_up_after : relay->cut_down_after;
    bool cut =
        limit && before + size > limit && (!relay->most_cuts || relay->cuts < relay->most_cuts);
    if (cut) {
        size = limit > before ? limit - before : 0;
        relay->cuts++;
    }
    size_t flip = relay->flip_down_at;
    if (from == 1 && flip && flip >= before && flip < before + size)
        chunk[flip - before] ^= 1;
    link->carried[from] += size;
    relay->bytes_up += from == 0 ? size : 0;
    return wire_send(link->ends[!from], (struct bytes){chunk, size}) && !cut;
}

static void *run_link(void *argument)
{
    struct link *link = argument;
    struct pollfd ends[] = {{link->ends[0], POLLIN, 0}, {link->ends[1], POLLIN, 0}};
    while (link->ends[1] >= 0 && poll(ends, 2, -1) > 0 && carry(link, ends[0].revents ? 0 : 1))
        continue;
    close(link->ends[0]);
    close(link->ends[1]);
    return NULL;
}

static void start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, function, argument) == 0, "no thread");
    pthread_detach(thread);
}

static void *run_relay(void *argument)
{
    struct relay *relay = argument;
    for (int client; (client = accept4(relay->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct link *link = keep(malloc(sizeof *link));
        *link = (struct link){relay, {client, wire_connect(relay->server_port)}, {0}};
        start_thread(run_link, link);
    }
    return NULL;
}

struct relay *relay_start(const struct server *server)
{
    int port;
    struct relay *relay = keep(calloc(1, sizeof *relay));
    relay->listener = wire_listen(&port);
    relay->server_port = server->port;
    relay->url = textf("http://127.0.0.1:%d", port);
    start_thread(run_relay, relay);
    return relay;
}
