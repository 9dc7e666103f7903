/* Two devices of one player, each with a folder "game" that syncs with the slot "a". */
#ifndef SAVESLOT_TESTS_GAMES_PAIR_H
#define SAVESLOT_TESTS_GAMES_PAIR_H

#include "tests/client/steps.h"

#define LONG_GAME "hero=level 40 map=explored"

struct pair {
    struct device pc, deck;
};

/* Both have synced LONG_GAME. */
struct pair synced_pair(const struct server *server);
/* The PC has synced "level 41", and the Deck holds "level 42", which it has not. */
struct pair conflicting_pair(void);

#define sync_game(device, exit_code) cli(device, exit_code, "sync", "a", "game")
#define sync_keeping(device, side) cli(device, 0, "sync", "a", "game", "--keep", side)
#define expect_game(device, files) ck_assert_str_eq(tree(device, "game"), files)
/* Saves a hero, and syncs. */
void play_to(struct device device, const char *hero);
/* The hero of a version on the server. */
const char *hero_of(struct device device, const char *version);
const char *set_aside(struct device device);

#endif
