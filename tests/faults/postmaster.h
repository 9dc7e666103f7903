/* Signals for a PostgreSQL that the test program started. Main thread only. */
#ifndef SAVESLOT_TESTS_FAULTS_POSTMASTER_H
#define SAVESLOT_TESTS_FAULTS_POSTMASTER_H

#include "tests/support/support.h"

/* The first process of a server's private PostgreSQL. */
pid_t postmaster_of(const struct server *server);
/* Stops it and all its children. Its connections stay open, and silent. */
struct process postmaster_freeze(pid_t postmaster);
/* Takes what postmaster_freeze() returned. The end of the test does the same. */
void postmaster_thaw(struct process waker);
/* SIGKILL for it and all its children at once. */
void postmaster_kill(pid_t postmaster);

#endif
