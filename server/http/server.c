/*
 * We run the event loop ourselves because libmicrohttpd's own epoll thread can stall when exactly a
 * multiple of 128 connections are ready, and MHD_run() can't.
 */
#include "server/http/server.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/memory.h"
#include "server/http/listener.h"
#include "server/http/receiver.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
    /* A connection holds about 36 KiB, and the private PostgreSQL may share the memory. */
    MEMORY_FOR_A_CONNECTION_BYTES = 256 << 10,
    MAX_DEFAULT_CONNECTIONS = 50000,
    MIN_DEFAULT_WORKERS = 2, /* one player can keep one busy */
    MAX_DEFAULT_WORKERS = 4,
    /* The kernel would otherwise hold megabytes for each slow reader. */
    MAX_UNSENT_BYTES = 128 << 10,
};

struct http_server {
    struct MHD_Daemon *daemon;
    struct listener listener;
    struct receiver receiver;
    int wake;
    int64_t drain_end_ms;
    atomic_bool should_stop;
    pthread_t thread;
};

static void run_once(struct http_server *server, int max_wait_ms)
{
    int overdue_ms = connections_close_overdue(&server->receiver.connections);
    if (overdue_ms < max_wait_ms)
        max_wait_ms = overdue_ms;
    MHD_UNSIGNED_LONG_LONG wait_ms = 0;
    if (MHD_get_timeout(server->daemon, &wait_ms) != MHD_YES || wait_ms > (unsigned)max_wait_ms)
        wait_ms = (unsigned)max_wait_ms;
    /* With no room, newcomers wait in the kernel's backlog. */
    size_t room = connections_room(&server->receiver.connections);
    struct pollfd watched[] = {
        {server->wake, POLLIN, 0},
        {server->receiver.hangups, POLLIN, 0},
        {room ? server->listener.socket : -1, POLLIN, 0},
        {MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
    };
    poll(watched, 4, (int)wait_ms);
    if (watched[0].revents) {
        eventfd_read(server->wake, &(eventfd_t){0});
        receiver_collect(&server->receiver);
    }
    if (watched[1].revents)
        receiver_notice_hangups(&server->receiver);
    if (watched[2].revents)
        listener_accept(&server->listener, server->daemon, room);
    MHD_run(server->daemon);
    /* Requests that arrived together are handed over together, so that they can form a group. */
    lanes_submit(server->receiver.lanes, &server->receiver.for_workers);
}

static void *run_loop(void *argument)
{
    struct http_server *server = argument;
    struct receiver *receiver = &server->receiver;
    while (!server->should_stop)
        run_once(server, 60000);

    listener_close(&server->listener);
    receiver->is_draining = true;
    while (receiver->open_exchanges && clock_ms() < server->drain_end_ms)
        run_once(server, 100);
    /* MHD_stop_daemon() aborts if a connection is still suspended. */
    receiver->is_stopping = true;
    while (receiver->with_workers)
        run_once(server, 100);
    return NULL;
}

static unsigned connection_limit(unsigned wanted)
{
    struct rlimit files = {1024, 1024};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    uint64_t limit = wanted ? wanted : memory_limit_bytes() / MEMORY_FOR_A_CONNECTION_BYTES;
    if (!wanted && limit > MAX_DEFAULT_CONNECTIONS)
        limit = MAX_DEFAULT_CONNECTIONS;
    return (unsigned)(limit < files.rlim_cur / 4 * 3 ? limit : files.rlim_cur / 4 * 3);
}

/* More workers than cores would only make smaller groups. */
static unsigned worker_count(unsigned wanted)
{
    int cores = get_nprocs();
    return wanted ? wanted : (unsigned)MIN(MAX(cores, MIN_DEFAULT_WORKERS), MAX_DEFAULT_WORKERS);
}

static void free_server(struct http_server *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    listener_close(&server->listener);
    lanes_stop(server->receiver.lanes);
    close(server->receiver.hangups);
    close(server->wake);
    free(server);
}

struct http_server *http_start(int listener, const struct http_application *application,
                               struct http_limits limits, const struct tls_identity *tls)
{
    struct http_server *server = calloc(1, sizeof *server);
    if (!server)
        return NULL;
    struct receiver *receiver = &server->receiver;
    server->listener = listener_open(listener, tls->key != NULL);
    server->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    receiver->hangups = epoll_create1(EPOLL_CLOEXEC);
    receiver->application = application;
    receiver->lanes = lanes_start(application, worker_count(limits.workers), server->wake);
    unsigned connections = connection_limit(limits.connections);
    connections_init(&receiver->connections, connections, limits.idle_timeout_seconds);
    setsockopt(listener, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){MAX_UNSENT_BYTES}, sizeof(int));
    struct MHD_OptionItem https[] = {
        {tls->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, tls->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, tls->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (char *)TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
                     (tls->key ? MHD_USE_TLS : 0);
    // clang-format off
    server->daemon = MHD_start_daemon(
        flags, 0, NULL, NULL, receiver_continue, receiver,
        MHD_OPTION_URI_LOG_CALLBACK, receiver_begin, receiver,
        MHD_OPTION_NOTIFY_COMPLETED, receiver_end, receiver,
        MHD_OPTION_NOTIFY_CONNECTION, connections_on_event, &receiver->connections,
        MHD_OPTION_CONNECTION_LIMIT, connections,
        MHD_OPTION_STRICT_FOR_CLIENT, 1,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_ARRAY, https,
        MHD_OPTION_END);
    // clang-format on
    if (server->wake >= 0 && receiver->hangups >= 0 && receiver->lanes && server->daemon &&
        pthread_create(&server->thread, NULL, run_loop, server) == 0)
        return server;
    log_line("cannot start the HTTP server: out of memory, threads or file descriptors");
    free_server(server);
    return NULL;
}

void http_stop(struct http_server *server, unsigned drain_seconds)
{
    if (!server)
        return;
    server->drain_end_ms = clock_ms() + (int64_t)drain_seconds * 1000;
    server->should_stop = true;
    eventfd_write(server->wake, 1);
    pthread_join(server->thread, NULL);
    free_server(server);
}
