/* The server's main calls. Each is retried past any 503, and then must have the right answer. */
#ifndef SAVESLOT_TESTS_FAULTS_ERRANDS_H
#define SAVESLOT_TESTS_FAULTS_ERRANDS_H

#include "tests/faults/diary.h"

struct errand {
    const char *name;
    /* A write of the diary's, which the errand is; or which comes before `perform`, if there is
     * one. */
    enum write_kind kind;
    bool is_in_quick_run;
    /* Any request that only sets the scene goes to the shared server. */
    void (*perform)(struct diary *diary, const struct write *save);
};

/* The last has no name. */
extern const struct errand errands[];

#endif
