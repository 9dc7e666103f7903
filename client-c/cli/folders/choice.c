#include "client-c/cli/folders/choice.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/remote/describe.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

/* A side's name, or any start of it. */
static enum side side_named(const char *text)
{
    static const char *const names[] = {
        [SIDE_LOCAL] = "local", [SIDE_SERVER] = "server", [SIDE_BOTH] = "both"};
    const char *word = trimmed(text);
    for (enum side side = SIDE_LOCAL; *word && side <= SIDE_BOTH; side++)
        if (strncasecmp(word, names[side], strlen(word)) == 0)
            return side;
    return SIDE_UNDECIDED;
}

enum side side_given(void)
{
    const char *text = option(OPTION_KEEP);
    if (text && !side_named(text))
        fail(EXIT_USAGE, "usage", "--keep is local, server or both, not '%s'.", text);
    return text ? side_named(text) : SIDE_UNDECIDED;
}

static const char *local_text(const struct survey *survey)
{
    struct timespec newest = {0};
    for (size_t i = 0; i < survey->scan.count; i++)
        if (survey->scan.files[i].status.st_mtim.tv_sec > newest.tv_sec)
            newest = survey->scan.files[i].status.st_mtim;
    char when[32] = "";
    struct tm parts;
    if (localtime_r(&newest.tv_sec, &parts))
        strftime(when, sizeof when, "%F %T", &parts);
    return textf("saved %s on this device; %s, %s", when, count_text(survey->scan.count, "file"),
                 size_text(survey->size));
}

static const char *server_text(const saveslot_version *head)
{
    if (!head)
        return "deleted";
    int64_t minutes = saveslot_number_to_integer(head->playtime) / 60;
    return textf(
        "saved %s on %s; %s%s%s", time_text(head->saved_at),
        head->device ? head->device : "another device", contents_text(head),
        minutes ? textf("; played %lld:%02lld", (long long)minutes / 60, (long long)minutes % 60)
                : "",
        head->label ? textf("; \"%s\"", head->label) : "");
}

static enum side ask(const struct survey *survey)
{
    note("  l  Keep the local save.%s", survey->head ? " The server's stays in the history." : "");
    note("  s  %s The local files are set aside.",
         survey->head ? "Take the server's save." : "Accept the deletion.");
    if (survey->head)
        note("  b  Keep both on the server, and go on with the local one for now.");
    note("  q  Stop, and change nothing.");
    for (;;) {
        char line[64];
        fputs("Which? ", stderr);
        /* A Ctrl-C that came just before a read would not interrupt it. */
        while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 100) <= 0)
            meter_check_interrupt();
        bool answered = fgets(line, sizeof line, stdin) != NULL;
        meter_check_interrupt();
        if (!answered || strncasecmp(trimmed(line), "q", 1) == 0)
            return SIDE_UNDECIDED;
        if (side_named(line) && (survey->head || side_named(line) != SIDE_BOTH))
            return side_named(line);
    }
}

enum side choose_side(const struct survey *survey)
{
    note("Conflict in '%s'. %s", survey->slot, survey->reason);
    note("  local:   %s", local_text(survey));
    note("  server:  %s", server_text(survey->head));
    enum side side = side_given();
    bool at_terminal = tcgetpgrp(STDIN_FILENO) == getpgrp() && isatty(STDERR_FILENO);
    if (!side && at_terminal && !option(OPTION_JSON))
        side = ask(survey);
    if (!side)
        fail(EXIT_CONFLICT, "conflict",
             "Nothing was changed. Choose with --keep local, --keep server or --keep both.");
    return side;
}
