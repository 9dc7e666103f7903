#include "client-c/src/host/files.h"
#include "client-c/src/host/modes.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct saveslot_file_lock {
    int file;
};

struct saveslot_file_lock *saveslot_file_lock(const char *path)
{
    struct saveslot_file_lock *lock = malloc(sizeof *lock);
    if (!lock)
        return NULL;
    lock->file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (lock->file >= 0 && flock(lock->file, LOCK_EX | LOCK_NB) == 0)
        return lock;
    int cause = errno == EWOULDBLOCK ? EBUSY : errno;
    if (lock->file >= 0)
        close(lock->file);
    free(lock);
    errno = cause;
    return NULL;
}

void saveslot_file_unlock(struct saveslot_file_lock *lock)
{
    if (lock)
        close(lock->file);
    free(lock);
}

FILE *saveslot_file_open(const char *path, const char *mode)
{
    return fopen(path, mode);
}

FILE *saveslot_file_temporary(const char *folder)
{
    /* /tmp is often held in memory, which is what a temporary file is meant to spare. */
    folder = folder ? folder : getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/saveslot-XXXXXX", folder && *folder ? folder : "/var/tmp") < 0)
        return NULL;
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

bool saveslot_file_seek(FILE *file, uint64_t offset)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0;
}

bool saveslot_file_size(FILE *file, uint64_t *size)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return false;
    *size = (uint64_t)facts.st_size;
    return saveslot_is_regular(facts.st_mode);
}

static bool sync_to_disk(int descriptor)
{
#ifdef F_FULLFSYNC
    /* Apple's fsync() leaves the bytes in the drive's cache. Not every file system has this. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0)
        return true;
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL)
        return false;
#endif
    return fsync(descriptor) == 0;
}

void saveslot_file_begin_flush(FILE *file)
{
#ifdef __GLIBC__
    sync_file_range(fileno(file), 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)file;
#endif
}

bool saveslot_file_flush(FILE *file)
{
    return fflush(file) == 0 && sync_to_disk(fileno(file));
}

bool saveslot_file_remove(const char *path)
{
    return unlink(path) == 0;
}

static bool flush_folder_of(const char *path)
{
    char *copy = strdup(path);
    int folder = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(copy);
    if (folder < 0)
        return false;
    bool flushed = sync_to_disk(folder) || errno == EINVAL; /* not every file system can */
    close(folder);
    return flushed;
}

bool saveslot_file_replace(const char *from, const char *to)
{
    struct stat old;
    if (stat(to, &old) == 0)
        chmod(from, old.st_mode & 0777); /* a file system without permissions refuses */
    return rename(from, to) == 0 && flush_folder_of(to);
}

bool saveslot_make_folder(const char *path)
{
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

#endif
