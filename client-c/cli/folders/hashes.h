/*
 * The hashes of a folder's files, kept so that one whose size and times are unchanged need not be
 * read again. It is only a cache: what is about to be replaced or removed is always read.
 */
#ifndef SAVESLOT_CLI_FOLDERS_HASHES_H
#define SAVESLOT_CLI_FOLDERS_HASHES_H

#include "client-c/cli/folders/scan.h"

/* Fills in the hashes that the file at `path` knows. */
void hashes_recall(const char *path, struct scan *scan);
/* Stores the scan's hashes, if it now has more that can be trusted than it recalled. */
void hashes_store(const char *path, const struct scan *scan);

#endif
