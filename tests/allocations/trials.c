#include "tests/allocations/trials.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    REHEARSALS = 2, /* with no failure: the first fills caches, and the second is counted */
    QUICK_TRIALS = 8,
    MAX_EXHAUSTED = 5000, /* allocations in a scenario */
    SAMPLE = 1000,
    SPARE_DESCRIPTORS = 8, /* connections come and go */
};

static int number, descriptors;
static long allocations, failing;
static bool persists;

int trial_number(void)
{
    return number;
}

static int count_descriptors(void)
{
    int count = 0;
    DIR *listing = opendir("/proc/self/fd");
    require(listing, "can't list the descriptors");
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

/* SQLite allocates tens of thousands of times to make a store, and trying each would take hours. */
static bool is_passed_over(long allocation)
{
    return allocations > MAX_EXHAUSTED && allocation % (allocations / SAMPLE) != 0 &&
           heap_caller_made_over(allocation, SAMPLE);
}

static long allocation_after(long allocation)
{
    do
        allocation++;
    while (allocation < allocations && is_passed_over(allocation));
    return allocation;
}

/* The next allocation to fail, or 0 when there is none left. */
static long choose(void)
{
    long wanted = (long)setting("ALLOCATION_TRIALS", QUICK_TRIALS), done = number - REHEARSALS - 1;
    persists = done % 2;
    if (wanted > 0) {
        uint64_t state = setting("ALLOCATION_SEED", 1) << 32 | (uint64_t)done;
        return done < wanted ? 1 + (long)random_below(&state, (uint64_t)allocations) : 0;
    }
    if (persists || failing < allocations || heap_count() >= failing)
        return persists ? failing : allocation_after(failing);
    printf("%s: %ld trials\n", tcase_name(), done);
    fflush(stdout);
    return 0;
}

bool next_trial(void)
{
    if (++number <= REHEARSALS) {
        heap_plan(0, 0);
        return true;
    }
    if (number == REHEARSALS + 1) {
        allocations = heap_count();
        failing = (long)setting("ALLOCATION_FIRST", 1) - 1;
        descriptors = count_descriptors();
        require(allocations > 0, "no allocation was seen");
    }
    failing = choose();
    if (getenv("ALLOCATION_TRACE")) {
        heap_trace();
        fprintf(stderr, "== allocation %ld of %ld%s\n", failing, allocations,
                persists ? ", and on" : "");
    }
    heap_plan(failing, persists ? LONG_MAX : failing);
    if (!failing)
        require(count_descriptors() <= descriptors + SPARE_DESCRIPTORS, "descriptors have leaked");
    return failing > 0;
}

bool judge_at(const char *file, int line, saveslot_status got, saveslot_status wanted, bool starved)
{
    heap_watch(false);
    bool has_failed = starved && failing && heap_count() >= failing;
    /* libcurl reports some of its own failures to allocate as failures to connect. */
    if (got != wanted && !(has_failed && (got == SAVESLOT_NO_MEMORY || got == SAVESLOT_OFFLINE)))
        fail_at(file, line, "wanted %s, got %s, %s allocation %ld failed%s",
                saveslot_status_name(wanted), saveslot_status_name(got), starved ? "when" : "after",
                failing, persists ? " with all that followed" : "");
    return got == wanted;
}
