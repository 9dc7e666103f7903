/* What a pass works on: a new game with its players, and files to save. */
#ifndef SAVESLOT_TESTS_BENCH_WIDE_WORLD_H
#define SAVESLOT_TESTS_BENCH_WIDE_WORLD_H

#include "tests/bench/wide/table.h"
#include "tests/client/steps.h"

#define PASSWORD "correct horse"
/* The large inputs, which name their rows. */
#define BIG "256 MiB"
#define FILES "10,000 files"
#define ONE_CHANGE "1 of 10,000 files changed"
#define SLOTS "1,000 slots"
#define HISTORY "1,000 versions"

struct world {
    const char *url; /* through the link */
    const char *game, *document;
    struct caller player, admin; /* straight at the server, for work that is not timed */
    size_t count; /* of slots, versions, stats, entries, achievements, players and templates */
    size_t file_count;
    struct bytes *files; /* of about 1 KiB of text each */
    struct bytes big;    /* which does not compress */
};

/*
 * The player has the slots "0", "1" and so on, of build "bad" over one of build "good", and a slot
 * "long" with a history. The stats are "s0" and on, the achievements "a0", and the board "board".
 */
struct world world_new(enum pass pass, const struct link *link);
char *file_path(size_t index);
/* The body of POST /v1/progress that touches every stat, or as many as a call may. */
const char *stat_updates(const struct world *world);
const char *pairing_code(const struct world *world);
/* Waits until the rollback has left this state. */
void await_rollback(const struct world *world, const char *id, const char *state);

/* Each times every operation of one kind, and then checks that it has missed none. */
void time_routes(const struct world *world), require_routes(void);
void time_library(const struct world *world), require_library(void);
void time_syncing(const struct world *world), require_syncing(void);
void time_commands(const struct world *world), require_commands(void);

/* Times a call of the library: TIME(SLOTS, saveslot_list_slots, client, ...). */
#define TIME_VOID(input, function, ...) \
    (timing_start(), (void)function(__VA_ARGS__), timing_stop(#function, input))
#define TIME(input, function, ...) \
    (timing_start(), finish_call(function(__VA_ARGS__), #function, input))
void finish_call(saveslot_status status, const char *function, const char *input);
/* Of a header in client-c/include. */
void require_calls(const char *header);

#endif
