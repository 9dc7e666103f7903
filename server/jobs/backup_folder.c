#include "server/jobs/backup_folder.h"

#include "server/base/clock.h"
#include "server/base/folder.h"
#include "server/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* The disk may be the database's, and a backup must never be why a save is refused. */
    SPARE_RESERVES = 2,
    WATCH_INTERVAL_MS = 20,
};

struct backup_name backup_name_for(time_t night)
{
    struct backup_name name;
    strftime(name.text, sizeof name.text, "nightly-%F.backup", gmtime_r(&night, &(struct tm){0}));
    return name;
}

static int is_backup(const struct dirent *entry)
{
    return fnmatch("nightly-???[0-9]-?[0-9]-?[0-9].backup", entry->d_name, 0) == 0;
}

bool backup_folder_open(struct backup_folder *folder, const char *path, uint64_t min_free_bytes)
{
    *folder = (struct backup_folder){.path = path,
                                     .spare_bytes = SPARE_RESERVES *
                                                    folder_reserve_bytes(path, min_free_bytes),
                                     .descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    folder->count = scandir(path, &folder->backups, is_backup, alphasort);
    if (folder->count < 0)
        log_line("cannot read the backups in %s: %s", path, strerror(errno));
    return folder->count >= 0;
}

void backup_folder_close(struct backup_folder *folder)
{
    for (int i = 0; i < folder->count; i++)
        free(folder->backups[i]);
    free(folder->backups);
    if (folder->descriptor >= 0)
        close(folder->descriptor);
}

uint64_t backup_folder_size_of(const struct backup_folder *folder, const char *name)
{
    struct stat file;
    return fstatat(folder->descriptor, name, &file, 0) == 0 ? (uint64_t)file.st_size : 0;
}

bool backup_folder_has_room(const struct backup_folder *folder, uint64_t size)
{
    return folder_free_bytes(folder->path) >= folder->spare_bytes + size;
}

bool backup_folder_require_room(const struct backup_folder *folder, uint64_t size)
{
    bool has_room = backup_folder_has_room(folder, size);
    if (!has_room)
        log_line("there is no room in %s, where %" PRIu64 " MiB must stay free for saves: "
                 "--backup-folder can name a larger disk",
                 folder->path, folder->spare_bytes >> 20);
    return has_room;
}

bool backup_folder_await(const struct backup_folder *folder, pid_t child,
                         const atomic_bool *stopping)
{
    int status = -1;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        if (*stopping || !backup_folder_require_room(folder, 0)) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            return false;
        }
        clock_sleep_ms(WATCH_INTERVAL_MS);
    }
    return status == 0;
}
