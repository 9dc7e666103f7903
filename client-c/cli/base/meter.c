#include "client-c/cli/base/meter.h"

#include "client-c/cli/base/wording.h"
#include "client-c/src/host/threads.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_DRAW_MS = 500,
    REDRAW_MS = 100,
    BAR_COLUMNS = 30,
};

static volatile sig_atomic_t interrupted;
static int64_t next_draw_ms;
static bool drawn;

static void on_signal(int signal_number)
{
    interrupted = signal_number;
}

void meter_catch_interrupts(void)
{
    /* A second signal is not caught. */
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    next_draw_ms = isatty(STDERR_FILENO) ? saveslot_clock_ms() + FIRST_DRAW_MS : INT64_MAX;
}

bool meter_was_interrupted(void)
{
    return interrupted;
}

static void draw(const char *verb, uint64_t done, uint64_t total, const char *total_text)
{
    drawn = true;
    fprintf(stderr, "\r%-9s", verb);
    if (total > 0) {
        double share = done < total ? (double)done / (double)total : 1;
        int filled = (int)(share * BAR_COLUMNS);
        fprintf(stderr, " [%.*s%*s] %3.0f%% of %s", filled, "##############################",
                BAR_COLUMNS - filled, "", share * 100, total_text);
    } else if (done > 0) {
        fprintf(stderr, " %s", size_text(done));
    }
    fputs("\033[K", stderr);
}

bool meter_show(saveslot_phase phase, uint64_t done, uint64_t total)
{
    static const char *const verbs[] = {[SAVESLOT_WAITING] = "Waiting for the server",
                                        [SAVESLOT_PREPARING] = "Reading",
                                        [SAVESLOT_SENDING] = "Sending",
                                        [SAVESLOT_RECEIVING] = "Receiving"};
    if (saveslot_clock_ms() >= next_draw_ms) {
        next_draw_ms = saveslot_clock_ms() + REDRAW_MS;
        draw(verbs[phase], done, total, size_text(total));
    }
    return !interrupted;
}

void meter_count(const char *verb, uint64_t done, uint64_t total, const char *noun)
{
    next_draw_ms = INT64_MAX;
    if (isatty(STDERR_FILENO))
        draw(verb, done, total, count_text(total, noun));
}

void meter_clear(void)
{
    if (drawn)
        fputs("\r\033[K", stderr);
    drawn = false;
}
