/* A POSIX terminal: whole frames out, single keys in. */
#ifndef BURROW_SCREEN_H
#define BURROW_SCREEN_H

#include <stdbool.h>

#define PLAIN "\033[0m"
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define CYAN "\033[36m"
#define REVERSE "\033[7m"

/* Beside lower-case letters and other characters: */
enum key {
    KEY_NONE = 0,
    KEY_ENTER = '\n',
    KEY_ESCAPE = 27,
    KEY_ERASE = 127,
    KEY_UP = 256,
    KEY_DOWN,
    KEY_RIGHT,
    KEY_LEFT,
};

/* False if there is no terminal. */
bool screen_open(void);
void screen_close(void);

/* Both add to the next frame. The second is for text from elsewhere, which may hold controls. */
void draw(const char *format, ...) __attribute__((format(printf, 1, 2)));
void draw_text(const char *text, int most_characters);

/*
 * Shows the frame, and waits a tenth of a second for a key. After Ctrl-C, a signal or the
 * terminal's end, every key is KEY_ESCAPE.
 */
int screen_turn(void);

#endif
