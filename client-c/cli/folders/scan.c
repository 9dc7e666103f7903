#include "client-c/cli/folders/scan.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/base/buffer.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int64_t to_ms(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

int64_t wall_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return to_ms(now);
}

static bool is_same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

bool is_untouched(const struct stat *before, const struct stat *now)
{
    return before->st_size == now->st_size &&
           memcmp(&before->st_mtim, &now->st_mtim, sizeof now->st_mtim) == 0 &&
           memcmp(&before->st_ctim, &now->st_ctim, sizeof now->st_ctim) == 0;
}

static int compare_files(const void *first, const void *second)
{
    return strcmp(((const struct scanned_file *)first)->path,
                  ((const struct scanned_file *)second)->path);
}

struct scan scan_tree(const char *root)
{
    struct stat home = {0};
    stat(home_folder(), &home);
    size_t root_size = strlen(root);
    struct scan scan = {0};
    struct saveslot_buffer files = {0};
    saveslot_buffer_add(&files, "", 0);

    FTS *walk = fts_open((char *[]){textf("%s", root), NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *disk_path = textf("%s", entry->fts_path);
        const char *path = disk_path + root_size + (disk_path[root_size] == '/');
        if (entry->fts_level > 0 &&
            (strncmp(entry->fts_name, STAGING_PREFIX, strlen(STAGING_PREFIX)) == 0 ||
             option_matches(OPTION_EXCLUDE, path) ||
             (entry->fts_info == FTS_D && is_same_file(entry->fts_statp, &home)))) {
            fts_set(walk, entry, FTS_SKIP);
            continue;
        }
        meter_check_interrupt();
        errno = entry->fts_errno;
        if (errno == ENOENT && entry->fts_level > 0) {
            scan.newest_ms = wall_clock_ms();
            continue;
        }
        if (errno)
            fail_file("read", disk_path);

        int64_t changed_ms = to_ms(entry->fts_statp->st_mtim);
        if (changed_ms > scan.newest_ms && changed_ms <= wall_clock_ms())
            scan.newest_ms = changed_ms;
        if (!S_ISDIR(entry->fts_statp->st_mode))
            saveslot_buffer_add(&files, &(struct scanned_file){disk_path, path, *entry->fts_statp},
                                sizeof(struct scanned_file));
    }
    if (!walk || errno)
        fail_file("read", root);
    fts_close(walk);
    scan.files = keep(files.failed ? NULL : files.bytes);
    scan.count = files.size / sizeof *scan.files;
    qsort(scan.files, scan.count, sizeof *scan.files, compare_files);
    return scan;
}

bool scans_are_equal(const struct scan *first, const struct scan *second)
{
    bool equal = first->count == second->count && first->newest_ms == second->newest_ms;
    for (size_t i = 0; equal && i < first->count; i++)
        equal = strcmp(first->files[i].path, second->files[i].path) == 0 &&
                is_untouched(&first->files[i].status, &second->files[i].status);
    return equal;
}
