#include "server/base/folder.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    LARGEST_RESERVE_BYTES = 1 << 30
};

bool folder_create(const char *path)
{
    char *partial = strdup(path);
    if (!partial)
        return false;
    for (char *slash = partial; (slash = strchr(slash + 1, '/')) && slash[1];) {
        *slash = '\0';
        mkdir(partial, 0755);
        *slash = '/';
    }
    free(partial);
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void folder_delete(int parent, const char *name)
{
    char path[NAME_MAX + 32];
    snprintf(path, sizeof path, "/proc/self/fd/%d/%s", parent, name);
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

uint64_t folder_free_bytes(const char *path)
{
    struct statvfs disk;
    bool is_known = path && statvfs(path, &disk) == 0 && disk.f_blocks > 0;
    return is_known ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX;
}

uint64_t folder_reserve_bytes(const char *path, uint64_t chosen_bytes)
{
    struct statvfs disk;
    if (chosen_bytes || !path || statvfs(path, &disk) != 0)
        return chosen_bytes;
    uint64_t quarter = (uint64_t)disk.f_blocks * disk.f_frsize / 4;
    return quarter < LARGEST_RESERVE_BYTES ? quarter : LARGEST_RESERVE_BYTES;
}
