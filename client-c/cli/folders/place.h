/* Where a save is on this device, and which of the files there belong to it. */
#ifndef SAVESLOT_CLI_FOLDERS_PLACE_H
#define SAVESLOT_CLI_FOLDERS_PLACE_H

#include <jansson.h>
#include <stdbool.h>

struct place {
    const char *root; /* an absolute path with no links; NULL for a stream */
    const char *name; /* of the one file in `root` that is the save; NULL if the folder is */

    /* Arrays of globs. Each may be NULL. */
    json_t *excludes, *includes, *drops;
    bool follows_links;
};

/* `path` is absolute, and has no links. */
struct place place_at(const char *path, bool is_file);
/* That path again. NULL for a stream. */
const char *place_path(const struct place *place);
/* Resolves links in as much of `path` as exists. */
const char *absolute_path(const char *path);
/* Text that differs for a folder that was removed and made again. */
const char *place_identity(const struct place *place);

/* Adds the filters of the command line to those that it has. */
void place_add_options(struct place *place);

/* Each takes a name below the root. */
bool place_excludes(const struct place *place, const char *name);
/* Excluded, or not among the includes. */
bool place_filters(const struct place *place, const char *name);
bool place_drops(const struct place *place, const char *name);
/* Whether it is a file that the system leaves in any folder, such as .DS_Store. */
bool is_junk(const char *name);
/* A glob matches the name or a folder above it, at any depth unless it starts with "./" or "/". */
bool glob_matches(const char *glob, const char *name);

#endif
