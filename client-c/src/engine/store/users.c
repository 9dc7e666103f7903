#include "client-c/src/engine/store/users.h"

#include "client-c/src/base/hash.h"
#include "client-c/src/engine/store/folder.h"

#include <string.h>

enum {
    NAME_DIGITS = 24
};

/* Empty if the folder has no owner yet. */
static void read_owner(struct task *task, char owner[NAME_DIGITS + 1])
{
    FILE *file = saveslot_folder_read(task, "user");
    owner[file ? fread(owner, 1, NAME_DIGITS, file) : 0] = '\0';
    if (file)
        fclose(file);
}

void saveslot_users_lock_folder(struct task *task, const char *platform_user)
{
    saveslot_sync *sync = task->sync;
    size_t size = 0;
    const char *user = platform_user ? saveslot_trim(platform_user, " \t\r\n", &size) : NULL;
    char name[SAVESLOT_HASH_BYTES] = "", owner[NAME_DIGITS + 1] = "";
    if (size > 0) {
        saveslot_hash_bytes(user, size, name);
        name[NAME_DIGITS] = '\0';
        read_owner(task, owner);
    }
    if (*owner && strcmp(owner, name) != 0 && !failed(task)) {
        const char *folder =
            saveslot_task_format(&sync->memory, "%s/users/%s", sync->options.folder, name);
        if (saveslot_task_found_memory(task, folder != NULL))
            sync->options.folder = folder;
    }
    saveslot_folder_lock(task);
    if (*name && !*owner) {
        saveslot_folder_write(task, "user.new", name);
        saveslot_folder_rename(task, "user.new", "user");
    }
}
