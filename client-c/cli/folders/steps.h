/*
 * Changes a folder as a plan says, by descriptors opened a folder at a time, so that no link can
 * lead outside the destination.
 */
#ifndef SAVESLOT_CLI_FOLDERS_STEPS_H
#define SAVESLOT_CLI_FOLDERS_STEPS_H

#include "client-c/cli/folders/plan.h"

/* Gives a file the step's time and bits, as far as the disk can store them. */
void give_attributes(int file, const struct step *step);
/* Moves the staged file in, or removes what is there. With `flush`, that is then on the disk. */
void take_step(const struct step *step, const char *staged_path, bool flush);
void touch_file(const struct step *step);

/* Each does nothing if something is in the way. */
void make_empty_folder(struct location at);
void remove_empty_folder(struct location at);
/* Dates each folder that has gained a file like its newest one, for games that sort by that. */
void date_folders(const struct place *place, const struct plan *plan);

#endif
