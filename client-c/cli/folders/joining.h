/* Sorts the files of a conflict by who changed them, to put the question and for --merge. */
#ifndef SAVESLOT_CLI_FOLDERS_JOINING_H
#define SAVESLOT_CLI_FOLDERS_JOINING_H

#include "client-c/cli/folders/verdict.h"

struct joining {
    struct names here, there; /* changed on that side alone */
    struct names contested;   /* changed on both, or in doubt here */
    bool is_possible;         /* the two can be joined, given an answer for those */
};

struct joining joining_find(const struct comparison *comparison);
/* The files that keep their local state. */
struct names joining_spared(const struct joining *joining, bool with_contested);

#endif
