#include "server/db/programs.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OLDEST_VERSION = 15,
    NEWEST_VERSION = 40,
    LEFTOVER_WAIT_MS = 60000
};

static bool has_program(const struct programs *programs, const char *name)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", programs->directory, name);
    return access(path, X_OK) == 0;
}

/* Debian and Red Hat keep each version's programs in a folder of its own, off the PATH. */
static bool find_version(struct programs *programs, const char *name, long oldest, long newest)
{
    for (long version = newest; version >= oldest; version--) {
        snprintf(programs->directory, PATH_MAX, "/usr/lib/postgresql/%ld/bin", version);
        if (has_program(programs, name))
            return true;
        snprintf(programs->directory, PATH_MAX, "/usr/pgsql-%ld/bin", version);
        if (has_program(programs, name))
            return true;
    }
    return false;
}

static bool find_on_path(struct programs *programs, const char *name)
{
    for (const char *entry = getenv("PATH"); entry && *entry;) {
        size_t length = strcspn(entry, ":");
        snprintf(programs->directory, PATH_MAX, "%.*s", (int)length, entry);
        if (*entry == '/' && has_program(programs, name))
            return true;
        entry += length + (entry[length] == ':');
    }
    return false;
}

static long cluster_version(int data_folder)
{
    char text[16] = "";
    int file = openat(data_folder, "postgres/PG_VERSION", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    return length > 0 ? strtol(text, NULL, 10) : 0;
}

bool programs_find(struct programs *programs, int data_folder)
{
    programs->data_folder = data_folder;
    long needed = cluster_version(data_folder);
    if (find_version(programs, "initdb", needed ? needed : OLDEST_VERSION,
                     needed ? needed : NEWEST_VERSION) ||
        find_on_path(programs, "initdb"))
        return true;
    if (needed)
        log_line("the saves are in a PostgreSQL %ld cluster: install that version", needed);
    else
        log_line("PostgreSQL 15 or later is not installed: install it, or give --database URL");
    return false;
}

bool programs_find_clients(struct programs *programs, long version)
{
    if (find_version(programs, "pg_dump", version, version) ||
        find_version(programs, "pg_dump", version, NEWEST_VERSION) ||
        find_on_path(programs, "pg_dump"))
        return true;
    log_line("pg_dump is not installed: install PostgreSQL %ld's client programs", version);
    return false;
}

/*
 * Every process of a cluster inherits a lock on its folder. Those that outlived a killed saveslotd
 * are already stopping, and the lock says when the last has gone.
 */
static int lock_cluster(const struct programs *programs, const char *folder)
{
    int cluster = openat(programs->data_folder, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int64_t deadline_ms = clock_ms() + LEFTOVER_WAIT_MS;
    while (cluster >= 0 && flock(cluster, LOCK_EX | LOCK_NB) != 0 && clock_ms() < deadline_ms)
        clock_sleep_ms(10);
    return cluster;
}

/* In the child of a threaded process, so it makes only system calls. */
static void become(const char *path, const char *const arguments[], const int descriptors[4],
                   const struct stat *owner, pid_t parent)
{
    static char *const environment[] = {(char *)"PGDATA=" PROGRAMS_CLUSTER_PATH,
                                        (char *)"PATH=/usr/bin:/bin", NULL};
    int spare[4];
    for (int i = 0; i < 4; i++)
        spare[i] = fcntl(descriptors[i], F_DUPFD_CLOEXEC, 4);
    for (int i = 0; i < 4; i++)
        dup2(spare[i], i);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* In a session of its own, Ctrl-C doesn't reach it while we are still finishing requests. */
    setsid();
    bool is_owner = geteuid() != 0 || (setgroups(0, NULL) == 0 && setgid(owner->st_gid) == 0 &&
                                       setuid(owner->st_uid) == 0);
    if (is_owner && chdir("/") == 0 && prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && getppid() == parent)
        execve(path, (char *const *)arguments, environment);
    _exit(127);
}

pid_t programs_start(const struct programs *programs, const char *folder,
                     const char *const arguments[], const char *input)
{
    /* A program finds its siblings by its own first argument. */
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", programs->directory, arguments[0]);
    const char *command[16] = {path};
    for (size_t i = 1; arguments[i]; i++)
        command[i] = arguments[i];

    int source = memfd_create("input", MFD_CLOEXEC);
    int log = openat(programs->data_folder, "postgres.log",
                     O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    int cluster = lock_cluster(programs, folder);
    struct stat owner;
    pid_t parent = getpid();
    pid_t child = -1;
    if (log >= 0 && fstat(cluster, &owner) == 0 && pwrite(source, input, strlen(input), 0) >= 0)
        child = fork();
    if (child == 0)
        become(path, command, (const int[]){source, log, log, cluster}, &owner, parent);
    close(source);
    close(log);
    close(cluster);
    return child;
}

bool programs_run(const struct programs *programs, const char *folder,
                  const char *const arguments[], const char *input)
{
    return programs_await(programs_start(programs, folder, arguments, input));
}

bool programs_await(pid_t child)
{
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
