/* A player who has as much of everything as the default limits allow, or a fraction of that. */
#ifndef SAVESLOT_TESTS_NOISY_ACCOUNT_H
#define SAVESLOT_TESTS_NOISY_ACCOUNT_H

#include "tests/api/steps.h"

struct account {
    size_t divisor; /* of every limit */
    const char *game;
    struct caller player;
    struct bytes file;   /* what the slot `file` holds */
    struct bytes folder; /* the multipart body that wrote the slot `folder` */
    const char *id;      /* of the slot, upload or session that the next requests are about */
    size_t uploads;      /* how many it has begun */
    bool must_sign_in;   /* it has been merged into another */
    bool has_steam;      /* among its game's providers */
};

/*
 * Creates a game and a player, whose slots are `file`, `folder`, `history` and many small ones. The
 * leaderboard is `best`.
 */
struct account account_create(size_t divisor);
/* Fills a slot with pinned copies of a version of `source`. */
void account_pin_copies(const struct account *account, const char *slot, const char *source,
                        size_t count);

/* A limit, as this account has it. */
size_t scaled(const struct account *account, size_t limit);
/* `count` copies of a pattern, joined by commas. In each, # stands for its number, from `first`. */
char *numbered(const char *pattern, size_t first, size_t count);

#define FOLDER_PATH "worlds/a world with a long name/regions/far to the north/chunks/#.bin"

#endif
