#include "client-c/src/engine/store/updates.h"

/* A stat that is set on every frame of a long time offline then costs no more rows. */
enum {
    MAX_RUN_ROWS = 256
};

double saveslot_update_round(double value)
{
    const double millionths = value * 1e6;
    if (millionths > MAX_EXACT_INTEGER || millionths < -MAX_EXACT_INTEGER)
        return value;
    return (double)(int64_t)(millionths + (value < 0 ? -0.5 : 0.5)) / 1e6;
}

double saveslot_update_operate(const struct update *update, double old)
{
    switch (update->kind) {
    case UPDATE_ADD:
        return saveslot_update_round(old + update->value * (double)update->times);
    case UPDATE_MAX:
        return update->value > old ? update->value : old;
    case UPDATE_MIN:
        return update->value < old ? update->value : old;
    default:
        return update->value;
    }
}

struct update saveslot_update_of(const struct row *row)
{
    double value = row->at[3].real;
    return (struct update){
        .kind = (enum update_kind)row->at[0].integer,
        .name = row->at[1].text ? row->at[1].text : "",
        .part = row->at[2].text ? row->at[2].text : "",
        .value = value >= -MAX_EXACT_INTEGER && value <= MAX_EXACT_INTEGER ? value : 0,
        .times = row->at[4].integer};
}

/* Returns whether a row of the stat's latest run took the update. Else sets the run, if it fits. */
static bool join_run(struct task *task, const struct update *update, int64_t *run)
{
    const struct row *row =
        QUERY(task,
              "SELECT kind, name, part, value, times, id, run, taken FROM updates"
              "  WHERE account = account() AND name = ? AND part = ? AND kind <= ?"
              "  ORDER BY id DESC LIMIT 1",
              SQL_TEXT(update->name), SQL_TEXT(update->part), SQL_INT(UPDATE_MIN));
    if (!row)
        return false;
    struct update last = saveslot_update_of(row);
    if (last.kind != update->kind ||
        (update->kind == UPDATE_ADD && (last.value < 0) != (update->value < 0)))
        return false;
    *run = row->at[6].integer;
    if (update->kind == UPDATE_ADD) {
        return QUERY(task,
                     "UPDATE updates SET times = times + ? WHERE run = ? AND value = ? RETURNING 1",
                     SQL_INT(update->times), SQL_INT(*run), SQL_REAL(update->value));
    }
    return row->at[7].integer == 0 &&
           QUERY(task,
                 "UPDATE updates SET value = ?1 WHERE id = ?2 AND (value = ?3 OR"
                 "  (SELECT count(*) FROM updates WHERE run = ?4) >= ?5) RETURNING 1",
                 SQL_REAL(saveslot_update_operate(update, last.value)), SQL_INT(row->at[5].integer),
                 SQL_REAL(update->value), SQL_INT(*run), SQL_INT(MAX_RUN_ROWS));
}

void saveslot_update_store(struct task *task, const struct update *update)
{
    int64_t run = 0;
    if (update->kind <= UPDATE_MIN && join_run(task, update, &run))
        return;
    if (update->kind == UPDATE_SETTING) {
        QUERY(
            task,
            "DELETE FROM updates WHERE account = account() AND name = ? AND kind = ? AND NOT taken",
            SQL_TEXT(update->name), SQL_INT(UPDATE_SETTING));
    }
    QUERY(task,
          "INSERT INTO updates (account, run, kind, name, part, value, times) VALUES (account(),"
          "  coalesce(nullif(?, 0), (SELECT max(run) + 1 FROM updates), 1), ?, ?, ?, ?, ?)",
          SQL_INT(run), SQL_INT(update->kind), SQL_TEXT(update->name), SQL_TEXT(update->part),
          SQL_REAL(update->value), SQL_INT(update->kind == UPDATE_ADD ? update->times : 1));
}
