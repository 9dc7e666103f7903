/* Short ways to shape a device's folders, and to look at them. */
#ifndef SAVESLOT_TESTS_FOLDERS_STEPS_H
#define SAVESLOT_TESTS_FOLDERS_STEPS_H

#include "tests/games/pair.h"

#define sync_with(device, exit_code, ...) cli(device, exit_code, "sync", "a", "game", __VA_ARGS__)
#define assert_lacks(text, part) \
    require(!strstr(text, part), "\"%s\" in: %s", (const char *)(part), (const char *)(text))

/* Runs a script in the device's folder, which must succeed. Returns what it printed. */
const char *shell(struct device device, const char *script);
/* The same in its folder "game", whose changes are then dated in the past. */
void change(struct device device, const char *script);
/* `run`, with such a script as the game, which then ends with this code. */
const char *run_playing(struct device device, int exit_code, const char *script);

/* Each name in "game", with its type and bits, and a file's time and hash. */
const char *observed(struct device device);
/* The paths of the head of the slot "a", with spaces between. */
const char *paths_on_server(struct device device);
/* The library, signed in as another device of the same player. */
saveslot_client *library_beside(struct device device);

#endif
