#include "tests/overload/crowd.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct crowd crowd_gather(const struct server *server, size_t count, struct bytes opening)
{
    struct crowd crowd = {keep(calloc(count, sizeof(int))), count};
    for (size_t i = 0; i < count; i++) {
        int socket = crowd.sockets[i] = wire_connect(server->port);
        require(socket >= 0, "connection %zu: %s", i, strerror(errno));
        setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &(int){16 * KIB}, sizeof(int));
        wire_send(socket, opening);
    }
    return crowd;
}

void crowd_send(struct crowd crowd, struct bytes bytes)
{
    for (size_t i = 0; i < crowd.count; i++)
        wire_send(crowd.sockets[i], bytes);
}

size_t crowd_remaining(struct crowd crowd)
{
    size_t count = 0;
    for (size_t i = 0; i < crowd.count; i++)
        count += poll(&(struct pollfd){crowd.sockets[i], POLLRDHUP, 0}, 1, 0) == 0;
    return count;
}

void crowd_leave(struct crowd crowd)
{
    for (size_t i = 0; i < crowd.count; i++)
        close(crowd.sockets[i]);
}

void crowd_turn_abrupt(struct crowd crowd)
{
    for (size_t i = 0; i < crowd.count; i++)
        setsockopt(crowd.sockets[i], SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                   sizeof(struct linger));
}

struct bytes opening_of(struct caller caller, const char *line, size_t content_length)
{
    return bytes_of(textf("%s\r\n", request_head(caller, line, content_length)));
}

int status_heard(int socket)
{
    char line[sizeof "HTTP/1.1 200"] = "";
    /* Behind a flood of large uploads, an answer may take minutes. */
    poll(&(struct pollfd){socket, POLLIN, 0}, 1, -1);
    recv(socket, line, sizeof line - 1, MSG_WAITALL);
    return (int)strtol(line + strlen("HTTP/1.1 "), NULL, 10);
}

int save_slowly(const struct server *server, struct caller player, const char *slot,
                struct bytes content, size_t step_bytes, size_t duration_ms)
{
    struct crowd one =
        crowd_gather(server, 1, opening_of(player, textf("PUT /v1/slots/%s", slot), content.size));
    for (size_t sent = 0; sent < content.size; sent += step_bytes) {
        sleep_ms((int)(duration_ms * step_bytes / content.size));
        crowd_send(one, bytes_slice(content, sent, step_bytes));
    }
    int status = status_heard(one.sockets[0]);
    crowd_leave(one);
    return status;
}
