#include "client-c/src/engine/store/ownership.h"

#include "client-c/src/engine/store/changes.h"
#include "client-c/src/engine/store/contents.h"

void saveslot_slots_move(struct task *task, int64_t from, int64_t to)
{
    saveslot_slots_forget_server(task, from);
    const struct row *pair = QUERY(task,
                                   "SELECT ours.id, theirs.id FROM slots theirs JOIN slots ours"
                                   "  USING (name) WHERE theirs.account = ? AND ours.account = ?",
                                   SQL_INT(from), SQL_INT(to));
    for (; pair; pair = pair->next) {
        struct value ours = SQL_INT(pair->at[0].integer), theirs = SQL_INT(pair->at[1].integer);
        QUERY(task,
              "UPDATE copies SET side = ? WHERE manifest NOT NULL"
              "  AND id = (SELECT current FROM slots WHERE id = ?)",
              SQL_INT(SIDE_PENDING), theirs);
        QUERY(task, "UPDATE copies SET slot = ? WHERE slot = ?", ours, theirs);
        saveslot_slot_reexamine(task, ours.integer);
        QUERY(task, "UPDATE OR REPLACE deaths SET slot = ? WHERE slot = ?", ours, theirs);
        QUERY(task, "DELETE FROM slots WHERE id = ?", theirs);
    }
    QUERY(task, "UPDATE slots SET account = ? WHERE account = ?", SQL_INT(to), SQL_INT(from));
}

void saveslot_slots_forget_server(struct task *task, int64_t account)
{
    QUERY(task, "UPDATE slots SET head = NULL, conflicts = 0, news = news + 1 WHERE account = ?",
          SQL_INT(account));
    QUERY(task,
          "UPDATE copies SET was_head = 0 WHERE slot IN (SELECT id FROM slots WHERE account = ?)",
          SQL_INT(account));
    QUERY(task, "UPDATE accounts SET list_tag = NULL WHERE id = ?", SQL_INT(account));
}

void saveslot_slots_resend(struct task *task, int64_t account)
{
    const struct row *row = QUERY(task,
                                  "SELECT c.id FROM slots s JOIN copies c ON c.id = s.current"
                                  "  WHERE account = ? AND rev NOT NULL AND manifest NOT NULL",
                                  SQL_INT(account));
    for (; row; row = row->next)
        saveslot_change_resend(task, &(struct copy){.id = row->at[0].integer}, NULL);
}

void saveslot_slots_erase(struct task *task, int64_t account)
{
    const struct row *row = QUERY(task,
                                  "DELETE FROM copies WHERE slot IN"
                                  "  (SELECT id FROM slots WHERE account = ?) RETURNING id",
                                  SQL_INT(account));
    for (; row; row = row->next) {
        struct value copy = SQL_INT(row->at[0].integer);
        saveslot_contents_release(task, copy.integer);
        QUERY(task, "DELETE FROM changes WHERE copy = ?", copy);
        QUERY(task, "DELETE FROM refused_uploads WHERE copy = ?", copy);
        QUERY(task, "DELETE FROM settled WHERE choice = ?", copy);
    }
    saveslot_contents_release_unused(task);
    QUERY(task, "DELETE FROM deaths WHERE slot IN (SELECT id FROM slots WHERE account = ?)",
          SQL_INT(account));
    QUERY(task, "DELETE FROM slots WHERE account = ?", SQL_INT(account));
}
