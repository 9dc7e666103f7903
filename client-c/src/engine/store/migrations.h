/*
 * The steps from an empty database to today's store. Any thread, inside the transaction that opens
 * the store, so a program that is killed part way leaves the store as it was.
 */
#ifndef SAVESLOT_ENGINE_STORE_MIGRATIONS_H
#define SAVESLOT_ENGINE_STORE_MIGRATIONS_H

#include "client-c/src/engine/store/database.h"

enum {
    STORE_VERSION = 2
};

/* Applies those that the store lacks, up to `version`. Refuses the store of a newer build. */
void saveslot_migrate(struct task *task, int version);
/* A table that stores of this version were the first to have. */
const char *saveslot_migration_table(int version);

/*
 * The parts of migration 2. They must accept a salvaged store, from which any row may be missing.
 */
void saveslot_migrate_saves(struct task *task);
void saveslot_migrate_progress(struct task *task);

#endif
