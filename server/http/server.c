/*
 * The loop is ours because libmicrohttpd's own epoll thread can stall when exactly a multiple of
 * 128 connections are ready, and MHD_run() can't.
 */
#include "server/http/server.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/http/receiver.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    IDLE_TIMEOUT_SECONDS = 75,
    MAX_CONNECTIONS = 50000
};

struct http_server {
    struct MHD_Daemon *daemon;
    struct receiver receiver;
    int wake;
    int64_t drain_end_ms;
    atomic_bool should_stop;
    pthread_t thread;
};

static void turn(struct http_server *server, int max_wait_ms)
{
    MHD_UNSIGNED_LONG_LONG wait_ms = 0;
    if (MHD_get_timeout(server->daemon, &wait_ms) != MHD_YES || wait_ms > (unsigned)max_wait_ms)
        wait_ms = (unsigned)max_wait_ms;
    struct pollfd watched[] = {
        {server->wake, POLLIN, 0},
        {server->receiver.hangups, POLLIN, 0},
        {MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
    };
    poll(watched, 3, (int)wait_ms);
    if (watched[0].revents) {
        eventfd_read(server->wake, &(eventfd_t){0});
        receiver_collect(&server->receiver);
    }
    if (watched[1].revents)
        receiver_notice_hangups(&server->receiver);
    MHD_run(server->daemon);
}

static void *run_loop(void *argument)
{
    struct http_server *server = argument;
    struct receiver *receiver = &server->receiver;
    while (!server->should_stop)
        turn(server, 60000);

    close(MHD_quiesce_daemon(server->daemon));
    receiver->is_draining = true;
    while (receiver->open_exchanges && clock_ms() < server->drain_end_ms)
        turn(server, 100);
    /* MHD_stop_daemon() aborts if a connection is still suspended. */
    receiver->is_stopping = true;
    while (receiver->with_workers)
        turn(server, 100);
    return NULL;
}

/* A connection may need a spool's descriptor as well as its own. */
static unsigned raise_connection_limit(void)
{
    struct rlimit files = {1024, 1024};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    rlim_t connections = files.rlim_cur / 4 * 3;
    return connections < MAX_CONNECTIONS ? (unsigned)connections : MAX_CONNECTIONS;
}

static void free_server(struct http_server *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    lanes_stop(server->receiver.lanes);
    close(server->receiver.hangups);
    close(server->wake);
    free(server);
}

struct http_server *http_start(int listener, const struct http_application *application,
                               unsigned workers, const struct tls_identity *tls)
{
    struct http_server *server = calloc(1, sizeof *server);
    if (!server)
        return NULL;
    struct receiver *receiver = &server->receiver;
    server->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    receiver->hangups = epoll_create1(EPOLL_CLOEXEC);
    receiver->application = application;
    receiver->lanes = lanes_start(application, workers, server->wake);
    struct MHD_OptionItem https[] = {
        {tls->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, tls->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, tls->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (char *)TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (tls->key ? MHD_USE_TLS : 0);
    // clang-format off
    server->daemon = MHD_start_daemon(
        flags, 0, NULL, NULL, receiver_continue, receiver,
        MHD_OPTION_LISTEN_SOCKET, (MHD_socket)listener,
        MHD_OPTION_URI_LOG_CALLBACK, receiver_begin, receiver,
        MHD_OPTION_NOTIFY_COMPLETED, receiver_end, receiver,
        MHD_OPTION_CONNECTION_LIMIT, raise_connection_limit(),
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_SECONDS,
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
