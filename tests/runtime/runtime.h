/* What this program's suites share, beside the API tests' steps. */
#ifndef SAVESLOT_TESTS_RUNTIME_H
#define SAVESLOT_TESTS_RUNTIME_H

#include "tests/api/steps.h"

#define saveslotd(...) run(built("saveslotd"), __VA_ARGS__)

#endif
