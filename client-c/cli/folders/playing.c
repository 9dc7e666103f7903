#include "client-c/cli/folders/playing.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Bytes of the lock file. */
enum {
    COMMAND_BYTE,    /* one holder */
    BACKGROUND_BYTE, /* shared, since a launcher may outlive many sessions */
};

static int own_lock = -1;

static const char *lock_path(const char *path)
{
    return textf("%s/playing/%s", home_folder(), name_for(path));
}

static bool set_lock(off_t byte, short type)
{
    return fcntl(own_lock, F_OFD_SETLK,
                 &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) == 0;
}

bool playing_begin(const char *path)
{
    const char *file = lock_path(path);
    if (saveslot_make_folders(folder_of(file)))
        own_lock = open(file, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool locked =
        own_lock >= 0 && set_lock(COMMAND_BYTE, F_WRLCK) && set_lock(BACKGROUND_BYTE, F_RDLCK);
    if (!locked && errno != EAGAIN)
        fail_file("lock", file);
    return locked;
}

void playing_command_ended(void)
{
    set_lock(COMMAND_BYTE, F_UNLCK);
}

static bool is_locked(int file, off_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

enum playing playing_at(const char *path)
{
    int file = own_lock >= 0 ? own_lock : open(lock_path(path), O_RDWR | O_CLOEXEC);
    if (file < 0)
        return PLAYING_NOT;
    enum playing playing = is_locked(file, COMMAND_BYTE)      ? PLAYING_COMMAND
                           : is_locked(file, BACKGROUND_BYTE) ? PLAYING_BACKGROUND
                                                              : PLAYING_NOT;
    if (file != own_lock)
        close(file);
    return playing;
}
