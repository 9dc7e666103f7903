/*
 * A file's name on disk may be any bytes, and a path on the server may not. Such a file goes under
 * a path made from its name, with the name itself in a field beside it. Stored saves depend on
 * both spellings, so neither may change.
 */
#ifndef SAVESLOT_CLI_FOLDERS_NAMES_H
#define SAVESLOT_CLI_FOLDERS_NAMES_H

#include "saveslot.h"

/* The tool's own temporary files start with this, and are never part of a save. */
#define STAGING_PREFIX ".saveslot-"

/* One line of UTF-8, with %XX for the bytes that can't be in one. */
const char *name_encode(const char *name);
/* NULL if the text is NULL, or malformed. */
const char *name_decode(const char *text);
/* The same, and NULL unless it spells a relative path that stays inside its folder. */
const char *name_decode_inside(const char *text);

/* A legal path that no other name has. It is `name` itself, the same pointer, if that will do. */
const char *path_for_name(const char *name);
/* The name that the file's path was made from, if that can be told; otherwise the path. */
const char *name_of_file(const saveslot_file *file);

/* With its dot. NULL for a name such as "saves" or ".dungeon". */
const char *extension_of(const char *path);

#endif
