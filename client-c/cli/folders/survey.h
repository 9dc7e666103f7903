/* Compares a folder, what it last synced and the slot's head, and says what `sync` should do. */
#ifndef SAVESLOT_CLI_FOLDERS_SURVEY_H
#define SAVESLOT_CLI_FOLDERS_SURVEY_H

#include "client-c/cli/folders/scan.h"
#include "client-c/cli/folders/tracking.h"

enum verdict {
    VERDICT_NO_SAVE, /* on either side */
    VERDICT_IN_STEP,
    VERDICT_SEND,
    VERDICT_FETCH,  /* the head, or its deletion */
    VERDICT_CHOOSE, /* only the player can say */
};

struct survey {
    /* Given: */
    const char *slot, *root;
    struct tracking tracking;
    struct scan scan;
    const saveslot_version *head; /* NULL if the slot holds no save */
    bool same_folder;             /* it has not been emptied, made anew or loaded over since */

    /* Found: */
    enum verdict verdict;
    const char *reason;             /* a sentence, for VERDICT_CHOOSE */
    const saveslot_version *base;   /* what the folder's files continue, or NULL */
    const saveslot_version *branch; /* the open conflict that the folder last sent, or NULL */
    uint64_t size;
};

void survey_judge(struct session *session, struct survey *survey);

/* Text that differs for a folder that was removed and made again. */
const char *folder_identity(const char *root);

#endif
