/*
 * Brings one slot into line with the server's list. Any thread, with the task's client, outside a
 * transaction. Meanwhile the game may save and a round may send, so each step that changes the
 * store first checks that what it was decided on still holds.
 */
#ifndef SAVESLOT_ENGINE_EXCHANGE_PULL_SLOT_H
#define SAVESLOT_ENGINE_EXCHANGE_PULL_SLOT_H

#include "client-c/src/engine/store/slots.h"
#include "client-c/src/rules/decide.h"

/* What is left for a round to do. */
struct follow_up {
    bool needs_sending; /* the server has lost something */
    bool needs_list;    /* what the list named has since been replaced */
};

struct follow_up saveslot_pull_slot(struct task *task, const char *name);
/*
 * The same as a job of a batch, whose later runs get the replies to its earlier ones. The first run
 * sets `news`, which starts at 0, so that the others can tell if those replies are out of date.
 */
struct follow_up saveslot_pull_slot_in_batch(struct task *task, const char *name, int64_t *news);

/* Its parts. */

/* The work on one slot, from its first look at the store to its last. */
struct visit {
    struct task *task;
    struct slot slot;
    int64_t news;                     /* the slot's, when this began */
    const struct copy *stored;        /* what deltas are made against; or NULL */
    const saveslot_versions *history; /* fetched only if the slot has a conflict */
    struct follow_up follow_up;
};

/* The version with its list of files. NULL, with the task failed, if the server won't give it. */
const saveslot_version *saveslot_visit_version(struct visit *visit, const char *rev);
enum standing saveslot_visit_standing(struct visit *visit, const char *rev);
/*
 * Its files' bytes, verified, in the task's memory. Those that the store holds are not fetched, and
 * the rest come as deltas against `stored` where they can.
 */
const void **saveslot_visit_download(struct task *task, const struct copy *stored,
                                     const saveslot_version *version);
/* Downloads the sides of any conflict and shows them, after which the slot counts as examined. */
void saveslot_pull_sides(struct visit *visit);

#endif
