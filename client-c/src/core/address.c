#include "client-c/src/core/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* The parts point into the address. */
struct address {
    const char *scheme; /* NULL if none was typed */
    const char *host, *path;
    int host_size, path_size;
    long port; /* 0 if none was typed */
};

static bool is_loopback_ipv4(const char *host, const char *end)
{
    if (strncmp(host, "127.", 4) != 0)
        return false;
    const char *at = host + 3;
    for (int part = 0; part < 3; part++) {
        size_t size = *at++ == '.' ? strspn(at, DIGITS) : 0;
        if (size == 0 || (size > 1 && *at == '0') || strtol(at, NULL, 10) > 255)
            return false;
        at += size;
    }
    return at == end;
}

static bool is_loopback(const struct address *address)
{
    const char *host = address->host;
    size_t size = (size_t)address->host_size;
    return (size == strlen("localhost") && strncmp(host, "localhost", size) == 0) ||
           strncmp(host, "[::1]", strlen("[::1]")) == 0 || is_loopback_ipv4(host, host + size);
}

static bool is_in_name(char character)
{
    return (unsigned char)character >= 0x80 ||
           (character && strchr("abcdefghijklmnopqrstuvwxyz" DIGITS "-._", character));
}

/* Returns `host` itself if there is none. */
static const char *end_of_host(const char *host)
{
    const char *end = host;
    if (*host == '[') {
        end += 1 + strspn(host + 1, DIGITS "abcdef:.");
        return *end == ']' && end > host + 1 ? end + 1 : host;
    }
    while (is_in_name(*end))
        end++;
    return end;
}

static bool is_path(const char *path)
{
    for (const char *at = path; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("?#\\\x7f", *at))
            return false;
    return *path == '\0' || *path == '/';
}

/* Puts all before the path in lower case. */
static bool parse(char *text, struct address *address)
{
    char *mark = strstr(text, "://");
    char *host = mark ? mark + 3 : text;
    for (char *at = text, *end = host + strcspn(host, "/"); at < end; at++)
        *at = saveslot_lower(*at);
    if (mark)
        *mark = '\0';
    const char *rest = end_of_host(host);
    *address = (struct address){
        .scheme = mark ? text : NULL, .host = host, .host_size = (int)(rest - host)};
    if (*rest == ':') {
        size_t digits = strspn(++rest, DIGITS);
        address->port = digits ? strtol(rest, NULL, 10) : 0;
        if (digits && (address->port < 1 || address->port > 65535))
            return false;
        rest += digits;
    }
    address->path = rest;
    address->path_size = (int)strlen(rest);
    while (address->path_size > 0 && rest[address->path_size - 1] == '/')
        address->path_size--;
    return address->host_size > 0 && is_path(rest) &&
           (!mark || strcmp(text, "http") == 0 || strcmp(text, "https") == 0);
}

static char *normal_form(const struct address *address, bool is_plain)
{
    char port[24] = "";
    if (address->port && address->port != (is_plain ? 80 : 443))
        snprintf(port, sizeof port, ":%ld", address->port);
    size_t size = (size_t)(address->host_size + address->path_size) + sizeof "https://:65535";
    char *server = malloc(size);
    if (server)
        snprintf(server, size, "%s://%.*s%s%.*s", is_plain ? "http" : "https", address->host_size,
                 address->host, port, address->path_size, address->path);
    return server;
}

static void take_address(saveslot_client *client, const struct address *address,
                         bool allow_plain_http)
{
    client->loopback = is_loopback(address);
    bool is_plain = address->scheme ? strcmp(address->scheme, "http") == 0 : client->loopback;
    char *server = normal_form(address, is_plain);
    if (!server) {
        saveslot_no_memory(client);
    } else if (is_plain && !client->loopback && !allow_plain_http) {
        saveslot_fail(client, SAVESLOT_INVALID,
                      "Plain HTTP to %s would show passwords and saves to the network. Use "
                      "https://, or allow plain HTTP.",
                      server);
        client->problem.code = "plain_http";
        free(server);
    } else {
        client->server = server;
    }
}

void saveslot_set_address(saveslot_client *client, const char *typed, bool allow_plain_http)
{
    char *text = saveslot_copy_trimmed(client, typed);
    struct address address;
    if (text && parse(text, &address))
        take_address(client, &address, allow_plain_http);
    else
        saveslot_fail(client, SAVESLOT_INVALID,
                      "A server's address is https://HOST, with a port and a path at most.");
    free(text);
}
