#include "client-c/src/engine/store/keys.h"

/*
 * Serials rise by random steps. Two copies of one store would otherwise send the same key, and the
 * server would take the second's "add 1" for a repeat of the first's.
 */
const char *saveslot_keys_next(struct task *task, const char *purpose)
{
    QUERY(task,
          "INSERT INTO streams VALUES (account(), ?, lower(hex(randomblob(16))), 1)"
          "  ON CONFLICT (account, purpose) DO UPDATE SET serial = serial + 1 + (random() & 65535)",
          SQL_TEXT(purpose));
    return saveslot_keys_latest(task, purpose);
}

const char *saveslot_keys_latest(struct task *task, const char *purpose)
{
    return QUERY_VALUE(task,
                       "SELECT name || '/' || serial FROM streams"
                       "  WHERE account = account() AND purpose = ?",
                       SQL_TEXT(purpose))
        .text;
}

void saveslot_keys_restart(struct task *task, const char *purpose)
{
    QUERY(task, "DELETE FROM streams WHERE account = account() AND purpose = ?", SQL_TEXT(purpose));
}
