#include "tests/api/issuer.h"

const char *issuer_start(void)
{
    static const char announcement[] = "listening on ";
    struct process process =
        process_start(&(struct command){.argv = {"node", "tests/api/issuer.js"}});
    const char *line;
    eventually(
        !process_is_running(process) ||
        ((line = strstr(file_read(process.out_path).data, announcement)) && strchr(line, '\n')));
    require(process_is_running(process), "%s", file_read(process.err_path).data);
    line = strstr(file_read(process.out_path).data, announcement) + strlen(announcement);
    return textf("%.*s", (int)strcspn(line, "\n"), line);
}

/* Not through call(), which holds every exchange to the server's own spec. */
struct reply issuer_steer(const char *issuer, const char *route, const char *json)
{
    const char *request = textf("POST /test/%s HTTP/1.0\r\nContent-Length: %zu\r\n\r\n%s", route,
                                strlen(json), text_replace(json, "'", "\""));
    int port = (int)strtol(strrchr(issuer, ':') + 1, NULL, 10);
    const char *body = strstr(wire_exchange(port, bytes_of(request)).data, "\r\n\r\n");
    require(body, "the issuer has ended");
    return (struct reply){route, .json = keep(json_loads(body, 0, NULL))};
}

const char *issuer_sign(const char *issuer, const char *claims)
{
    return field(issuer_steer(issuer, "sign", textf("{'claims': %s}", claims)), "token");
}

struct reply sign_in_by_ticket(const struct server *server, const char *game, const char *provider,
                               const char *ticket)
{
    return sign_in(
        server, textf("{'game': '%s', 'provider': '%s', 'ticket': '%s'}", game, provider, ticket));
}
