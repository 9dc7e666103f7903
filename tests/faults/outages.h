/* What every outage must look like from outside. */
#ifndef SAVESLOT_TESTS_FAULTS_OUTAGES_H
#define SAVESLOT_TESTS_FAULTS_OUTAGES_H

#include "tests/faults/audit.h"

/* A player at this server, who has saved once. */
struct write_log *write_log_at(const struct server *server);
/* Sends a crowd of saves and loads at once. Each must get a prompt 503, and the process be well. */
void expect_outage(const struct write_log *write_log, const char *name);
/* With no help, writes work again, and all that was acknowledged is there. */
void expect_recovery(struct write_log *write_log);

#endif
