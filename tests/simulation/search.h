/*
 * Runs a simulation on many seeds, and shrinks those that fail. It knows nothing of what is
 * simulated: a seed draws a plan, which is a list of steps, and each run of a plan has a process
 * and a world to itself. Any list of steps must be a valid plan, so a step that doesn't apply does
 * nothing. These variables control a search:
 *
 *     SIMULATION_SEED     the first seed (1)
 *     SIMULATION_SEEDS    how many
 *     SIMULATION_JOBS     how many run at once (1)
 *     SIMULATION_SECONDS  begin no seed after this long
 *     SIMULATION_SHRINK   how many failures to shrink and show (1); 0 shows each as it is
 *     SIMULATION_PLAN     runs just the plan that was shown after shrinking, and shows its trace
 *     SIMULATION_DETAIL   1 adds every request to the trace
 */
#ifndef SAVESLOT_TESTS_SIMULATION_SEARCH_H
#define SAVESLOT_TESTS_SIMULATION_SEARCH_H

#include "tests/simulation/world.h"

enum {
    PLAN_STEPS = 60
};

/* In `fault`, `choices` and a plan's `options`, zero is the simplest, which shrinking tries. */
struct step {
    int operation, device, slot;
    int fault, fault_at;
    uint32_t choices;
};

struct plan {
    uint64_t seed;
    uint32_t options; /* bits */
    int step_count;
    struct step steps[PLAN_STEPS];
};

struct simulation {
    /* Fills a new world with what each run begins with, and calls tally_declare(). */
    void (*prepare)(struct world *world);
    /* Draws the options and the steps from the plan's seed. */
    void (*draw)(struct plan *plan);
    /* `folder` is empty, and is removed afterwards. It returns unless it calls violation(). */
    void (*perform)(struct world *world, const struct plan *plan, const char *folder);
};

/* Prints the failures and the tallies. The test fails if a seed does, or a tally is starved. */
void search(const struct simulation *simulation, uint64_t default_seeds);
/* The trace of one seed's run, on a world that is made at the first call. */
const char *replay(const struct simulation *simulation, uint64_t seed);

/* Names something that runs should do. `name` is a literal. */
void tally_declare(const char *name);

/* For use in a run. */
void tally(const char *name);
void trace(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool trace_wants_detail(void);
/* Ends the run. `promise` is a literal that names what was broken, which shrinking preserves. */
_Noreturn void violation(const char *promise, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
