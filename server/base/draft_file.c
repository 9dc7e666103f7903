#include "server/base/draft_file.h"

#include "server/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char draft_path[PATH_MAX + 16];

static void remove_draft_and_exit(int signal_number)
{
    unlink(draft_path);
    _exit(128 + signal_number);
}

int draft_file_open(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        log_line("cannot write %s: it exists, and is not an ordinary file", path);
        return -1;
    }
    snprintf(draft_path, sizeof draft_path, "%s.partial-XXXXXX", path);
    int draft = mkostemp(draft_path, O_CLOEXEC);
    if (draft < 0) {
        log_line("cannot write %s: %s", path, strerror(errno));
        return -1;
    }
    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        if (signal(fatal_signals[i], remove_draft_and_exit) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN);
    return draft;
}

static bool sync_folder(void)
{
    char path[sizeof draft_path];
    int folder = open(dirname(memcpy(path, draft_path, sizeof path)), O_RDONLY | O_CLOEXEC);
    bool is_synced = folder >= 0 && fsync(folder) == 0;
    if (folder >= 0)
        close(folder);
    return is_synced;
}

bool draft_file_close(int draft, const char *path, bool is_whole)
{
    bool is_placed =
        is_whole && fsync(draft) == 0 && rename(draft_path, path) == 0 && sync_folder();
    if (is_whole && !is_placed)
        log_line("cannot write %s: %s", path, strerror(errno));
    if (!is_placed)
        unlink(draft_path);
    close(draft);
    return is_placed;
}
