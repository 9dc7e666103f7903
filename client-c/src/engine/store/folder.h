/* The files in the store's folder, by their names. Any thread that holds the store's lock. */
#ifndef SAVESLOT_ENGINE_STORE_FOLDER_H
#define SAVESLOT_ENGINE_STORE_FOLDER_H

#include "client-c/src/engine/base/handle.h"

/* Makes the folder, and keeps other processes out of it until the store is closed. */
void saveslot_folder_lock(struct task *task);

const char *saveslot_folder_path(struct task *task, const char *name);
/* NULL if there is none. One that is there but won't open fails the task. */
FILE *saveslot_folder_read(struct task *task, const char *name);
bool saveslot_folder_has(struct task *task, const char *name);
/* Returns once the text is on the disk. */
void saveslot_folder_write(struct task *task, const char *name, const char *text);
/* Does nothing if there is no such file. */
void saveslot_folder_rename(struct task *task, const char *from, const char *to);
/* Does nothing if there is no such file. */
void saveslot_folder_remove(struct task *task, const char *name);

#endif
