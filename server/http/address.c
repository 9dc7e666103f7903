#include "server/http/address.h"

#include "server/base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_ENTRY_BYTES = 64
};

static struct in6_addr mapped(struct in_addr ipv4)
{
    struct in6_addr address = {.s6_addr = {[10] = 0xff, 0xff}};
    memcpy(address.s6_addr + 12, &ipv4, sizeof ipv4);
    return address;
}

static bool parse_address(const char *text, struct in6_addr *address)
{
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) != 1)
        return inet_pton(AF_INET6, text, address) == 1;
    *address = mapped(ipv4);
    return true;
}

static bool parse_network(char *text, struct network *network)
{
    const char *address = strsep(&text, "/");
    uint64_t width = strchr(address, ':') ? 128 : 32;
    uint64_t bits = width;
    if (!parse_address(address, &network->address) || (text && !text_to_count(text, &bits)) ||
        bits > width)
        return false;
    network->bits = (unsigned)(128 - width + bits);
    return true;
}

bool networks_parse(const char *text, struct networks *networks)
{
    networks->count = 0;
    while (*(text += strspn(text, ", "))) {
        char entry[MAX_ENTRY_BYTES];
        int length = (int)strcspn(text, ", ");
        snprintf(entry, sizeof entry, "%.*s", length, text);
        if (networks->count == MAX_NETWORKS ||
            !parse_network(entry, &networks->each[networks->count++]))
            return false;
        text += length;
    }
    return true;
}

static struct in6_addr masked(struct in6_addr address, unsigned bits)
{
    for (unsigned bit = bits; bit < 128; bit++)
        address.s6_addr[bit / 8] &= (unsigned char)~(0x80U >> bit % 8);
    return address;
}

static bool is_in(const struct networks *networks, struct in6_addr address)
{
    for (size_t i = 0; i < networks->count; i++) {
        struct in6_addr ours = masked(networks->each[i].address, networks->each[i].bits);
        struct in6_addr theirs = masked(address, networks->each[i].bits);
        if (memcmp(ours.s6_addr, theirs.s6_addr, sizeof ours.s6_addr) == 0)
            return true;
    }
    return false;
}

struct in6_addr address_of_socket(const struct sockaddr *socket_address)
{
    const void *any = socket_address;
    return socket_address->sa_family == AF_INET6
               ? ((const struct sockaddr_in6 *)any)->sin6_addr
               : mapped(((const struct sockaddr_in *)any)->sin_addr);
}

/* Some proxies add the port: 192.0.2.1:443, or [2001:db8::1]:443. */
static bool parse_hop(const char *start, const char *end, struct in6_addr *address)
{
    char entry[MAX_ENTRY_BYTES];
    snprintf(entry, sizeof entry, "%.*s", (int)(end - start), start);
    char *text = text_trim(entry);
    if (*text == '[')
        text[strcspn(text, "]")] = '\0';
    else if (strchr(text, ':') == strrchr(text, ':'))
        text[strcspn(text, ":")] = '\0';
    return parse_address(text + (*text == '['), address);
}

void address_of_sender(struct in6_addr peer, const char *forwarded_for,
                       const struct networks *trusted, char name[INET6_ADDRSTRLEN])
{
    struct in6_addr sender = peer;
    const char *end = forwarded_for ? forwarded_for + strlen(forwarded_for) : NULL;
    while (end && is_in(trusted, sender)) {
        const char *comma = memrchr(forwarded_for, ',', (size_t)(end - forwarded_for));
        struct in6_addr hop;
        if (!parse_hop(comma ? comma + 1 : forwarded_for, end, &hop))
            break;
        sender = hop;
        end = comma;
    }
    if (!IN6_IS_ADDR_V4MAPPED(&sender))
        sender = masked(sender, 64);
    inet_ntop(AF_INET6, &sender, name, INET6_ADDRSTRLEN);
}
