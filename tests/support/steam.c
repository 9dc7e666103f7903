/*
 * A ticket is the hex of "STEAM_ID APP_ID IDENTITY". Every game is borrowed from a family member.
 */
#include "tests/support/steam.h"

#include "tests/support/http.h"
#include "tests/support/runner.h"
#include "tests/support/wire.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct visit {
    struct steam *steam;
    int connection;
};

const char *steam_ticket_for(const char *steam_id, int app_id, const char *identity)
{
    struct bytes plain = bytes_of(textf("%s %d %s", steam_id, app_id, identity));
    struct bytes hex = bytes_new(2 * plain.size);
    return sodium_bin2hex(hex.data, hex.size + 1, (unsigned char *)plain.data, plain.size);
}

const char *steam_ticket(const char *steam_id)
{
    return steam_ticket_for(steam_id, STEAM_GAME_APP, "saveslot");
}

static const char *parameter(const char *request, const char *name)
{
    const char *found = strstr(request, textf("%s=", name));
    const char *value = found ? found + strlen(name) + 1 : NULL;
    return value ? textf("%.*s", (int)strcspn(value, "& "), value) : NULL;
}

static const char *refusal(int code, const char *description)
{
    return textf("200 OK\r\n\r\n{\"response\":{\"error\":{\"errorcode\":%d,\"errordesc\":\"%s\"}}}",
                 code, description);
}

static const char *answer(const char *request)
{
    const char *hex = parameter(request, "ticket");
    const char *app_id = parameter(request, "appid");
    const char *identity = parameter(request, "identity");
    if (!strstr(request, "x-webapi-key: " STEAM_KEY "\r\n"))
        return "403 Forbidden\r\n\r\n<html><title>Forbidden</title></html>";
    if (!hex || !app_id)
        return "400 Bad Request\r\n\r\n<html><title>Bad Request</title></html>";

    char *rest = bytes_new(strlen(hex)).data;
    if (sodium_hex2bin((unsigned char *)rest, strlen(hex), hex, strlen(hex), NULL, NULL, NULL) !=
            0 ||
        strlen(hex) < 8)
        return refusal(3, "Invalid parameter");
    const char *steam_id = strsep(&rest, " ");
    const char *made_for_app = strsep(&rest, " ");
    if (!rest)
        return refusal(101, "Invalid ticket");
    if (strcmp(made_for_app, app_id) != 0)
        return refusal(102, "Ticket for other app");
    /* As Steam does, it lets any ticket pass if no identity is named. */
    if (identity && strcmp(escaped(rest), identity) != 0)
        return refusal(105, "Invalid identity");
    return textf(
        "200 OK\r\n\r\n{\"response\":{\"params\":{\"result\":\"OK\",\"steamid\":\"%s\","
        "\"ownersteamid\":\"76561197960000099\",\"vacbanned\":false,\"publisherbanned\":false}}}",
        steam_id);
}

static void *serve(void *context)
{
    const struct visit *visit = context;
    const char *request = wire_receive(visit->connection, "\r\n\r\n").data;
    visit->steam->requests++;
    const char *reply;
    while ((reply = visit->steam->reply) && !*reply)
        sleep_ms(10);
    wire_send(visit->connection, bytes_of(textf("HTTP/1.1 %s", reply ? reply : answer(request))));
    close(visit->connection);
    return NULL;
}

static void start_thread(void *(*run)(void *), void *context)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, run, context) == 0, "no thread for the Steam stand-in");
    pthread_detach(thread);
}

static void *accept_visits(void *context)
{
    struct steam *steam = context;
    for (int connection; (connection = accept4(steam->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        start_thread(serve,
                     bytes_copy(&(struct visit){steam, connection}, sizeof(struct visit)).data);
    return NULL;
}

struct steam *steam_start(void)
{
    struct steam *steam = keep(calloc(1, sizeof *steam));
    int port;
    steam->listener = wire_listen(&port);
    steam->url = textf("http://127.0.0.1:%d/ISteamUserAuth/AuthenticateUserTicket/v1/", port);
    start_thread(accept_visits, steam);
    return steam;
}

const char *steam_settings(const struct steam *steam)
{
    return textf("{'kind': 'steam', 'app_ids': [%d, %d], 'secret': '" STEAM_KEY "', 'url': '%s'}",
                 STEAM_GAME_APP, STEAM_DEMO_APP, steam->url);
}

void steam_add_to(const struct steam *steam, const struct server *server, const char *game)
{
    expect(call(admin(server), textf("PUT /v1/admin/games/%s/providers/steam", game),
                .json = steam_settings(steam)),
           201);
}
