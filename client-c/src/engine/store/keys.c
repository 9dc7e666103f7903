#include "client-c/src/engine/store/keys.h"

#define IS_UNUSED                                                                                  \
    "account = account() AND name || '/' || serial NOT IN (SELECT key FROM changes WHERE key NOT " \
    "NULL)"

bool saveslot_keys_is_latest(struct task *task, const char *key)
{
    return key &&
           QUERY(task,
                 "SELECT 1 FROM streams WHERE account = account() AND name || '/' || serial = ?",
                 SQL_TEXT(key));
}

/*
 * Serials rise by random steps. Two copies of one store would otherwise send the same key, and the
 * server would take the second's write for a repeat of the first's. A series' `purpose` only has to
 * be unique.
 */
const char *saveslot_keys_next(struct task *task)
{
    const char *key =
        QUERY_VALUE(task, "UPDATE streams SET serial = serial + 1 + (random() & 65535)"
                          "  WHERE rowid = (SELECT min(rowid) FROM streams"
                          "    WHERE " IS_UNUSED ") RETURNING name || '/' || serial")
            .text;
    return key ? key
               : QUERY_VALUE(task,
                             "INSERT INTO streams VALUES (account(), hex(randomblob(8)),"
                             "  lower(hex(randomblob(16))), 1) RETURNING name || '/' || serial")
                     .text;
}

void saveslot_keys_restart(struct task *task)
{
    QUERY(task, "DELETE FROM streams WHERE " IS_UNUSED);
}
