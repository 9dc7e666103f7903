#include "client-c/cli/folders/choice.h"

#include "client-c/cli/base/memory.h"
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

static const char *local_text(const struct listing *here)
{
    time_t newest = (time_t)(listing_newest_us(here) / 1000000);
    char when[32] = "";
    struct tm parts;
    if (localtime_r(&newest, &parts))
        strftime(when, sizeof when, "%F %T", &parts);
    return textf("saved %s on this device; %s, %s", when, count_text(here->count, "file"),
                 size_text(listing_bytes(here)));
}

static const char *server_text(const saveslot_version *head)
{
    if (!head)
        return "deleted";
    int64_t minutes = saveslot_number_to_integer(head->playtime) / 60;
    return textf(
        "saved %s on %s; %s%s%s", time_text(head->played_at ? head->played_at : head->saved_at),
        head->device ? head->device : "another device", contents_text(head),
        minutes ? textf("; played %lld:%02lld", (long long)minutes / 60, (long long)minutes % 60)
                : "",
        head->label ? textf("; \"%s\"", head->label) : "");
}

static enum side ask(const saveslot_version *head)
{
    note("  l  Keep the local save.%s", head ? " The server's stays in the history." : "");
    note("  s  %s The local files are set aside.",
         head ? "Take the server's save." : "Accept the deletion.");
    if (head)
        note("  b  Keep both on the server, and go on with the local one for now.");
    note("  q  Stop, and change nothing.");
    for (;;) {
        char line[64];
        fputs("Which? ", stderr);
        /* A Ctrl-C that came just before a read would not interrupt it. */
        while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 100) <= 0)
            fail_if_interrupted();
        bool answered = fgets(line, sizeof line, stdin) != NULL;
        fail_if_interrupted();
        if (!answered || strncasecmp(trimmed(line), "q", 1) == 0)
            return SIDE_UNDECIDED;
        if (side_named(line) && (head || side_named(line) != SIDE_BOTH))
            return side_named(line);
    }
}

static void list_files(const char *heading, const struct names *names)
{
    if (names->count > 0)
        note("  %s %s", heading, names_text(names));
}

enum side choose_side(const struct comparison *comparison, const struct merge_plan *merge_plan,
                      bool will_merge)
{
    note("Conflict in '%s'. %s", comparison->slot, comparison->reason);
    if (comparison->doubts.sentence && comparison->doubts.sentence != comparison->reason)
        note("%s", comparison->doubts.sentence);
    note("  local:   %s", local_text(&comparison->changes.scan.listing));
    note("  server:  %s", server_text(comparison->head));
    if (comparison->head) {
        list_files("changed here alone: ", &merge_plan->here);
        list_files("changed there alone:", &merge_plan->there);
        list_files("in question:        ", &merge_plan->contested);
    }
    if (will_merge && merge_plan->here.count + merge_plan->there.count > 0)
        note("Local or server is for what is in question. The rest is then joined.");
    else if (merge_plan->is_possible && merge_plan->here.count > 0 && merge_plan->there.count > 0)
        note("If these are separate saves, and not parts of one, --merge joins them.");

    enum side side = side_given();
    bool at_terminal = tcgetpgrp(STDIN_FILENO) == getpgrp() && isatty(STDERR_FILENO);
    if (!side && at_terminal && !option(OPTION_JSON))
        side = ask(comparison->head);
    if (!side)
        fail(EXIT_CONFLICT, "conflict",
             "%s Nothing was changed. Choose with --keep local, --keep server or --keep both.",
             comparison->reason);
    return side;
}
