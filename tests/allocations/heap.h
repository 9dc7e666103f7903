/*
 * This program's malloc(), calloc() and the like, which every library in the process calls: ours,
 * jansson, SQLite, zstd, libcurl and the C library itself. Any thread.
 */
#ifndef SAVESLOT_TESTS_ALLOCATIONS_HEAP_H
#define SAVESLOT_TESTS_ALLOCATIONS_HEAP_H

#include <stdbool.h>

/* Restarts the count. The allocations numbered `first` to `last`, from 1, will fail. */
void heap_plan(long first, long last);
/* Allocations count, and can fail, only while the heap is watched. */
void heap_watch(bool watched);
long heap_count(void);
/* Whether, when nothing failed, the code that made this allocation made over `limit` of them. */
bool heap_caller_made_over(long number, long limit);
/* From now on, ASan shows the call stack of each plan's first failure. */
void heap_trace(void);

#endif
