/* The part of migration 2 that concerns progress. Its tables are still those of version 1. */
#include "client-c/src/engine/store/migrations.h"

void saveslot_migrate_progress(struct task *task)
{
    (void)task;
}
