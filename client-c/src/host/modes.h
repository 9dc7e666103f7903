/* What both platforms read alike from a file's mode. For host/ only. */
#ifndef SAVESLOT_HOST_MODES_H
#define SAVESLOT_HOST_MODES_H

#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>

/* If not, errno is EISDIR or EINVAL. */
static inline bool saveslot_is_regular(unsigned mode)
{
    if ((mode & S_IFMT) == S_IFREG)
        return true;
    errno = (mode & S_IFMT) == S_IFDIR ? EISDIR : EINVAL;
    return false;
}

#endif
