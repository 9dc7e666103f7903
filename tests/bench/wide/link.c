#include "tests/bench/wide/link.h"

#include "tests/support/support.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

struct connection {
    struct link *link;
    struct pollfd client, server;
};

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void begin_round_trip(struct link *link)
{
    link->asked_ms = now_ms();
    link->round_trips++;
    if (link->delay_ms > 0)
        sleep_ms(link->delay_ms);
}

/* Waits behind the bytes that are already on the line. */
static void cross(struct link *link, bool is_reply, size_t size)
{
    _Atomic double *busy_until_ms = &link->busy_until_ms[is_reply];
    double before = *busy_until_ms, after;
    do
        after = (before > now_ms() - 1 ? before : now_ms()) +
                8e3 * (double)size / (double)link->bits_per_second;
    while (!atomic_compare_exchange_weak(busy_until_ms, &before, after));
    double wait_ms = after - now_ms();
    if (wait_ms > 0)
        usleep((useconds_t)(wait_ms * 1e3));
}

static void *carry(void *argument)
{
    struct connection *connection = argument;
    struct pollfd ends[] = {connection->client, connection->server};
    begin_round_trip(connection->link);
    for (bool was_heard = true; poll(ends, 2, -1) > 0;) {
        char chunk[256 * KIB];
        bool is_reply = ends[1].revents, is_slow = connection->link->bits_per_second > 0;
        ssize_t size = read(ends[is_reply].fd, chunk, is_slow ? 16 * KIB : sizeof chunk);
        if (size <= 0)
            break;
        if (is_reply)
            connection->link->answered_ms = now_ms();
        else if (was_heard)
            begin_round_trip(connection->link);
        was_heard = is_reply;
        if (is_slow)
            cross(connection->link, is_reply, (size_t)size);
        wire_send(ends[!is_reply].fd, (struct bytes){chunk, (size_t)size});
    }
    close(ends[0].fd);
    close(ends[1].fd);
    free(connection);
    return NULL;
}

static struct pollfd end_of(int socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return (struct pollfd){.fd = socket, .events = POLLIN};
}

struct link *link_start(int server_port)
{
    struct link *link =
        mmap(NULL, sizeof *link, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(link != MAP_FAILED, "out of memory");
    int listener = wire_listen(&link->port);
    if (fork() != 0) {
        close(listener);
        return link;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0;) {
        struct connection *connection = malloc(sizeof *connection);
        require(connection, "out of memory");
        *connection = (struct connection){link, end_of(client), end_of(wire_connect(server_port))};
        pthread_t thread;
        require(pthread_create(&thread, NULL, carry, connection) == 0, "no thread");
        pthread_detach(thread);
    }
    _exit(EXIT_FAILURE);
}
