/* Locks that show other commands that `run` has a game going at a path. */
#ifndef SAVESLOT_CLI_FOLDERS_PLAYING_H
#define SAVESLOT_CLI_FOLDERS_PLAYING_H

#include <stdbool.h>

enum playing {
    PLAYING_NOT,
    PLAYING_BACKGROUND, /* its command has ended, but something that it started has not */
    PLAYING_COMMAND,
};

/* Marks the path, for this process and its children. False if another's command is running. */
bool playing_begin(const char *path);
void playing_command_ended(void);
/* What other processes have marked. */
enum playing playing_at(const char *path);

#endif
