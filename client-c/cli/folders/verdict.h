/*
 * Says what `sync` should do. The library's rules (src/rules/decide.h) judge the versions; this
 * adds what only a folder's files can show.
 */
#ifndef SAVESLOT_CLI_FOLDERS_VERDICT_H
#define SAVESLOT_CLI_FOLDERS_VERDICT_H

#include "client-c/cli/folders/doubts.h"

enum verdict {
    VERDICT_NO_SAVE, /* on either side */
    VERDICT_IN_STEP,
    VERDICT_SEND,
    VERDICT_FETCH,      /* the head, or its deletion */
    VERDICT_RUN_OVER,   /* the same, though the folder has unsent changes */
    VERDICT_KEEP_LOCAL, /* the folder's side of a conflict wins, as the head's run has died */
    VERDICT_CHOOSE,     /* only the player can say */
};

struct comparison {
    /* Given: */
    struct session *session;
    const char *slot;
    struct tracking tracking;
    struct changes changes;
    struct notes notes;
    const saveslot_version *row; /* in the slot list, perhaps a tombstone; NULL if there is none */
    bool is_confirmed;           /* the player has chosen to keep the files that were in doubt */

    /* Found: */
    enum verdict verdict;
    const char *reason;                /* a sentence, for VERDICT_CHOOSE */
    const saveslot_version *head;      /* with its files; NULL if the slot holds no save */
    const saveslot_version *base;      /* for sending the folder, or NULL */
    const saveslot_version *continued; /* whose playthrough the folder carries on, or NULL */
    const saveslot_version *side;      /* the open conflict that the folder last sent, or NULL */
    bool has_history; /* the head and the folder both come from what it last synced */
    struct doubts doubts;
};

void judge(struct comparison *comparison);

/* A tombstone for a version, in place of the server's own, which may have expired. */
const saveslot_version *deletion_of(const saveslot_version *version, bool is_death);

#endif
