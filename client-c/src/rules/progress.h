/*
 * Updates to progress, and how they gather into requests. Pure; any thread.
 *
 * Each opening of the store numbers its updates in a series of its own, and a request holds those
 * from `first` to `last`. The server keeps each series' mark, the last number that it has applied,
 * so a request may be sent any number of times, by any copy of the store.
 */
#ifndef SAVESLOT_RULES_PROGRESS_H
#define SAVESLOT_RULES_PROGRESS_H

#include "client-c/src/rules/progress_age.h"

#include <stdbool.h>
#include <stddef.h>

#define MAX_EXACT_INTEGER 9007199254740992.0

enum {
    MAX_REQUEST_ITEMS = 100,
    MAX_REQUEST_UPDATES = 10000 /* the server's limit on `times` */
};

/* These numbers are stored. The first four are those of saveslot_operation. */
enum update_kind {
    UPDATE_ADD,
    UPDATE_SET,
    UPDATE_MAX,
    UPDATE_MIN,
    UPDATE_UNLOCK,
    UPDATE_NOTE,
    UPDATE_SETTING,
    UPDATE_OFFER, /* a stat's value, from a player whom the server has lost */
    UPDATE_KIND_COUNT
};

/* One update, or as an item of a request, several that have the same effect as one. */
struct update {
    enum update_kind kind;
    const char *name;
    const char *part;   /* a stat's scope, a journal's entry or a setting's JSON; else "" */
    double value;       /* of additions, their sum; for a note, the entry's state */
    int64_t times;      /* how many updates it stands for; 0 once the server has refused them */
    struct moment made; /* of an offer, wall_ms is the server's time when it gave the value */
    enum update_kind offered_kind; /* the only kind that had updated an offered stat; else ADD */
    bool begins_request;           /* it ends a state that may have earned an achievement */
};

struct progress_request {
    int64_t first, last;
    int64_t earlier_items; /* in the series' requests before it */
    size_t count;
    struct update items[MAX_REQUEST_ITEMS];
};

static inline bool is_stat(enum update_kind kind)
{
    return kind <= UPDATE_MIN || kind == UPDATE_OFFER;
}

/* The server's name for the kind of a stat's update. */
const char *saveslot_update_operation(enum update_kind kind);
/* To six decimal places, as the server keeps it. */
double saveslot_update_round(double value);
/* The result of a stat's update. `old` is NULL if the stat has no value. */
double saveslot_update_operate(const struct update *update, const double *old);
/* What is left of an item when only some of its updates count. */
void saveslot_update_reduce(struct update *item, int64_t times);

/*
 * Gives the update the next number, and borrows its texts. False if it must begin a new request.
 * Items never move, which lets the server tell what a request has gained since a copy of it came.
 */
bool saveslot_request_add(struct progress_request *request, const struct update *update);
/* Makes it the empty request that follows. */
void saveslot_request_advance(struct progress_request *request);

#endif
