/* Which of a slot's unsent changes are worth sending, and how each is put to the server. Pure. */
#ifndef SAVESLOT_RULES_CHANGES_H
#define SAVESLOT_RULES_CHANGES_H

#include "saveslot.h"

enum {
    MAX_UNSENT_MILESTONES = 10 /* in a slot */
};

/* A save or a deletion that the server has not acknowledged. */
struct unsent {
    const saveslot_version *version;
    const saveslot_version *parent; /* what it continues, replaces or deletes; or NULL */
    int64_t made_ms;
    bool settles;    /* it is a choice or a merge of a conflict's sides */
    bool is_frozen;  /* it may have reached the server, so it must be repeated as it was */
    bool is_refused; /* the server has said that it won't take it */
};

/*
 * Whether `earlier` need never be sent, now that `later` follows it. A milestone is a save that the
 * player may want back from history: the last of a playthrough, of a build, or of a sitting.
 */
bool saveslot_supersedes(struct unsent later, struct unsent earlier, bool keeps_milestones);

struct sending {
    struct unsent change;
    bool parent_was_head;
    bool is_given_up;           /* a later change deletes it, replaces it or chooses another side */
    const char *const *settled; /* the revs of the sides that it settles, tombstones included */
    size_t settled_count;
    const char *head; /* the rev of the slot's head, when that was last seen; or NULL */
};

/* The base to name, or NULL for none. */
const char *saveslot_base_for(const struct sending *sending);
/* The game's policy where that may decide, or else SAVESLOT_KEEP_BOTH. */
saveslot_policy saveslot_policy_for(const struct sending *sending, saveslot_policy policy);

#endif
