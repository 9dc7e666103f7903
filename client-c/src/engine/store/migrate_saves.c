/* The part of migration 2 that concerns saves. */
#include "client-c/src/engine/store/migrations.h"

void saveslot_migrate_saves(struct task *task)
{
    saveslot_db_script(task, "CREATE TABLE changes (copy INTEGER PRIMARY KEY);");
}
