/* A program at a real terminal, and a player at its keyboard. It is killed when the test ends. */
#ifndef SAVESLOT_TESTS_GAMES_TERMINAL_H
#define SAVESLOT_TESTS_GAMES_TERMINAL_H

#include "tests/support/support.h"

struct terminal {
    pid_t pid;
    int master;
    struct bytes output; /* since the last keys */
};

#define terminal_start(...) terminal_open(&(struct command){__VA_ARGS__})
struct terminal *terminal_open(const struct command *command);

void press(struct terminal *terminal, const char *keys);
/*
 * Waits for the text to be on the screen, and returns the screen: what was written since the last
 * keys or since the cursor last went home, without escape sequences.
 */
#define see(terminal, text) see_at(__FILE__, __LINE__, terminal, text)
const char *see_at(const char *file, int line, struct terminal *terminal, const char *text);
/* The exit code, or 128 plus the signal. */
int terminal_wait(struct terminal *terminal);

#endif
