#include "client-c/src/rules/progress_age.h"

#define LONGEST_AGE_MS INT64_C(3000000000000) /* 95 years */

/* Either may have been damaged on disk. */
static int64_t elapsed_ms(int64_t from, int64_t to)
{
    uint64_t span = to > from ? (uint64_t)to - (uint64_t)from : 0;
    return span < LONGEST_AGE_MS ? (int64_t)span : LONGEST_AGE_MS;
}

/*
 * Across openings the monotonic clock may have started again. Either way at least as much time has
 * passed as it shows, and the wall clock can add the time that the device was off.
 */
int64_t saveslot_age_ms(struct moment made, struct moment now)
{
    int64_t least = elapsed_ms(made.monotonic_ms, now.monotonic_ms);
    int64_t by_wall = made.opening == now.opening ? 0 : elapsed_ms(made.wall_ms, now.wall_ms);
    return by_wall > least ? by_wall : least;
}
