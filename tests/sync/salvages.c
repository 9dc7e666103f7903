/* A salvage that begins in mid-session, and is stopped by a full disk or a kill. */
#include "tests/sync/devices.h"

#ifndef _WIN32

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The store first needs this table when a save supersedes an unsent one. */
#define HIDDEN_DAMAGE "DROP TABLE refused_uploads"

/* A limit on the size of files stands in for a full disk. */
static void set_disk_full(bool is_full)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){is_full ? 1 : RLIM_INFINITY, RLIM_INFINITY});
}

TEST(a_salvage_that_fails_at_first_keeps_what_the_game_has_seen)
{
    struct device *a = device_new(.no_threads = true), *b = device_beside(a, "b");
    play(b, "a", "seen");
    device_shut(a);
    tamper(a->options.folder, HIDDEN_DAMAGE);
    device_open(a);
    sync_ok(a);
    expect_load(a->sync, "a", "seen");
    play(b, "a", "unseen");
    sync_ok(a);

    save(a->sync, "other", "one");
    set_disk_full(true);
    saveslot_status status = write_text(a->sync, "other", "two", 0);
    set_disk_full(false);
    expect_status(a->sync, status, SAVESLOT_FILE_ERROR);
    ck_assert(file_exists(textf("%s/salvage.db", a->options.folder)));

    ok(a->sync, saveslot_sync_delete(a->sync, "a"));
    sync_ok(a);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "unseen");
    save(a->sync, "other", "two");
}

static int fatal_rename; /* counted from 1; or 0 for none */

/* It takes the place of the C library's. */
int mortal_rename(const char *from, const char *to) __asm__("rename")
    __attribute__((visibility("default")));
int mortal_rename(const char *from, const char *to)
{
    if (fatal_rename > 0) {
        set_disk_full(false);
        if (--fatal_rename == 0)
            raise(SIGKILL);
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

static const int fatal_renames[] = {1, 2, 3};

/* The disk is full as the damaged database closes, so the last save is only in its log. */
TEST_EACH(a_kill_between_a_salvages_renames_loses_no_save, fatal_renames)
{
    const char *folder = temp_folder();
    saveslot_sync_close(open_store(.folder = folder));
    tamper(folder, HIDDEN_DAMAGE);
    pid_t game = fork();
    if (game == 0) {
        saveslot_sync *sync = open_store(.folder = folder, .no_threads = true);
        save(sync, "a", "acknowledged");
        save(sync, "other", "one");
        fatal_rename = fatal_renames[row];
        set_disk_full(true);
        _exit(write_text(sync, "other", "two", 0));
    }
    int ending;
    ck_assert(waitpid(game, &ending, 0) == game && WIFSIGNALED(ending));
    saveslot_sync *sync = open_store(.folder = folder);
    expect_load(sync, "a", "acknowledged");
    saveslot_sync_close(sync);
}

#endif
