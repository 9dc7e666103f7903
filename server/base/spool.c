#include "server/base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    EACH_IN_MEMORY_BYTES = (1 << 20) + (64 << 10),
    ALWAYS_IN_MEMORY_BYTES = 16 << 10,
    QUICK_TO_CLOSE_BYTES = 16 << 20,
};

static const char *directory;
static uint64_t reserve_bytes;
static uint64_t max_in_memory_bytes = 96 << 20;
static atomic_size_t in_memory_bytes;
static _Atomic uint64_t on_disk_bytes;

static int open_unlinked(void)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/saveslot-XXXXXX", directory) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}

int spool_use_directory(const char *path)
{
    directory = path;
    int file = open_unlinked();
    return file < 0 ? errno : close(file);
}

void spool_keep_free(uint64_t bytes)
{
    reserve_bytes = bytes;
}

void spool_limit_memory(uint64_t bytes)
{
    if (bytes < max_in_memory_bytes)
        max_in_memory_bytes = bytes;
}

/*
 * Looks at the disk once for each mebibyte that a file grows. Spools that have taken half of its
 * room leave the rest to the database, which may share it. That passes, so it is EAGAIN.
 */
static int check_disk(const struct spool *spool, uint64_t offset, size_t size)
{
    struct statvfs disk;
    if (offset >> 20 == (offset + size) >> 20 || fstatvfs(spool->file, &disk) != 0 ||
        disk.f_blocks == 0)
        return 0;
    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (free_bytes < reserve_bytes + size)
        return ENOSPC;
    return on_disk_bytes - spool->disk_bytes > free_bytes ? EAGAIN : 0;
}

static void write_at(struct spool *spool, uint64_t offset, const char *bytes, size_t size)
{
    if (!spool->error)
        spool->error = check_disk(spool, offset, size);
    if (offset + size > spool->disk_bytes) {
        on_disk_bytes += offset + size - spool->disk_bytes;
        spool->disk_bytes = offset + size;
    }
    while (size > 0 && !spool->error) {
        ssize_t written = pwrite(spool->file, bytes, size, (off_t)offset);
        if (written < 0) {
            spool->error = errno;
            return;
        }
        bytes += written;
        offset += (uint64_t)written;
        size -= (size_t)written;
    }
}

static void free_memory(struct spool *spool)
{
    in_memory_bytes -= spool->memory.capacity;
    buffer_free(&spool->memory);
}

void spool_expect(struct spool *spool, uint64_t size)
{
    struct buffer *memory = &spool->memory;
    if (spool->on_disk || spool->error || size <= memory->capacity - memory->size)
        return;

    uint64_t total = spool->size + size;
    if (total <= ALWAYS_IN_MEMORY_BYTES ||
        (total <= EACH_IN_MEMORY_BYTES && in_memory_bytes < max_in_memory_bytes)) {
        size_t capacity = memory->capacity;
        if (!buffer_reserve(memory, (size_t)size))
            spool->error = ENOMEM;
        in_memory_bytes += memory->capacity - capacity;
        return;
    }
    spool->file = open_unlinked();
    spool->on_disk = spool->file >= 0;
    spool->error = spool->on_disk ? 0 : errno;
    write_at(spool, 0, memory->bytes, memory->size);
    free_memory(spool);
}

void spool_append(struct spool *spool, const void *bytes, size_t size)
{
    spool_expect(spool, size);
    if (spool->error || size == 0)
        return;
    if (spool->on_disk)
        write_at(spool, spool->size, bytes, size);
    else
        buffer_append(&spool->memory, bytes, size);
    spool->size += size;
}

void spool_overwrite(struct spool *spool, uint64_t offset, const void *bytes, size_t size)
{
    if (spool->on_disk)
        write_at(spool, offset, bytes, size);
    else if (!spool->error)
        memcpy(spool->memory.bytes + offset, bytes, size);
}

void spool_join(struct spool *spool, struct spool *tail)
{
    spool->tail = tail;
    spool->size += tail->size;
}

void spool_empty(struct spool *spool)
{
    spool->size = spool->memory.size = 0;
}

static void *close_file(void *file)
{
    close((int)(intptr_t)file);
    return NULL;
}

/* Dropping a file's pages can take a millisecond for each MiB, and the caller may be the event
 * loop. */
static void discard_file(const struct spool *spool)
{
    pthread_t thread;
    void *file = (void *)(intptr_t)spool->file; // NOLINT(performance-no-int-to-ptr): never followed
    if (spool->disk_bytes > QUICK_TO_CLOSE_BYTES &&
        pthread_create(&thread, NULL, close_file, file) == 0)
        pthread_detach(thread);
    else
        close(spool->file);
}

void spool_free(struct spool *spool)
{
    free_memory(spool);
    if (spool->on_disk)
        discard_file(spool);
    if (spool->disk_bytes)
        on_disk_bytes -= spool->disk_bytes;
    *spool = (struct spool){0};
}

struct span spool_span(struct spool *spool)
{
    return (struct span){spool, 0, spool->size};
}

static bool read_own(struct spool *spool, uint64_t offset, void *bytes, size_t size)
{
    if (spool->error || size == 0)
        return !spool->error;
    if (!spool->on_disk)
        memcpy(bytes, spool->memory.bytes + offset, size);
    else if (pread(spool->file, bytes, size, (off_t)offset) != (ssize_t)size)
        spool->error = EIO;
    return !spool->error;
}

bool spool_read(struct spool *spool, uint64_t offset, void *bytes, size_t size)
{
    uint64_t own_size = spool->size - (spool->tail ? spool->tail->size : 0);
    if (!spool->tail || offset + size <= own_size)
        return read_own(spool, offset, bytes, size);
    size_t own = offset < own_size ? (size_t)(own_size - offset) : 0;
    if (read_own(spool, offset, bytes, own) &&
        !read_own(spool->tail, offset + own - own_size, (char *)bytes + own, size - own))
        spool->error = spool->tail->error;
    return !spool->error;
}

const char *span_view(struct span span, uint64_t offset, size_t max_size, struct buffer *scratch,
                      size_t *size)
{
    struct spool *spool = span.spool;
    *size = span.size - offset < max_size ? (size_t)(span.size - offset) : max_size;
    if (spool->error)
        return NULL;
    if (*size == 0)
        return "";
    if (!spool->on_disk && !spool->tail)
        return spool->memory.bytes + span.offset + offset;

    char *bytes = buffer_reserve(scratch, *size);
    if (!bytes)
        spool->error = ENOMEM;
    return spool_read(spool, span.offset + offset, bytes, *size) ? bytes : NULL;
}

void span_copy(struct span span, struct spool *destination)
{
    struct buffer scratch = {0};
    size_t size;
    for (uint64_t offset = 0; offset < span.size && !destination->error; offset += size) {
        const char *bytes = span_view(span, offset, 256 << 10, &scratch, &size);
        if (bytes)
            spool_append(destination, bytes, size);
        else
            destination->error = span.spool->error;
    }
    buffer_free(&scratch);
}
