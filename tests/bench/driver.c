#include "tests/bench/driver.h"

#include "tests/bench/bench.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    SAMPLE_EVERY = 31,
    ERRORS_SHOWN = 3,
    SILENCE_MS = 120000
};

struct connection {
    int socket;
    bool sending;
    double asked_at;
    struct call call; /* Its player is NULL when the connection has finished */
};

struct driver {
    const struct run *run;
    struct addrinfo *address;
    int epoll;
    double deadline;
    size_t asked;
    size_t in_flight;

    /* A ring of the players who are waiting for a connection. */
    size_t *queue;
    size_t joined;
    size_t left;

    double *latencies_ms;
    size_t latency_capacity;
    struct outcome outcome;
};

static struct addrinfo *resolve(const char *url)
{
    char host[256];
    char port[8];
    if (sscanf(url, "http://%255[^:/]:%7[0-9]", host, port) != 2)
        die("%s is not of the form http://HOST:PORT", url);
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    struct addrinfo *address;
    int error = getaddrinfo(host, port, &hints, &address);
    if (error)
        die("%s: %s", url, gai_strerror(error));
    return address;
}

static void watch(struct driver *driver, struct connection *connection, int change)
{
    struct epoll_event event = {connection->sending ? EPOLLIN | EPOLLOUT : EPOLLIN, {connection}};
    if (epoll_ctl(driver->epoll, change, connection->socket, &event) != 0)
        die("epoll: %s", strerror(errno));
}

static void open_connection(struct driver *driver, struct connection *connection)
{
    connection->socket = socket(AF_INET, SOCK_STREAM, 0);
    connection->sending = false;
    if (connect(connection->socket, driver->address->ai_addr, driver->address->ai_addrlen) != 0)
        die("cannot connect to %s: %s", driver->run->url, strerror(errno));
    setsockopt(connection->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    watch(driver, connection, EPOLL_CTL_ADD);
}

/* A failure to send needs no handling here, since the socket then reads as closed. */
static void send_more(struct driver *driver, struct connection *connection)
{
    struct request *request = &connection->call.request;
    struct msghdr message = {.msg_iov = request->parts, .msg_iovlen = request->part_count};
    ssize_t sent = sendmsg(connection->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    bool more = !request_advance(request, sent < 0 ? 0 : (size_t)sent);
    if (more != connection->sending) {
        connection->sending = more;
        watch(driver, connection, EPOLL_CTL_MOD);
    }
}

static void enqueue(struct driver *driver, const struct player *player)
{
    const struct population *population = driver->run->population;
    if (driver->run->seconds > 0 || player->calls_owed > 0)
        driver->queue[driver->joined++ % population->count] =
            (size_t)(player - population->players);
}

static void start_call(struct driver *driver, struct connection *connection)
{
    const struct run *run = driver->run;
    struct call *call = &connection->call;
    bool timed = run->seconds > 0;
    connection->asked_at = now_seconds();
    if (driver->left == driver->joined || (timed && connection->asked_at >= driver->deadline)) {
        call->player = NULL;
        close(connection->socket);
        return;
    }
    call->player =
        &run->population->players[driver->queue[driver->left++ % run->population->count]];
    if (!timed)
        call->player->calls_owed--;
    bool sampled = !timed || driver->asked++ % SAMPLE_EVERY == 0;
    reply_reset(&call->reply, sampled || run->operation->needs_body);
    run->operation->ask(call);
    driver->in_flight++;
    send_more(driver, connection);
}

static void record_success(struct driver *driver, double latency_ms)
{
    if (driver->outcome.successes == driver->latency_capacity) {
        driver->latency_capacity = 2 * driver->latency_capacity + 4096;
        driver->latencies_ms =
            resize(driver->latencies_ms, driver->latency_capacity, sizeof(double));
    }
    driver->latencies_ms[driver->outcome.successes++] = latency_ms;
}

static void record_error(struct driver *driver, const struct call *call)
{
    if (driver->outcome.errors++ >= ERRORS_SHOWN)
        return;
    const char *head = call->request.head;
    fprintf(stderr, "%s, %.*s: ", driver->run->url, (int)strcspn(head, "\r"), head);
    if (call->reply.state != COMPLETE)
        fprintf(stderr, "the connection was closed\n");
    else if (call->reply.status < 300)
        fprintf(stderr, "%d, but not the right answer\n", call->reply.status);
    else
        fprintf(stderr, "%d %.300s\n", call->reply.status, call->reply.body);
}

static void end_call(struct driver *driver, struct connection *connection)
{
    struct call *call = &connection->call;
    double latency_ms = (now_seconds() - connection->asked_at) * 1e3;
    if (call->reply.state == COMPLETE && call->reply.status / 100 == 2 &&
        driver->run->operation->accept(call)) {
        record_success(driver, latency_ms);
    } else {
        record_error(driver, call);
        close(connection->socket);
        open_connection(driver, connection);
    }
    driver->in_flight--;
    enqueue(driver, call->player);
    start_call(driver, connection);
}

static void serve(struct driver *driver, const struct epoll_event *event)
{
    static char bytes[256 * KIB];
    struct connection *connection = event->data.ptr;
    if (event->events == EPOLLOUT) {
        send_more(driver, connection);
        return;
    }
    ssize_t size = recv(connection->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN)
        return;
    if (size <= 0 || reply_feed(&connection->call.reply, bytes, (size_t)size))
        end_call(driver, connection);
}

static void serve_until_done(struct driver *driver)
{
    while (driver->in_flight > 0) {
        struct epoll_event events[64];
        int count = epoll_wait(driver->epoll, events, COUNT(events), SILENCE_MS);
        if (count == 0)
            die("%s has not answered for %d seconds", driver->run->url, SILENCE_MS / 1000);
        for (int i = 0; i < count; i++)
            serve(driver, &events[i]);
    }
}

struct outcome drive(const struct run *run)
{
    struct driver driver = {
        .run = run,
        .address = resolve(run->url),
        .epoll = epoll_create1(0),
        .queue = allocate(run->population->count, sizeof(size_t)),
    };
    for (size_t i = 0; i < run->population->count; i++)
        enqueue(&driver, &run->population->players[i]);
    struct connection *connections = allocate(run->connections, sizeof *connections);
    for (size_t i = 0; i < run->connections; i++) {
        connections[i].call.population = run->population;
        open_connection(&driver, &connections[i]);
    }

    /* The clock runs until the last reply, so work in flight at the deadline is paid for. */
    double started_at = now_seconds();
    driver.deadline = started_at + run->seconds;
    for (size_t i = 0; i < run->connections; i++)
        start_call(&driver, &connections[i]);
    serve_until_done(&driver);
    driver.outcome.per_second = (double)driver.outcome.successes / (now_seconds() - started_at);
    if (driver.outcome.successes > 0)
        driver.outcome.p99_ms = percentile(driver.latencies_ms, driver.outcome.successes, 0.99);

    for (size_t i = 0; i < run->connections; i++)
        free(connections[i].call.reply.body);
    free(connections);
    free(driver.latencies_ms);
    free(driver.queue);
    close(driver.epoll);
    freeaddrinfo(driver.address);
    return driver.outcome;
}
