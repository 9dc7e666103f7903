/* Who makes a request: nobody, the operator or a player. */
#include "tests/support/http.h"

struct caller anonymous(const struct server *server)
{
    return (struct caller){.url = server->url};
}

struct caller admin(const struct server *server)
{
    return (struct caller){.url = server->url, .token = ADMIN_TOKEN};
}

struct caller signed_in(struct caller asker, struct reply reply)
{
    expect(reply, 201);
    asker.token = field(reply, "token");
    asker.id = field(reply, "player.id");
    asker.game = field(reply, "player.game");
    return asker;
}

struct caller new_guest_of(const struct server *server, const char *game)
{
    struct caller guest = {.url = server->url, .device_key = unique_name()};
    const char *body = textf("{'game': '%s', 'device_key': '%s'}", game, guest.device_key);
    return signed_in(guest, call(guest, "POST /v1/sessions", .json = body));
}

struct caller new_guest(void)
{
    return new_guest_of(shared_server(), "default");
}

struct caller via(const struct server *server, struct caller caller)
{
    caller.url = server->url;
    return caller;
}

const char *new_game(const char *document)
{
    const char *game = unique_name();
    expect(call(admin(shared_server()), textf("PUT /v1/admin/games/%s", game), .json = document),
           201);
    return game;
}
