/* Downloads one version. Whoever holds the link, outside a transaction. */
#ifndef SAVESLOT_ENGINE_EXCHANGE_FETCH_H
#define SAVESLOT_ENGINE_EXCHANGE_FETCH_H

#include "client-c/src/engine/store/slots.h"

/*
 * Returns it as a copy that is ready to insert, verified, in the task's memory. Files that the
 * store holds are not fetched, and the rest come as deltas against `nearest` (or NULL) where they
 * can.
 */
struct copy *saveslot_fetch(struct task *task, const saveslot_version *version,
                            struct copy *nearest);

#endif
