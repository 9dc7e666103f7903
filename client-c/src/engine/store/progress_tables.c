#include "client-c/src/engine/store/progress_tables.h"

void saveslot_progress_open(struct task *task)
{
    /* The series that each account's updates are added to: see updates.c. */
    saveslot_db_script(
        task,
        "CREATE TEMP TABLE series (account INTEGER PRIMARY KEY, id, last, items, open_request)");
}

void saveslot_progress_repair(struct task *task)
{
    QUERY(task, "DELETE FROM updates WHERE request NOT IN (SELECT id FROM requests)");
}

int64_t saveslot_progress_waiting(struct task *task)
{
    return QUERY_VALUE(
               task,
               "SELECT sum(last - first + 1) FROM requests WHERE account = account() AND state > 0")
        .integer;
}
