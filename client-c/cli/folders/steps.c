#include "client-c/cli/folders/steps.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/folders/names.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum opening {
    ONLY_OPEN,
    CREATE,
    CREATE_AND_FLUSH,
};

/*
 * Makes a read-only folder writable. Returns the mode for restore_mode(), or 0 if it was already.
 */
static mode_t allow_changes(int folder)
{
    struct stat status;
    if (fstat(folder, &status) != 0 || status.st_mode & S_IWUSR)
        return 0;
    mode_t mode = status.st_mode & 07777;
    return fchmod(folder, mode | S_IWUSR) == 0 ? mode : 0;
}

static void restore_mode(int folder, mode_t mode)
{
    if (mode)
        fchmod(folder, mode);
}

static bool make_folder_in(int folder, const char *name)
{
    mode_t mode = allow_changes(folder);
    bool made = mkdirat(folder, name, 0777) == 0;
    restore_mode(folder, mode);
    return made;
}

/* Opens the folder that holds the last part of the path, and points *name at that part; or -1. */
static int open_parent(struct location at, enum opening opening, const char **name)
{
    int folder = open(at.root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char *part = textf("%s", at.path);
    for (char *slash; folder >= 0 && (slash = strchr(part, '/')); part = slash + 1) {
        *slash = '\0';
        if (opening != ONLY_OPEN && make_folder_in(folder, part) && opening == CREATE_AND_FLUSH)
            fsync(folder);
        int inner = openat(folder, part, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        close(folder);
        folder = inner;
    }
    *name = part;
    return folder;
}

static int open_existing(struct location at)
{
    const char *name;
    int folder = open_parent(at, ONLY_OPEN, &name);
    if (folder < 0)
        return -1;
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    return file;
}

static void set_time(int file, int64_t time_us)
{
    int64_t fraction_us = (time_us % 1000000 + 1000000) % 1000000;
    futimens(file, (struct timespec[2]){{.tv_nsec = UTIME_OMIT},
                                        {(time_us - fraction_us) / 1000000, fraction_us * 1000}});
}

void give_attributes(int file, const struct step *step)
{
    struct stat status = {.st_mode = step->mode};
    if (!step->exists && fstat(file, &status) != 0)
        return;
    mode_t mode = status.st_mode & 0777;
    const struct entry *wanted = step->wanted;
    if (wanted->modified_us) {
        mode = wanted->bits & BIT_READ_ONLY ? mode & ~0222U : mode | S_IWUSR;
        mode = wanted->bits & BIT_EXECUTABLE ? mode | (mode & 0444) >> 2 : mode & ~0111U;
        set_time(file, wanted->modified_us);
    }
    fchmod(file, mode);
}

void touch_file(const struct step *step)
{
    int file = open_existing(step->at);
    if (file < 0)
        return;
    give_attributes(file, step);
    close(file);
}

/* A followed link, or a mount, may lead to another disk. */
static bool copy_across(const struct step *step, const char *staged_path, int folder,
                        const char *name)
{
    const char *partial = STAGING_PREFIX "incoming";
    unlinkat(folder, partial, 0);
    int source = open(staged_path, O_RDONLY | O_CLOEXEC);
    int target = openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (source < 0 || target < 0 || !copy_stream(source, target, UINT64_MAX))
        fail_file("write", location_path(step->at));
    close(source);
    give_attributes(target, step);
    return fsync(target) == 0 && close(target) == 0 &&
           renameat(folder, partial, folder, name) == 0 && fsync(folder) == 0;
}

static int remove_if_folder(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return rmdir(path);
}

static bool move_in(const struct step *step, const char *staged_path, int folder, const char *name)
{
    if (!step->exists)
        nftw(location_path(step->at), remove_if_folder, 16, FTW_DEPTH | FTW_PHYS);
    return renameat(AT_FDCWD, staged_path, folder, name) == 0 ||
           (errno == EXDEV && copy_across(step, staged_path, folder, name));
}

void take_step(const struct step *step, const char *staged_path, bool flush)
{
    const char *name;
    int folder = open_parent(step->at,
                             !step->wanted ? ONLY_OPEN
                             : flush       ? CREATE_AND_FLUSH
                                           : CREATE,
                             &name);
    if (folder < 0)
        fail_file("open the folder of", location_path(step->at));
    mode_t mode = allow_changes(folder);
    bool done =
        step->wanted ? move_in(step, staged_path, folder, name) : unlinkat(folder, name, 0) == 0;
    restore_mode(folder, mode);
    if (!done)
        fail_file(step->wanted ? "replace" : "remove", location_path(step->at));
    if (flush && fsync(folder) != 0)
        fail_file("write", location_path(step->at));
    close(folder);
    if (!step->wanted && strchr(step->at.path, '/'))
        remove_empty_folder((struct location){step->at.root, folder_of(step->at.path)});
}

void make_empty_folder(struct location at)
{
    const char *name;
    int folder = open_parent(at, CREATE, &name);
    if (folder < 0)
        return;
    make_folder_in(folder, name);
    close(folder);
}

/* Folders that this empties go too. */
void remove_empty_folder(struct location at)
{
    for (bool removed = true; removed && strcmp(at.path, ".") != 0; at.path = folder_of(at.path)) {
        const char *name;
        int folder = open_parent(at, ONLY_OPEN, &name);
        if (folder < 0)
            return;
        mode_t mode = allow_changes(folder);
        removed = unlinkat(folder, name, AT_REMOVEDIR) == 0;
        restore_mode(folder, mode);
        close(folder);
    }
}

void date_folders(const struct place *place, const struct plan *plan)
{
    json_t *newest = keep(json_object());
    for (size_t i = 0; i < plan->count; i++)
        for (const char *name = plan->steps[i].name, *end = name; (end = strchr(end + 1, '/'));)
            json_object_setn_new_nocheck(newest, name, (size_t)(end - name), json_integer(0));
    for (size_t i = 0; i < plan->wanted.count && json_object_size(newest) > 0; i++) {
        const struct entry *file = &plan->wanted.files[i];
        for (const char *end = file->name; (end = strchr(end + 1, '/'));) {
            json_t *time_us = json_object_getn(newest, file->name, (size_t)(end - file->name));
            if (time_us && file->modified_us > json_integer_value(time_us))
                json_integer_set(time_us, file->modified_us);
        }
    }
    const char *name;
    const json_t *time_us;
    json_object_foreach (newest, name, time_us) {
        int folder = json_integer_value(time_us) ? open_existing(locate(place, name)) : -1;
        if (folder < 0)
            continue;
        set_time(folder, json_integer_value(time_us));
        close(folder);
    }
}
