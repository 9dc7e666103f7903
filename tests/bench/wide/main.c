/*
 * Times every endpoint, client call and command against a real server, and prints Markdown. The
 * arguments may name the kinds to run, and one size of input; "all" shows every row. See
 * docs/performance.md.
 */
#include "tests/bench/wide/world.h"

#include <signal.h>
#include <sodium.h>
#include <stdlib.h>

/* Commands go first, as they are quicker to start while this process is small. */
static const struct {
    const char *name, *title;
    void (*time)(const struct world *world);
    void (*require_all)(void);
} kinds[] = {
    {"cli", "Commands", time_commands, require_commands},
    {"http", "Endpoints", time_routes, require_routes},
    {"library", "saveslot.h", time_library, require_library},
    {"sync", "saveslot_sync.h", time_syncing, require_syncing},
};

static bool is_given(char **arguments, const char *word)
{
    while (*arguments && strcmp(*arguments, word) != 0)
        arguments++;
    return *arguments != NULL;
}

int main(int argc, char **argv)
{
    static const enum pass passes[] = {PASS_SMALL, PASS_SMALL, PASS_FAR, PASS_LARGE};
    bool all_rows = is_given(argv, "all");
    bool only_small = is_given(argv, "small");
    bool only_large = is_given(argv, "large");
    int chosen = 0;
    for (size_t i = 0; i < COUNT(kinds); i++)
        chosen += is_given(argv, kinds[i].name);
    require(chosen + all_rows + (only_small || only_large) == argc - 1,
            "usage: bench-wide [all] [small | large] [cli] [http] [library] [sync]");
    require(sodium_init() >= 0, "libsodium failed to start");
    signal(SIGPIPE, SIG_IGN);
    process_prepare_environment();
    temp_root_create();
    shared_server_start();
    struct link *link = link_start(shared_server()->port);

    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (chosen && !is_given(argv, kinds[i].name))
            continue;
        for (const enum pass *pass = passes; pass < passes + COUNT(passes); pass++) {
            if ((only_small && *pass != PASS_SMALL) || (only_large && *pass != PASS_LARGE))
                continue;
            struct world world = world_new(*pass, link);
            link->delay_ms = *pass == PASS_FAR ? 50 : 0;
            table_begin_pass(*pass, link);
            kinds[i].time(&world);
            kinds[i].require_all();
        }
        table_print(kinds[i].title, all_rows);
    }
    server_stop(shared_server());
    temp_root_remove();
    return EXIT_SUCCESS;
}
