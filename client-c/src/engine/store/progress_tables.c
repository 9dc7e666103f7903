#include "client-c/src/engine/store/progress_tables.h"

void saveslot_progress_open(struct task *task)
{
    saveslot_db_script(task, "CREATE TEMP TABLE inherited AS SELECT key FROM batches;"
                             "CREATE TEMP TABLE strides (name TEXT PRIMARY KEY, stride)");
}

void saveslot_progress_mend(struct task *task)
{
    QUERY(task,
          "UPDATE updates SET batch = NULL, taken = 0 WHERE batch NOT IN (SELECT id FROM batches)");
}

int64_t saveslot_progress_waiting(struct task *task)
{
    return QUERY_VALUE(task, "SELECT sum(times) FROM updates WHERE account = account()").integer;
}
