/* Follows docs/operations.md, with a test's server standing in for the packaged one. */
#ifndef SAVESLOT_TESTS_FAULTS_SLOW_RUNBOOK_H
#define SAVESLOT_TESTS_FAULTS_SLOW_RUNBOOK_H

#include "tests/api/steps.h"

/*
 * Runs each line of the first sh block under a heading, in `folder`, where $BACKUP is `backup`. All
 * but the last must succeed, and the last one's outcome is returned.
 */
struct outcome follow(struct server *server, const char *heading, const char *folder,
                      const char *backup);

#endif
