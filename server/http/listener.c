/*
 * We accept connections ourselves because libmicrohttpd 0.9.75, once it has run out of descriptors,
 * leaves new connections unanswered until an old one closes, however many have come free.
 */
#include "server/http/listener.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MAX_ACCEPTS_PER_CALL = 32,
    PAUSE_MS = 1,
};

static const char refusal[] =
    "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/problem+json\r\n"
    "Access-Control-Allow-Origin: *\r\nRetry-After: 1\r\nConnection: close\r\n\r\n"
    "{\"type\":\"about:blank\",\"title\":\"Service Unavailable\",\"status\":503,\"code\":\"busy\","
    "\"detail\":\"The server has no file descriptors left. Try again shortly.\"}";

struct listener listener_open(int socket, bool has_tls)
{
    fcntl(socket, F_SETFL, O_NONBLOCK);
    return (struct listener){socket, eventfd(0, EFD_CLOEXEC), has_tls};
}

/* The request is read as far as it has come, since closing on unread bytes resets the answer. */
static void refuse_connection(struct listener *listener, int error)
{
    close(listener->spare);
    int connection = accept4(listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection >= 0) {
        log_line("cannot take a connection: %s", strerror(error));
        if (!listener->has_tls)
            send(connection, refusal, sizeof refusal - 1, MSG_NOSIGNAL);
        shutdown(connection, SHUT_WR);
        recv(connection, (char[16 << 10]){0}, 16 << 10, 0);
        close(connection);
    }
    listener->spare = eventfd(0, EFD_CLOEXEC);
    /* A worker took the descriptor. The socket stays readable, and the loop must not spin on it. */
    if (listener->spare < 0)
        clock_sleep_ms(PAUSE_MS);
}

void listener_accept(struct listener *listener, struct MHD_Daemon *daemon, size_t room)
{
    if (listener->spare < 0)
        listener->spare = eventfd(0, EFD_CLOEXEC);
    for (size_t i = 0; i < room && i < MAX_ACCEPTS_PER_CALL; i++) {
        struct sockaddr_storage peer;
        socklen_t size = sizeof peer;
        int connection = accept4(listener->socket, (struct sockaddr *)&peer, &size,
                                 SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (connection < 0) {
            if (errno == EMFILE || errno == ENFILE)
                refuse_connection(listener, errno);
            return;
        }
        MHD_add_connection(daemon, connection, (struct sockaddr *)&peer, size);
    }
}

void listener_close(struct listener *listener)
{
    close(listener->socket);
    close(listener->spare);
    listener->socket = listener->spare = -1;
}
