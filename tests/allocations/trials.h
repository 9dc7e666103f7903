/*
 * Runs a loop's body once for each allocation that its starved calls make, with that one failing;
 * and again with every later one failing too:
 *
 *     while (next_trial()) {
 *         call_and_retry(saveslot_save(client, ...));
 *         ...check what the server holds...
 *     }
 *
 * ALLOCATION_TRIALS is how many to pick, by ALLOCATION_SEED, or 0 for all. Those start at
 * ALLOCATION_FIRST, and in a long scenario only sample its busiest callers. ALLOCATION_TRACE=1
 * shows each.
 */
#ifndef SAVESLOT_TESTS_ALLOCATIONS_TRIALS_H
#define SAVESLOT_TESTS_ALLOCATIONS_TRIALS_H

#include "saveslot.h"
#include "tests/allocations/heap.h"
#include "tests/support/support.h"

#include <string.h>

bool next_trial(void);
/* Counts from 1, so that each trial can save something new. */
int trial_number(void);

/*
 * Makes the call short of memory. True if it gave `wanted`, false if it said that memory ran out.
 */
#define survives(call, wanted) (heap_watch(true), judge_at(__FILE__, __LINE__, call, wanted, true))
/* Makes it with memory to spare. */
#define must_give(call, wanted) (void)judge_at(__FILE__, __LINE__, call, wanted, false)
#define must(call) must_give(call, SAVESLOT_OK)
/* The first, and if that fails, the second: the handle has to work afterwards. */
#define call_and_retry_for(call, wanted) \
    (survives(call, wanted) ? (void)0 : must_give(call, wanted))
#define call_and_retry(call) call_and_retry_for(call, SAVESLOT_OK)

bool judge_at(const char *file, int line, saveslot_status got, saveslot_status wanted,
              bool starved);

#endif
