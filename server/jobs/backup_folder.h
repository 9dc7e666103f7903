/* The folder of nightly backups, and the room on its disk. Any thread. Failures are logged. */
#ifndef SERVER_JOBS_BACKUP_FOLDER_H
#define SERVER_JOBS_BACKUP_FOLDER_H

#include <dirent.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

struct backup_folder {
    const char *path; /* borrowed */
    int descriptor;
    uint64_t spare_bytes;    /* what work in the folder must leave free */
    struct dirent **backups; /* oldest first, as they were when it was opened */
    int count;
};

struct backup_name {
    char text[32];
};

struct backup_name backup_name_for(time_t night);

/* `min_free_bytes` is --min-free. Close the folder whether or not this succeeds. */
bool backup_folder_open(struct backup_folder *folder, const char *path, uint64_t min_free_bytes);
void backup_folder_close(struct backup_folder *folder);

/* 0 if there is no such file. */
uint64_t backup_folder_size_of(const struct backup_folder *folder, const char *name);
bool backup_folder_has_room(const struct backup_folder *folder, uint64_t size);
/* The same, saying so if there is none. */
bool backup_folder_require_room(const struct backup_folder *folder, uint64_t size);
/*
 * Whether a child that writes in the folder, and may be -1, ends in success. It is killed if the
 * room runs out, or once `stopping` is set.
 */
bool backup_folder_await(const struct backup_folder *folder, pid_t child,
                         const atomic_bool *stopping);

#endif
