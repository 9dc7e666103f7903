#include "client-c/src/rules/progress_age.h"

#define LONGEST_AGE_MS INT64_C(3000000000000) /* 95 years */

/* Either may have been damaged on disk. */
static int64_t elapsed_ms(int64_t from, int64_t to)
{
    uint64_t span = to > from ? (uint64_t)to - (uint64_t)from : 0;
    return span < LONGEST_AGE_MS ? (int64_t)span : LONGEST_AGE_MS;
}

/*
 * Since an earlier opening the device may have restarted, or the store moved to another, so the
 * monotonic clock says little. It is used then only if the wall clock has plainly been set back.
 */
int64_t saveslot_age_ms(struct moment made, struct moment now)
{
    return made.opening == now.opening || now.wall_ms < made.wall_ms
               ? elapsed_ms(made.monotonic_ms, now.monotonic_ms)
               : elapsed_ms(made.wall_ms, now.wall_ms);
}
