/* Making a cluster from a continuous backup. For db/ only. Main thread. Failures are logged. */
#ifndef SERVER_DB_RECOVERY_H
#define SERVER_DB_RECOVERY_H

#include "server/db/postmaster.h"
#include "server/db/shipping.h"

/*
 * Fills the postmaster's folder, which is missing or empty, replays the log, and stops. Nothing is
 * written to the destination. `until` is as for shipping_restore(). `password`, unless NULL,
 * becomes the database's.
 */
bool recovery_run(struct postmaster *postmaster, struct shipping shipping, const char *until,
                  const char *password);

#endif
