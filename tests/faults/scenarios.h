/* The server's main calls. Each is retried past any 503, and then must have the right answer. */
#ifndef SAVESLOT_TESTS_FAULTS_SCENARIOS_H
#define SAVESLOT_TESTS_FAULTS_SCENARIOS_H

#include "tests/faults/write_log.h"

struct scenario {
    const char *name;
    /* The write that the scenario makes. If there is a `perform`, that runs after it. */
    enum write_kind kind;
    bool is_in_quick_run;
    /* Any request that only sets the scene goes to the shared server. */
    void (*perform)(struct write_log *write_log, const struct write *save);
};

/* The last has no name. */
extern const struct scenario scenarios[];

#endif
