/* Carries out a verdict, with the code that `put` and `get` use to move files. */
#ifndef SAVESLOT_CLI_FOLDERS_ACTING_H
#define SAVESLOT_CLI_FOLDERS_ACTING_H

#include "client-c/cli/folders/choice.h"

/* The result so far of one `sync`. It looks at the folder again for as long as it is not `done`. */
struct outcome {
    bool merges;

    bool done;
    bool has_moved_files;
    const saveslot_version *version; /* that the folder holds; NULL if there is no save */
    int conflicts;                   /* that are still open */

    enum side answer;     /* once the player has given one */
    bool has_merged;      /* the head's files are in, and the folder's own are yet to be sent */
    bool overrules_head;  /* in some file, so the head must be kept as the loser of a conflict */
    const char *own_side; /* the rev of the open conflict that the merge settles, or NULL */
};

void act(struct comparison *comparison, struct outcome *outcome);
/* Tells the server of a run whose game erased its save, if one is noted. True if one was. */
bool report_any_death(struct session *session, const char *slot, const struct tracking *tracking);
/* Tells it again, if it has gone back to a backup from before a death. True if it had. */
bool repeat_any_death(const struct comparison *comparison);

#endif
