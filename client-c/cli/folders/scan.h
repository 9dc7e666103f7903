/* Lists the files of a save on disk, in a way that shows whether it has been touched since. */
#ifndef SAVESLOT_CLI_FOLDERS_SCAN_H
#define SAVESLOT_CLI_FOLDERS_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* The tool's own temporary files start with this, and are never part of a save. */
#define STAGING_PREFIX ".saveslot-"

struct scanned_file {
    const char *disk_path;
    const char *path; /* below the root; "" for the root itself */
    struct stat status;
};

struct scan {
    struct scanned_file *files; /* all but folders, sorted by path; links are not followed */
    size_t count;
    int64_t newest_ms; /* the latest change that is not dated in the future, by the wall clock */
};

/* Honours --exclude, and leaves out the tool's own folder. */
struct scan scan_tree(const char *root);
bool scans_are_equal(const struct scan *first, const struct scan *second);
bool is_untouched(const struct stat *before, const struct stat *now);
int64_t wall_clock_ms(void);

#endif
