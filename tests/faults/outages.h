/* What every outage must look like from outside. */
#ifndef SAVESLOT_TESTS_FAULTS_OUTAGES_H
#define SAVESLOT_TESTS_FAULTS_OUTAGES_H

#include "tests/faults/audit.h"

/* A player at this server, who has saved once. */
struct diary *diary_at(const struct server *server);
/* Sends a crowd of saves and loads at once. Each must get a prompt 503, and the process be well. */
void expect_outage(const struct diary *diary, const char *name);
/* With no help, writes work again, and all that was acknowledged is there. */
void expect_recovery(struct diary *diary);

#endif
