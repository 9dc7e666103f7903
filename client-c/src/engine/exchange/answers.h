/* What the server made of a save or a deletion, and what follows from that. Holding the link. */
#ifndef SAVESLOT_ENGINE_EXCHANGE_ANSWERS_H
#define SAVESLOT_ENGINE_EXCHANGE_ANSWERS_H

#include "client-c/src/engine/exchange/round.h"
#include "client-c/src/engine/store/copies.h"

/*
 * Records the version that the server stored, or else the task's failure, which stays only if any
 * request would meet it. Returns whether the copy is left unsent, and should not be tried again
 * yet.
 */
bool saveslot_answer_record(struct task *task, struct round *round, const struct copy *copy,
                            const saveslot_version *stored);
/* Whether the copy is a large one that was refused, and nothing has changed that could help it. */
bool saveslot_answer_still_holds(struct task *task, struct round *round, const struct copy *copy);
/* Inside a transaction: gives a save of a dead run the answer that the server should. */
void saveslot_answer_drop_dead(struct task *task, struct round *round, const struct copy *copy);

#endif
