/* Asks the player which side of a conflict to keep. */
#ifndef SAVESLOT_CLI_FOLDERS_CHOICE_H
#define SAVESLOT_CLI_FOLDERS_CHOICE_H

#include "client-c/cli/folders/merge_plan.h"

enum side {
    SIDE_UNDECIDED,
    SIDE_LOCAL,
    SIDE_SERVER,
    SIDE_BOTH,
};

/* From --keep. Fails on a word that names no side. */
enum side side_given(void);
/*
 * From --keep or the terminal. With `will_merge`, the answer is only for the contested files. With
 * no answer it exits, with EXIT_CONFLICT.
 */
enum side choose_side(const struct comparison *comparison, const struct merge_plan *merge_plan,
                      bool will_merge);

#endif
