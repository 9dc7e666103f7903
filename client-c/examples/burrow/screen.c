#include "screen.h"

#include <ctype.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum {
    FRAME_MS = 100,
    SEQUENCE_MS = 20, /* between the bytes of an arrow key */
};

static struct termios original;
static char frame[8192], shown[sizeof frame];
static volatile sig_atomic_t closing;

static void on_signal(int number)
{
    closing = number;
}

bool screen_open(void)
{
    if (tcgetattr(STDIN_FILENO, &original) != 0)
        return false;
    struct termios raw = original;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    signal(SIGHUP, on_signal);
    fputs("\033[?1049h\033[?25l", stdout);
    return true;
}

void screen_close(void)
{
    fputs("\033[?25h\033[?1049l", stdout);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &original);
}

void draw(const char *format, ...)
{
    size_t used = strlen(frame);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(frame + used, sizeof frame - used, format, arguments);
    va_end(arguments);
}

void draw_text(const char *text, int most_characters)
{
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++) {
        if ((*at & 0xc0) != 0x80 && most_characters-- == 0)
            return;
        bool two_byte_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        draw("%c", two_byte_control || iscntrl(*at) ? '?' : *at);
        at += two_byte_control;
    }
}

static void show(void)
{
    if (strcmp(frame, shown) != 0) {
        fputs("\033[H", stdout);
        for (const char *at = frame; *at; at++)
            printf("%s%c", *at == '\n' ? "\033[K" : "", *at);
        fputs("\033[J", stdout);
        fflush(stdout);
        memcpy(shown, frame, sizeof frame);
    }
    frame[0] = '\0';
}

static int read_byte(int wait_ms)
{
    unsigned char byte = KEY_NONE;
    if (!closing && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, wait_ms) > 0 &&
        read(STDIN_FILENO, &byte, 1) != 1)
        closing = true;
    return closing ? KEY_ESCAPE : byte;
}

int screen_turn(void)
{
    show();
    int key = read_byte(FRAME_MS);
    if (key != KEY_ESCAPE || closing || !read_byte(SEQUENCE_MS))
        return key == '\b' ? KEY_ERASE : tolower(key);
    do
        key = read_byte(SEQUENCE_MS);
    while (isdigit(key) || key == ';');
    return key >= 'A' && key <= 'D' ? KEY_UP + key - 'A' : KEY_NONE;
}
