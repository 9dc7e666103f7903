/* Which address a request came from. An IPv4 address is held in its IPv6 form. Any thread. */
#ifndef SERVER_HTTP_ADDRESS_H
#define SERVER_HTTP_ADDRESS_H

#include <arpa/inet.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_NETWORKS = 64
};

struct networks {
    size_t count;
    struct network {
        struct in6_addr address;
        unsigned bits;
    } each[MAX_NETWORKS];
};

/* Reads addresses and CIDR ranges, separated by commas or spaces. */
bool networks_parse(const char *text, struct networks *networks);

struct in6_addr address_of_socket(const struct sockaddr *socket_address);

/*
 * Names the sender for rate limits: the last address, going back through X-Forwarded-For (which
 * may be NULL), that isn't a trusted proxy. An IPv6 sender is its whole /64.
 */
void address_of_sender(struct in6_addr peer, const char *forwarded_for,
                       const struct networks *trusted, char name[INET6_ADDRSTRLEN]);

#endif
