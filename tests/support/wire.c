#include "tests/support/wire.h"

#include "tests/support/runner.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 20
};

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

int wire_listen(int *port)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 64) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &size) == 0,
            "listening: %s", strerror(errno));
    *port = ntohs(address.sin_port);
    return listener;
}

int wire_connect(int port)
{
    struct sockaddr_in address = loopback(port);
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    close(connection);
    return -1;
}

bool wire_send(int connection, struct bytes data)
{
    return send(connection, data.data, data.size, MSG_NOSIGNAL) == (ssize_t)data.size;
}

struct bytes wire_receive(int connection, const char *marker)
{
    struct bytes received;
    FILE *sink = open_memstream(&received.data, &received.size);
    char chunk[4 * KIB];
    ssize_t size;
    do {
        size = recv(connection, chunk, marker ? 1 : sizeof chunk, 0);
        bool timed_out = size < 0 && errno == EAGAIN;
        fwrite(chunk, 1, size > 0 ? (size_t)size : 0, sink);
        fflush(sink);
        require(!timed_out, "the peer went silent after: %s", received.data);
    } while (size > 0 && !(marker && memmem(received.data, received.size, marker, strlen(marker))));
    fclose(sink);
    keep(received.data);
    return received;
}

struct bytes wire_exchange(int port, struct bytes request)
{
    int connection = wire_connect(port);
    require(connection >= 0, "nothing listens on port %d", port);
    wire_send(connection, request);
    struct bytes answer = wire_receive(connection, NULL);
    close(connection);
    return answer;
}
