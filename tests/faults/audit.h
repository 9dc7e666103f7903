/* Reading back all that a player was told is stored. */
#ifndef SAVESLOT_TESTS_FAULTS_AUDIT_H
#define SAVESLOT_TESTS_FAULTS_AUDIT_H

#include "tests/faults/write_log.h"

struct audit {
    atomic_int writes; /* acknowledged */
    atomic_int retried;
    atomic_int lost;
    atomic_int doubled;
    atomic_int half_applied;
    _Atomic int64_t first_lost_ms; /* when the earliest of the lost was acknowledged */
};

/* Adds what it finds to *audit, which threads may share. */
void audit_write_log(struct audit *audit, struct write_log *write_log);
const char *audit_text(struct audit audit);

#define expect_intact(audit) \
    require((audit).lost + (audit).doubled + (audit).half_applied == 0, "%s", audit_text(audit))

#endif
