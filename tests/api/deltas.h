/* Making and applying dcz deltas, which must succeed. */
#ifndef SAVESLOT_TESTS_API_DELTAS_H
#define SAVESLOT_TESTS_API_DELTAS_H

#include "tests/support/data.h"

struct bytes delta_between(struct bytes base, struct bytes plain);
struct bytes delta_apply(struct bytes base, struct bytes delta);

#endif
