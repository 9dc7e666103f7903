#include "client-c/src/engine/store/folder.h"

#include "client-c/src/base/paths.h"

#include <errno.h>
#include <string.h>

const char *saveslot_folder_path(struct task *task, const char *name)
{
    return saveslot_task_format(task, "%s/%s", task->sync->options.folder, name);
}

static void check_file(struct task *task, bool succeeded, const char *path)
{
    if (!succeeded && saveslot_task_found_memory(task, errno != ENOMEM))
        saveslot_task_fail(task, SAVESLOT_FILE_ERROR, "%s: %s.", path, strerror(errno));
}

FILE *saveslot_folder_read(struct task *task, const char *name)
{
    const char *path = saveslot_folder_path(task, name);
    FILE *file = path ? saveslot_file_open(path, "rb") : NULL;
    check_file(task, !path || file || errno == ENOENT, path);
    return file;
}

bool saveslot_folder_has(struct task *task, const char *name)
{
    FILE *file = saveslot_folder_read(task, name);
    return file && fclose(file) == 0;
}

void saveslot_folder_rename(struct task *task, const char *from, const char *to)
{
    const char *from_path = saveslot_folder_path(task, from),
               *to_path = saveslot_folder_path(task, to);
    if (saveslot_folder_has(task, from))
        check_file(task, saveslot_file_replace(from_path, to_path), from_path);
}

void saveslot_folder_remove(struct task *task, const char *name)
{
    const char *path = saveslot_folder_path(task, name);
    if (saveslot_folder_has(task, name))
        check_file(task, saveslot_file_remove(path), path);
}

void saveslot_folder_write(struct task *task, const char *name, const char *text)
{
    const char *path = saveslot_folder_path(task, name);
    if (!path)
        return;
    FILE *file = saveslot_file_open(path, "wb");
    check_file(task, file && fputs(text, file) >= 0 && saveslot_file_flush(file), path);
    if (file)
        fclose(file);
}

void saveslot_folder_lock(struct task *task)
{
    saveslot_sync *sync = task->sync;
    const char *lock_path = saveslot_folder_path(task, "lock");
    if (!lock_path)
        return;
    check_file(task, saveslot_make_folders(sync->options.folder), sync->options.folder);
    sync->folder_lock = failed(task) ? NULL : saveslot_file_lock(lock_path);
    if (!sync->folder_lock && errno == EBUSY) {
        saveslot_task_fail(task, SAVESLOT_IN_USE,
                           "Another copy of the game is using the store in %s. Close it first.",
                           sync->options.folder);
    }
    check_file(task, sync->folder_lock != NULL, lock_path);
}
