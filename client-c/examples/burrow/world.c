#include "world.h"

#include <stdlib.h>
#include <string.h>

/* # wall   % false wall   > exit   * secret exit   ^ thorns   $ coin   + heart   r rat   T troll */
/* clang-format off */
const struct level levels[LEVEL_COUNT] = {
    [MEADOW] = {"Meadow",
                "Walk into a monster to hit it, and make for the stairs.",
                {"####################",
                 "#   $    #     $   #",
                 "#        #  ^^     #",
                 "#@  $   r       r >#",
                 "#  ^^    #  ^^     #",
                 "#  $^    #   +   $ #",
                 "####################"}},
    [CAVE] = {"Cave",
              "A draught comes from the south wall.",
              {"####################",
               "#@    r  ##  $  r >#",
               "#  ###       ### ^ #",
               "# $#+   r ##   T   #",
               "####### ######### $#",
               "#######%%%%*########",
               "####################"}},
    [GROTTO] = {"Grotto",
                "Nobody has been here for a long time.",
                {"####################",
                 "###  $  ####  $  ###",
                 "##  $ $  ^^  $ $  ##",
                 "#@   +      r  +  >#",
                 "##  $ $  ^^  $ $  ##",
                 "###  $  ####  $  ###",
                 "####################"}},
    [KEEP] = {"Keep",
              "Trolls take three hits. Let them come to you, one at a time.",
              {"####################",
               "#+  #  r   #$  T  $#",
               "#   #  ##  #  ###  #",
               "#@     ##  ^  #> T #",
               "#   #  ##     ###  #",
               "#$  #   r +#$     $#",
               "####################"}},
};
/* clang-format on */

enum {
    SIGHT = 5,
    TROLL_HEALTH = 3
};

static bool is_inside(int x, int y)
{
    return x > 0 && x < WIDTH - 1 && y > 0 && y < HEIGHT - 1;
}

bool world_is_sound(const struct game *game)
{
    const int plenty = 1000000000;
    bool sound = game->health > 0 && game->health <= MOST_HEALTH && game->gold >= 0 &&
                 game->gold < plenty && game->steps >= 0 && game->steps < plenty &&
                 game->seconds >= 0 && game->seconds < plenty &&
                 (game->level == ON_THE_MAP ||
                  (game->level >= 0 && game->level < LEVEL_COUNT && is_inside(game->x, game->y)));
    for (const struct thing *thing = game->things; thing < game->things + game->thing_count;
         thing++)
        sound =
            sound && is_inside(thing->x, thing->y) && thing->sign && strchr("$+rT", thing->sign);
    return sound;
}

bool world_is_open(const struct game *game, int level)
{
    const bool open[LEVEL_COUNT] = {[MEADOW] = true,
                                    [CAVE] = game->cleared[MEADOW],
                                    [GROTTO] = game->found_secret_exit,
                                    [KEEP] = game->cleared[CAVE] || game->cleared[GROTTO]};
    return level >= 0 && level < LEVEL_COUNT && open[level];
}

int world_count_cleared(const struct game *game)
{
    int count = 0;
    for (int level = 0; level < LEVEL_COUNT; level++)
        count += game->cleared[level];
    return count;
}

static char ground(const struct game *game, int x, int y)
{
    char sign = levels[game->level].rows[y][x];
    if (!strchr("#%>*^", sign))
        return ' ';
    return sign;
}

static int thing_at(const struct game *game, int x, int y)
{
    for (int i = 0; i < game->thing_count; i++)
        if (game->things[i].x == x && game->things[i].y == y)
            return i;
    return -1;
}

char world_sign(const struct game *game, int x, int y)
{
    if (x == game->x && y == game->y)
        return '@';
    if (thing_at(game, x, y) >= 0)
        return game->things[thing_at(game, x, y)].sign;
    /* A secret passage shows only from inside. */
    if (strchr("%*", ground(game, x, y)) && ground(game, game->x, game->y) != '%')
        return '#';
    return ground(game, x, y);
}

void world_enter(struct game *game, int level)
{
    game->level = level;
    game->steps = game->thing_count = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            char sign = levels[level].rows[y][x];
            int health = sign == 'T' ? TROLL_HEALTH : sign == 'r';
            if (sign == '@') {
                game->x = x;
                game->y = y;
            } else if (strchr("$+rT", sign) && game->thing_count < MOST_THINGS) {
                game->things[game->thing_count++] = (struct thing){sign, x, y, health};
            }
        }
    }
}

static bool try_step(struct game *game, struct thing *monster, int right, int down)
{
    int x = monster->x + right, y = monster->y + down;
    if (ground(game, x, y) != ' ' || thing_at(game, x, y) >= 0)
        return false;
    monster->x = x;
    monster->y = y;
    return true;
}

static void move_monsters(struct game *game, struct turn *turn)
{
    for (struct thing *thing = game->things; thing < game->things + game->thing_count; thing++) {
        int right = game->x - thing->x, down = game->y - thing->y;
        int distance = abs(right) + abs(down);
        /* A troll is slow, and acts on every other turn. */
        if (thing->health <= 0 || distance > SIGHT || (thing->sign == 'T' && game->steps % 2))
            continue;
        if (distance == 1)
            turn->wounds++;
        else if (!try_step(game, thing, (right > 0) - (right < 0), 0))
            try_step(game, thing, 0, (down > 0) - (down < 0));
    }
}

static void meet(struct game *game, int x, int y, struct turn *turn)
{
    int index = thing_at(game, x, y);
    struct thing met = index >= 0 ? game->things[index] : (struct thing){0};
    if (met.health > 1)
        game->things[index].health--;
    else if (index >= 0)
        game->things[index] = game->things[--game->thing_count];
    turn->kills = met.health == 1;
    if (met.health > 0)
        return;

    game->x = x;
    game->y = y;
    game->gold += turn->coins = met.sign == '$';
    game->health = met.sign == '+' ? MOST_HEALTH : game->health;
    turn->wounds = ground(game, x, y) == '^';
    turn->by_secret_exit = ground(game, x, y) == '*';
    turn->left = turn->by_secret_exit || ground(game, x, y) == '>';
}

struct turn world_move(struct game *game, int right, int down)
{
    struct turn turn = {0};
    if (ground(game, game->x + right, game->y + down) == '#')
        return turn;
    game->steps++;
    meet(game, game->x + right, game->y + down, &turn);
    if (!turn.left)
        move_monsters(game, &turn);

    game->health -= turn.wounds;
    turn.died = game->health <= 0;
    game->found_secret_exit |= turn.by_secret_exit;
    game->cleared[game->level] |= turn.left && !turn.by_secret_exit;
    if (turn.died)
        game->gold /= 2;
    if (turn.left || turn.died) {
        game->health = MOST_HEALTH;
        game->level = ON_THE_MAP;
        game->thing_count = 0;
    }
    return turn;
}
