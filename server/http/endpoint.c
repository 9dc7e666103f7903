#include "server/http/endpoint.h"

#include "server/base/log.h"
#include "server/base/text.h"
#include "server/http/tls.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool endpoint_parse(const char *text, struct endpoint *endpoint)
{
    const char *colon = strrchr(text, ':');
    uint64_t port;
    if (!colon || !text_to_count(colon + 1, &port) || port > UINT16_MAX)
        return false;
    int length = (int)(colon - text);
    int bracket = length >= 2 && text[0] == '[' && colon[-1] == ']';
    snprintf(endpoint->port, sizeof endpoint->port, "%u", (uint16_t)port);
    if (length == 0)
        snprintf(endpoint->host, sizeof endpoint->host, "0.0.0.0");
    else
        snprintf(endpoint->host, sizeof endpoint->host, "%.*s", length - 2 * bracket,
                 text + bracket);
    return length < (int)sizeof endpoint->host;
}

static const char *local_host(const struct endpoint *endpoint)
{
    if (strcmp(endpoint->host, "0.0.0.0") == 0)
        return "127.0.0.1";
    return strcmp(endpoint->host, "::") == 0 ? "::1" : endpoint->host;
}

/* Returns a socket on which `attach` succeeded, or -1. */
static int open_socket(const char *host, const char *port, const char *verb,
                       bool (*attach)(int, const struct addrinfo *))
{
    struct addrinfo *found;
    int error = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error) {
        log_line("cannot %s %s: %s", verb, host, gai_strerror(error));
        return -1;
    }
    int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || !attach(descriptor, found)) {
        log_line("cannot %s %s:%s: %s; --listen chooses another address", verb, host, port,
                 strerror(errno));
        close(descriptor);
        descriptor = -1;
    }
    freeaddrinfo(found);
    return descriptor;
}

static bool start_listening(int descriptor, const struct addrinfo *address)
{
    return setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(descriptor, SOMAXCONN) == 0;
}

int endpoint_listen(struct endpoint *endpoint)
{
    int listener = open_socket(endpoint->host, endpoint->port, "listen on", start_listening);
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    if (listener >= 0 && getsockname(listener, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, NULL, 0, endpoint->port, sizeof endpoint->port,
                    NI_NUMERICSERV);
    return listener;
}

struct endpoint_url endpoint_url(const struct endpoint *endpoint)
{
    struct endpoint_url url;
    const char *host = local_host(endpoint);
    bool is_ipv6 = strchr(host, ':') != NULL;
    snprintf(url.text, sizeof url.text, "http%s://%s%s%s:%s", endpoint->has_tls ? "s" : "",
             is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", endpoint->port);
    return url;
}

static bool connect_with_timeout(int descriptor, const struct addrinfo *address)
{
    const struct timeval timeout = {.tv_sec = 5};
    return setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0 &&
           connect(descriptor, address->ai_addr, address->ai_addrlen) == 0;
}

bool endpoint_is_ready(const struct endpoint *endpoint)
{
    static const char question[] = "GET /readyz HTTP/1.0\r\n\r\n";
    int connection =
        open_socket(local_host(endpoint), endpoint->port, "reach", connect_with_timeout);
    if (connection < 0)
        return false;
    char answer[sizeof "HTTP/1.1 200"] = "";
    bool is_answered = endpoint->has_tls
                           ? tls_ask(connection, question, answer, sizeof answer - 1)
                           : send(connection, question, sizeof question - 1, MSG_NOSIGNAL) > 0 &&
                                 recv(connection, answer, sizeof answer - 1, MSG_WAITALL) > 0;
    close(connection);
    return is_answered && strstr(answer, " 200");
}
