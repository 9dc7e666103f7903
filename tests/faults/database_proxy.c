/* A thread for each connection passes on a whole request, and then its whole reply. */
#include "tests/faults/database_proxy.h"

#include <endian.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct proxy {
    const char *folder;
    const char *upstream_folder;
    int listener;
    int hang_up; /* an eventfd that every idle link watches */
    atomic_int links;
    atomic_int groups;
    _Atomic enum trips trips;
    _Atomic enum moment moment;
    atomic_int countdown;
};

struct link {
    struct proxy *proxy;
    int server;
    int postgres;
};

struct messages {
    struct bytes bytes;
    int calls;
};

static struct sockaddr_un socket_in(const char *folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/.s.PGSQL.5432", folder);
    return address;
}

/* Appends the next bytes, and returns where they start; or NULL if the peer has gone. */
static const char *receive(int from, struct bytes *bytes, size_t size)
{
    char *grown = realloc(bytes->data, bytes->size + size + 1);
    require(grown, "out of memory");
    bytes->data = grown;
    if (size > 0 && recv(from, grown + bytes->size, size, MSG_WAITALL) != (ssize_t)size)
        return NULL;
    bytes->size += size;
    return grown + bytes->size - size;
}

/*
 * Reads up to a message of one of the types in `last_types`. A message is its type, its length and
 * its body; but a connection's first has no type, which NULL stands for.
 */
static bool receive_messages(int from, const char *last_types, struct messages *messages)
{
    for (bool is_last = false; !is_last;) {
        uint32_t length;
        size_t type_size = last_types ? 1 : 0;
        const char *head = receive(from, &messages->bytes, type_size + sizeof length);
        if (!head)
            return false;
        is_last = !last_types || strchr(last_types, *head);
        messages->calls += *head == 'E';
        memcpy(&length, head + type_size, sizeof length);
        if (!receive(from, &messages->bytes, be32toh(length) - sizeof length))
            return false;
    }
    return true;
}

/* Returns whether the link lives on. */
static bool carry(const struct link *link, const struct messages *request)
{
    struct proxy *proxy = link->proxy;
    proxy->groups += request->calls >= GROUPS;
    bool is_cut = request->calls >= (int)proxy->trips && proxy->countdown > 0 &&
                  atomic_fetch_sub(&proxy->countdown, 1) == 1;
    enum moment moment = is_cut ? proxy->moment : MOMENTS;
    if (moment == BEFORE_THE_REQUEST || !wire_send(link->postgres, request->bytes))
        return false;
    if (moment == DURING_THE_CALL)
        shutdown(link->server, SHUT_RDWR);

    struct messages reply = {0};
    bool is_whole = receive_messages(link->postgres, "Z", &reply);
    if (moment == IN_MID_REPLY)
        reply.bytes.size /= 2;
    bool is_sent = moment != AFTER_THE_COMMIT && wire_send(link->server, reply.bytes);
    free(reply.bytes.data);
    return is_whole && is_sent && !is_cut;
}

/* Between trips, PostgreSQL has nothing to say but goodbye. */
static bool await_request(const struct link *link)
{
    struct pollfd watched[] = {
        {link->server, POLLIN, 0}, {link->postgres, POLLIN, 0}, {link->proxy->hang_up, POLLIN, 0}};
    return poll(watched, COUNT(watched), -1) == 1 && watched[0].revents;
}

static void *serve_link(void *argument)
{
    struct link *link = argument;
    struct sockaddr_un address = socket_in(link->proxy->upstream_folder);
    bool is_alive = connect(link->postgres, (struct sockaddr *)&address, sizeof address) == 0;
    /* A request ends with a Sync or a Query. */
    for (const char *last_types = NULL; is_alive && await_request(link); last_types = "SQ") {
        struct messages request = {0};
        is_alive = receive_messages(link->server, last_types, &request) && carry(link, &request);
        free(request.bytes.data);
    }
    close(link->server);
    close(link->postgres);
    link->proxy->links--;
    return NULL;
}

static void start_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, work, argument) == 0, "no thread for the proxy");
    pthread_detach(thread);
}

static void *accept_links(void *argument)
{
    struct proxy *proxy = argument;
    for (int server; (server = accept4(proxy->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct link *link = keep(malloc(sizeof *link));
        *link = (struct link){proxy, server, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
        proxy->links++;
        start_thread(serve_link, link);
    }
    return NULL;
}

struct proxy *proxy_start(void)
{
    struct proxy *proxy = keep(calloc(1, sizeof *proxy));
    proxy->folder = temp_folder();
    proxy->upstream_folder = strrchr(shared_server()->database, '=') + 1;
    proxy->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    proxy->hang_up = eventfd(0, EFD_CLOEXEC);
    struct sockaddr_un address = socket_in(proxy->folder);
    require(bind(proxy->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                listen(proxy->listener, 64) == 0,
            "the proxy can't listen in %s", proxy->folder);
    start_thread(accept_links, proxy);
    return proxy;
}

const char *proxy_url(const struct proxy *proxy, const char *database)
{
    return text_replace(database, proxy->upstream_folder, proxy->folder);
}

void proxy_arm(struct proxy *proxy, enum trips trips, int nth, enum moment moment)
{
    proxy->trips = trips;
    proxy->moment = moment;
    proxy->countdown = nth;
}

bool proxy_has_cut(struct proxy *proxy)
{
    return proxy->countdown <= 0;
}

void proxy_hang_up(struct proxy *proxy)
{
    eventfd_write(proxy->hang_up, 1);
    eventually(proxy->links == 0);
    eventfd_read(proxy->hang_up, &(eventfd_t){0});
    sleep_ms(25);
}

int proxy_groups_seen(struct proxy *proxy)
{
    return proxy->groups;
}
