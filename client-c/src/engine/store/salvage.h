/* Rescuing a corrupt database. Any thread, inside the new one's first transaction. */
#ifndef SAVESLOT_ENGINE_STORE_SALVAGE_H
#define SAVESLOT_ENGINE_STORE_SALVAGE_H

#include "client-c/src/engine/store/database.h"

/* Copies every row that can still be read from the file at `path`, and mends the gaps. */
void saveslot_salvage(struct task *task, const char *path);

#endif
