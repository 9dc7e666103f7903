#include "tests/games/pair.h"

struct pair synced_pair(const struct server *server)
{
    struct pair both = {guest_device(server->url, NULL), new_device()};
    cli(both.deck, 0, "login", "--server", server->url, "--device", "Deck", "--code",
        json_text(cli(both.pc, 0, "pair", "--json"), "pairing_code"));
    place(both.pc, "game/map", "explored");
    play_to(both.pc, "level 40");
    sync_game(both.deck, 0);
    expect_game(both.deck, LONG_GAME);
    return both;
}

struct pair conflicting_pair(void)
{
    struct pair both = synced_pair(shared_server());
    place(both.deck, "game/hero", "level 42");
    play_to(both.pc, "level 41");
    return both;
}

void play_to(struct device device, const char *hero)
{
    place(device, "game/hero", hero);
    assert_has(sync_game(device, 0), "Saved");
}

const char *hero_of(struct device device, const char *version)
{
    return cli(device, 0, "get", "a", "--file", "hero", "--version", version);
}

const char *set_aside(struct device device)
{
    return tree((struct device){.folder = device.home}, "set-aside");
}
