/* Fetching progress, and what that shares with sending. Whoever holds the link, outside a
 * transaction. */
#ifndef SAVESLOT_ENGINE_EXCHANGE_PROGRESS_H
#define SAVESLOT_ENGINE_EXCHANGE_PROGRESS_H

#include "client-c/src/engine/exchange/round.h"

/* Fetches the progress if its tag has changed. That may give the round more to send. */
void saveslot_progress_pull(struct task *task, struct round *round, const char *tag);

#endif
