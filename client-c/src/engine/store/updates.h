/*
 * Changes to progress that wait to be sent. Any thread, inside a transaction.
 *
 * Only the server knows a stat's rules, so every update is kept as the game made it, and sums are
 * formed only for sending. A run is an unbroken series of one operation, and of one sign, on one
 * stat: what may travel as one item. Equal additions in a run share a row.
 */
#ifndef SAVESLOT_ENGINE_STORE_UPDATES_H
#define SAVESLOT_ENGINE_STORE_UPDATES_H

#include "client-c/src/engine/store/store.h"

enum update_kind {
    UPDATE_ADD = SAVESLOT_ADD,
    UPDATE_SET = SAVESLOT_SET,
    UPDATE_MAX = SAVESLOT_MAX,
    UPDATE_MIN = SAVESLOT_MIN,
    UPDATE_UNLOCK,
    UPDATE_NOTE,
    UPDATE_SETTING
};

struct update {
    enum update_kind kind;
    const char *name;
    const char *part; /* a stat's scope, a journal's entry or a setting's JSON; else "" */
    double value;     /* for a note, the entry's state */
    int64_t times;
};

/* One that is still in the handle's queue. */
struct queued_update {
    struct queued_update *next;
    struct update update;
    char texts[];
};

/* To six decimal places, as the server keeps it. */
double saveslot_update_round(double value);
/* The result of a stat's operation, made `times` times, on a value that it has. */
double saveslot_update_operate(const struct update *update, double old);
/* From a row that starts with kind, name, part, value and a count. */
struct update saveslot_update_of(const struct row *row);

void saveslot_update_store(struct task *task, const struct update *update);

#endif
