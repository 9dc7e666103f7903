/*
 * What to do about one slot, given what was last in common with the server, whether it has changed
 * here since, and what the server holds now. The library and the tool both decide by this. Pure.
 */
#ifndef SAVESLOT_RULES_DECIDE_H
#define SAVESLOT_RULES_DECIDE_H

#include "saveslot.h"

/* What the server says when it is asked for the held version. */
enum standing {
    STANDING_UNASKED,
    STANDING_PAST, /* it is in the slot's history, or once was */
    STANDING_OPEN, /* it is a side of an open conflict */
    STANDING_LOST, /* the server has never heard of it, as after a restore from a backup */
    STANDING_COUNT
};

/* Of the versions, only the fields that the slot list shows are read. */
struct situation {
    const saveslot_version *held; /* the save or tombstone last in common; NULL if there is none */
    bool was_head;                /* it was the slot's head, and not just a side of a conflict */
    bool has_changed;             /* this device has a later save, which it has not sent */
    const saveslot_version *head; /* the slot's row in the server's list; NULL if it has none */
    enum standing standing;
};

enum action {
    ACTION_ASK, /* learn the standing, and decide again */

    /* If nothing has changed here: */
    ACTION_KEEP,
    ACTION_DOWNLOAD,
    ACTION_DELETE,
    ACTION_RESEND,      /* with its own rev as the base: a conflict, if the slot holds another */
    ACTION_RESEND_OVER, /* with the head as the base, since it had already replaced that */

    /* If something has, what sending it on the held version will come to: */
    ACTION_SEND,             /* it becomes the head */
    ACTION_SEND_TO_OWN_SIDE, /* it carries on this device's side of an open conflict */
    ACTION_SEND_AS_CONFLICT,
    ACTION_DROP /* its run has died, so the server would refuse it */
};

enum action saveslot_decide(struct situation situation);

/*
 * Reads the answer to saveslot_get_version(): the version, or else the problem's code. Gives
 * STANDING_UNASKED for a failure that says nothing about the version.
 */
enum standing saveslot_standing(const saveslot_version *version, const char *code);

/* Whether `tombstone` is the death of the run that `save` belongs to. Either may be NULL. */
bool saveslot_is_death_of(const saveslot_version *tombstone, const saveslot_version *save);

#endif
