/* The rules of Burrow. They know nothing of the screen or of saving. */
#ifndef BURROW_WORLD_H
#define BURROW_WORLD_H

#include <stdbool.h>

enum {
    WIDTH = 20,
    HEIGHT = 7,
    MOST_HEALTH = 5,
    MOST_THINGS = 16,
    ON_THE_MAP = -1,
};

enum level_id {
    MEADOW,
    CAVE,
    GROTTO,
    KEEP,
    LEVEL_COUNT
};

struct level {
    const char *name, *hint;
    const char *rows[HEIGHT];
};
extern const struct level levels[LEVEL_COUNT];

/* A coin, a heart or a monster that is still in the level. */
struct thing {
    char sign;
    int x, y, health;
};

/* All that a save holds. */
struct game {
    int health, gold;
    double seconds;
    bool cleared[LEVEL_COUNT], found_secret_exit;

    int level; /* or ON_THE_MAP */
    int x, y, steps;
    struct thing things[MOST_THINGS];
    int thing_count;
};

/* What one move brought about. */
struct turn {
    int kills, coins, wounds;
    bool left, by_secret_exit, died;
};

/* Whether a loaded game is one that these rules could have led to. */
bool world_is_sound(const struct game *game);
bool world_is_open(const struct game *game, int level);
int world_count_cleared(const struct game *game);
/* The sign to draw at a place in the current level. */
char world_sign(const struct game *game, int x, int y);

void world_enter(struct game *game, int level);
struct turn world_move(struct game *game, int right, int down);

#endif
