/* The world map and the levels. What opens paths is in the save; stats belong to the player. */
#include "frame.h"
#include "scenes.h"

#include <time.h>

enum {
    IDLE_SECONDS = 30 /* a longer pause between moves is not play */
};

static void count_time(struct game *game)
{
    static time_t last;
    double passed = difftime(time(NULL), last);
    game->seconds += passed > 0 && passed < IDLE_SECONDS ? passed : 0;
    last = time(NULL);
}

static void draw_hero(const struct run *run)
{
    draw("  " RED);
    for (int i = 0; i < MOST_HEALTH; i++)
        draw("%s ", i < run->game.health ? "♥" : "·");
    draw(PLAIN "  " YELLOW "%d gold" PLAIN "%s\n\n", run->game.gold,
         run->permadeath ? RED "   permadeath" PLAIN : "");
}

static void draw_level(const struct game *game)
{
    static const struct {
        const char *colour, *picture;
    } tiles[128] = {
        [' '] = {PLAIN, "  "}, ['#'] = {DIM, "██"},  ['%'] = {DIM, "░░"},   ['@'] = {BOLD, "@ "},
        ['>'] = {CYAN, "> "},  ['*'] = {CYAN, "* "}, ['^'] = {GREEN, "^^"}, ['$'] = {YELLOW, "$ "},
        ['+'] = {RED, "♥ "},   ['r'] = {RED, "r "},  ['T'] = {RED, "T "},
    };
    for (int y = 0; y < HEIGHT; y++) {
        draw("  ");
        for (int x = 0; x < WIDTH; x++) {
            unsigned char sign = (unsigned char)world_sign(game, x, y);
            draw("%s%s" PLAIN, tiles[sign].colour, tiles[sign].picture);
        }
        draw("\n");
    }
    draw("\n  " DIM "%s" PLAIN "\n", levels[game->level].hint);
}

static void record(saveslot_sync *sync, int level, int steps, struct turn turn)
{
    const char *scope = levels[level].name;
    if (turn.kills)
        saveslot_sync_update_stat(sync, "kills", scope, SAVESLOT_ADD, turn.kills);
    if (turn.coins)
        saveslot_sync_update_stat(sync, "coins", scope, SAVESLOT_ADD, turn.coins);
    if (turn.died)
        saveslot_sync_update_stat(sync, "deaths", scope, SAVESLOT_ADD, 1);
    if (turn.by_secret_exit)
        saveslot_sync_unlock(sync, "secret_exit");
    else if (turn.left)
        saveslot_sync_update_stat(sync, "fewest_steps", scope, SAVESLOT_MIN, steps);
    if (turn.left && level == KEEP)
        saveslot_sync_unlock(sync, "crown");
}

/* False if the player has left, or the run is over. */
static bool play_turn(struct run *run)
{
    int level = run->game.level;
    frame_begin(levels[level].name);
    draw_hero(run);
    draw_level(&run->game);
    int key = frame_end(run->sync, "arrows or w a s d move   space wait   q back to the saves");
    int right = (key == KEY_RIGHT || key == 'd') - (key == KEY_LEFT || key == 'a');
    int down = (key == KEY_DOWN || key == 's') - (key == KEY_UP || key == 'w');
    if (!right && !down && key != ' ')
        return !is_back(key);

    count_time(&run->game);
    struct turn turn = world_move(&run->game, right, down);
    record(run->sync, level, run->game.steps, turn);
    if (turn.died && run->permadeath) {
        /* Before the player sees it, so that quitting can't undo it. */
        succeeded(run->sync, saveslot_sync_delete(run->sync, run->slot), "Cannot delete");
        tell(run->sync, "You died", "The run is over, on every device. Your stats remain.");
        return false;
    }
    if (turn.left || turn.died)
        save_run(run);
    else
        autosave_run(run);
    if (turn.died)
        tell(run->sync, "You fainted", "You wake up outside, with half your gold.");
    if (turn.left && level == KEEP)
        tell(run->sync, "The crown is yours", "Now try it with permadeath.");
    return true;
}

static void draw_place(const struct game *game, int level, int cursor)
{
    draw("%s%s %s %-6s " PLAIN, level == cursor ? REVERSE : "",
         game->cleared[level]         ? GREEN
         : world_is_open(game, level) ? BOLD
                                      : DIM,
         game->cleared[level]         ? "✓"
         : world_is_open(game, level) ? "○"
                                      : "×",
         levels[level].name);
}

static const char *path(bool open)
{
    return open ? YELLOW " ────── " PLAIN : DIM " ·  ·  ·" PLAIN;
}

static void draw_map(const struct game *game, int cursor)
{
    draw("\n  ");
    draw_place(game, MEADOW, cursor);
    draw("%s", path(game->cleared[MEADOW]));
    draw_place(game, CAVE, cursor);
    draw("%s%s", path(game->cleared[CAVE]), path(game->cleared[CAVE]));
    draw_place(game, KEEP, cursor);
    if (game->found_secret_exit) {
        const char *onward = game->cleared[GROTTO] ? YELLOW : DIM;
        draw("\n%25s" YELLOW "│" PLAIN "%23s%s│" PLAIN, "", "", onward);
        draw("\n%25s" YELLOW "╰───── " PLAIN, "");
        draw_place(game, GROTTO, cursor);
        draw("%s ──────╯" PLAIN, onward);
    }
    draw("\n");
}

static bool choose_level(struct run *run)
{
    struct game *game = &run->game;
    int cursor = MEADOW;
    for (int level = LEVEL_COUNT; level-- > 0;)
        cursor = world_is_open(game, level) && !game->cleared[level] ? level : cursor;
    for (;;) {
        frame_begin("World map");
        draw_hero(run);
        draw_map(game, cursor);
        int key = frame_end(run->sync, "arrows choose   Enter go in   q back to the saves");
        if (key == KEY_ENTER || is_back(key)) {
            if (key == KEY_ENTER)
                world_enter(game, cursor);
            return key == KEY_ENTER;
        }
        int step = (key == KEY_RIGHT || key == KEY_DOWN) - (key == KEY_LEFT || key == KEY_UP);
        do
            cursor = (cursor + LEVEL_COUNT + step) % LEVEL_COUNT;
        while (!world_is_open(game, cursor));
    }
}

void play(struct run *run)
{
    while (run->game.level == ON_THE_MAP ? choose_level(run) : play_turn(run))
        continue;
}
