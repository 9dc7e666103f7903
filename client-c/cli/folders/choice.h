/* Puts a conflict to the player. */
#ifndef SAVESLOT_CLI_FOLDERS_CHOICE_H
#define SAVESLOT_CLI_FOLDERS_CHOICE_H

#include "client-c/cli/folders/joining.h"

enum side {
    SIDE_UNDECIDED,
    SIDE_LOCAL,
    SIDE_SERVER,
    SIDE_BOTH,
};

/* From --keep. Fails on a word that names no side. */
enum side side_given(void);
/*
 * From --keep or the terminal. With `will_join`, the answer is only for the contested files. With
 * no answer it ends the program, with EXIT_CONFLICT.
 */
enum side choose_side(const struct comparison *comparison, const struct joining *joining,
                      bool will_join);

#endif
