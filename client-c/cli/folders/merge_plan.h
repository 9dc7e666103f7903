/* Sorts the files of a conflict by who changed them, for the prompt and for --merge. */
#ifndef SAVESLOT_CLI_FOLDERS_MERGE_PLAN_H
#define SAVESLOT_CLI_FOLDERS_MERGE_PLAN_H

#include "client-c/cli/folders/verdict.h"

struct merge_plan {
    struct names here, there; /* changed on that side alone */
    struct names contested;   /* changed on both, or in doubt here */
    bool is_possible;         /* the two can be merged, given an answer for those */
};

struct merge_plan merge_plan_make(const struct comparison *comparison);
/* The files that keep their local state. */
struct names merge_plan_spared(const struct merge_plan *merge_plan, bool with_contested);

#endif
