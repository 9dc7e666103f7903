/* How long ago something was made, by this device's clocks alone. Pure; any thread. */
#ifndef SAVESLOT_RULES_PROGRESS_AGE_H
#define SAVESLOT_RULES_PROGRESS_AGE_H

#include <stdint.h>

struct moment {
    int64_t wall_ms, monotonic_ms;
    int64_t opening; /* a number drawn for each opening of the store */
};

/* Never negative. It is wrong only if the wall clock was changed between two openings. */
int64_t saveslot_age_ms(struct moment made, struct moment now);

#endif
