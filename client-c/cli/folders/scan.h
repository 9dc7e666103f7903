/* Lists the files of a save on disk, in a way that shows whether it has been touched since. */
#ifndef SAVESLOT_CLI_FOLDERS_SCAN_H
#define SAVESLOT_CLI_FOLDERS_SCAN_H

#include "client-c/cli/folders/listing.h"

struct scan {
    struct listing listing;
    json_t *unsyncable; /* by name: why, or "" if the filters leave it out anyway */
    int64_t started_ms; /* by the wall clock */
    int64_t newest_ms;  /* the latest change that is not dated in the future */
    size_t recalled_hashes;
};

/*
 * Leaves out what the place filters, junk files, and the tool's own folder. A missing place is
 * empty.
 */
struct scan scan_place(const struct place *place);
/* Why scan_place() would exit, such as "cannot be read"; or NULL. */
const char *scan_obstacle(const struct place *place);
/*
 * Whether the scan says nothing of this name: it is filtered, junk, or in or below an unsyncable
 * entry.
 */
bool scan_leaves_out(const struct place *place, const struct scan *scan, const char *name);
bool scan_is_unsyncable(const struct scan *scan, const char *name);
/* The listing, less what the scan leaves out. */
struct listing scan_narrow(const struct place *place, const struct scan *scan,
                           const struct listing *listing);
/* A sentence for each unsyncable entry, up to a few. */
struct names scan_warnings(const struct scan *scan);
void scan_print_warnings(const struct scan *scan);

/* The name of a file that was touched between the two scans, or NULL. */
const char *scans_differ_in(const struct scan *first, const struct scan *second);

#endif
