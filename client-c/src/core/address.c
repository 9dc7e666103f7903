/* The server's address: as people type it in, and never plain HTTP over a network by accident. */
#include "client-c/src/core/client.h"

#include <stdlib.h>
#include <string.h>

/* libcurl has put numeric hosts in their normal form, and resolves "localhost" itself. */
static bool is_loopback(const char *host)
{
    return strcmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (strncmp(host, "127.", 4) == 0 && host[strspn(host, "0123456789.")] == '\0');
}

static bool has_part(CURLU *url, CURLUPart part)
{
    char *value = NULL;
    bool present = curl_url_get(url, part, &value, 0) == CURLUE_OK;
    curl_free(value);
    return present;
}

static CURLUcode normalize(CURLU *url, const char *address, bool *loopback)
{
    char *host = NULL;
    CURLUcode code = curl_url_set(url, CURLUPART_URL, address, CURLU_DEFAULT_SCHEME);
    if (!code)
        code = curl_url_get(url, CURLUPART_HOST, &host, 0);
    if (code)
        return code;
    for (char *at = host; *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    *loopback = is_loopback(host);
    code = curl_url_set(url, CURLUPART_HOST, host, 0);
    curl_free(host);
    if (!code && *loopback && !strstr(address, "://"))
        code = curl_url_set(url, CURLUPART_SCHEME, "http", 0);
    return code;
}

void saveslot_set_address(saveslot_client *client, const char *address, bool allow_plain_http)
{
    char *typed = saveslot_copy_trimmed(client, address);
    char *server = NULL;
    CURLU *url = curl_url();
    CURLUcode code = url && typed ? normalize(url, typed, &client->loopback) : CURLUE_OUT_OF_MEMORY;
    if (!code)
        code = curl_url_get(url, CURLUPART_URL, &server, CURLU_NO_DEFAULT_PORT);
    bool plain = !code && strncmp(server, "http://", 7) == 0;
    bool exposed = plain && !client->loopback && !allow_plain_http;

    if (code == CURLUE_OUT_OF_MEMORY)
        saveslot_no_memory(client);
    else if (code)
        saveslot_fail(client, SAVESLOT_INVALID, "'%s' is not a server's address: %s.", typed,
                      curl_url_strerror(code));
    else if ((!plain && strncmp(server, "https://", 8) != 0) || has_part(url, CURLUPART_USER) ||
             has_part(url, CURLUPART_QUERY) || has_part(url, CURLUPART_FRAGMENT))
        saveslot_fail(client, SAVESLOT_INVALID,
                      "A server's address is https://HOST, with a port and a path at most.");
    else if (exposed)
        saveslot_fail(client, SAVESLOT_INVALID,
                      "Plain HTTP to %s would show passwords and saves to the network. Use "
                      "https://, or allow plain HTTP.",
                      server);
    if (exposed)
        client->problem.code = "plain_http";

    if (server && saveslot_ok(client)) {
        for (size_t size = strlen(server); server[size - 1] == '/';)
            server[--size] = '\0';
        client->server = server;
    } else {
        curl_free(server);
    }
    curl_url_cleanup(url);
    free(typed);
}
