#include "server/db/programs.h"

#include "server/base/clock.h"
#include "server/base/log.h"

#include <errno.h>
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
    LEFTOVER_WAIT_MS = 60000
};

static bool has_program(const struct programs *programs, const char *name)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", programs->directory, name);
    return access(path, X_OK) == 0;
}

/* Debian and Red Hat keep each version's programs in a folder of its own, off the PATH. */
static bool find_in_folders(struct programs *programs, const char *name, long oldest, long newest)
{
    for (programs->version = newest; programs->version >= oldest; programs->version--) {
        snprintf(programs->directory, PATH_MAX, "/usr/lib/postgresql/%ld/bin", programs->version);
        if (has_program(programs, name))
            return true;
        snprintf(programs->directory, PATH_MAX, "/usr/pgsql-%ld/bin", programs->version);
        if (has_program(programs, name))
            return true;
    }
    return false;
}

/* The first number in a file, or 0. Closes the descriptor, which may be -1. */
static long read_version(int file)
{
    char text[64] = "";
    if (file < 0)
        return 0;
    ssize_t length = pread(file, text, sizeof text - 1, 0);
    close(file);
    return length > 0 ? strtol(text + strcspn(text, "0123456789"), NULL, 10) : 0;
}

static long ask_version(const struct programs *programs, const char *name)
{
    int answer = memfd_create("version", MFD_CLOEXEC);
    programs_await(programs_start_client(programs, (const char *[]){name, "--version", NULL}, "",
                                         STDIN_FILENO, answer));
    return read_version(answer);
}

static bool find_on_path(struct programs *programs, const char *name, long oldest, long newest)
{
    for (const char *entry = getenv("PATH"); entry && *entry;) {
        size_t length = strcspn(entry, ":");
        snprintf(programs->directory, PATH_MAX, "%.*s", (int)length, entry);
        bool is_there = *entry == '/' && has_program(programs, name);
        programs->version = is_there ? ask_version(programs, name) : 0;
        if (programs->version >= oldest && programs->version <= newest)
            return true;
        entry += length + (entry[length] == ':');
    }
    return false;
}

bool programs_find(struct programs *programs, const char *name, long oldest, long newest)
{
    return find_in_folders(programs, name, oldest, newest) ||
           find_on_path(programs, name, oldest, newest);
}

long programs_version_needed(int data_folder, const char *folder)
{
    char path[NAME_MAX + 16];
    snprintf(path, sizeof path, "%s/PG_VERSION", folder);
    return read_version(openat(data_folder, path, O_RDONLY | O_CLOEXEC));
}

int programs_lock(int data_folder, const char *folder)
{
    int cluster = openat(data_folder, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int64_t deadline_ms = clock_ms() + LEFTOVER_WAIT_MS;
    while (cluster >= 0 && flock(cluster, LOCK_EX | LOCK_NB) != 0 && clock_ms() < deadline_ms)
        clock_sleep_ms(10);
    return cluster;
}

static void unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* In the child of a threaded process, so it makes only system calls. */
static void exec_as_owner(const char *path, const char *const arguments[], const int descriptors[4],
                          const struct stat *owner, pid_t parent)
{
    /* A backend copies each piece several times. Left alone, glibc faults in new pages for each. */
    static char *const environment[] = {
        (char *)"PGDATA=" PROGRAMS_CLUSTER_PATH, (char *)"PATH=/usr/bin:/bin",
        (char *)"MALLOC_MMAP_THRESHOLD_=8388608", (char *)"MALLOC_TRIM_THRESHOLD_=25165824", NULL};
    int spare[4];
    for (int i = 0; i < 4; i++)
        spare[i] = fcntl(descriptors[i], F_DUPFD_CLOEXEC, 4);
    for (int i = 0; i < 4; i++)
        dup2(spare[i], i);

    unblock_signals();
    /* In a session of its own, Ctrl-C doesn't reach it while we are still finishing requests. */
    setsid();
    bool is_owner = geteuid() != 0 || (setgroups(0, NULL) == 0 && setgid(owner->st_gid) == 0 &&
                                       setuid(owner->st_uid) == 0);
    if (is_owner && chdir("/") == 0 && prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && getppid() == parent)
        execve(path, (char *const *)arguments, environment);
    _exit(127);
}

/* `command` has room for the arguments after those that it starts with. */
static pid_t start_as_owner(const char **command, const char *const arguments[], const char *input,
                            int output, int cluster)
{
    const char **next = command;
    while (*next)
        next++;
    while (*arguments)
        *next++ = *arguments++;

    int source = memfd_create("input", MFD_CLOEXEC);
    struct stat owner;
    pid_t parent = getpid();
    pid_t child = -1;
    if (output >= 0 && fstat(cluster, &owner) == 0 && pwrite(source, input, strlen(input), 0) >= 0)
        child = fork();
    if (child == 0)
        exec_as_owner(command[0], command, (const int[]){source, output, output, cluster}, &owner,
                      parent);
    close(source);
    return child;
}

/* A log that root creates goes to the folder's owner, whose server must open it later. */
static int open_log(int data_folder)
{
    int log = openat(data_folder, "postgres.log",
                     O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    struct stat owner;
    if (log < 0)
        return openat(data_folder, "postgres.log", O_WRONLY | O_APPEND | O_CLOEXEC);
    if (geteuid() == 0 &&
        (fstat(data_folder, &owner) != 0 || fchown(log, owner.st_uid, owner.st_gid) != 0))
        log_line("cannot give postgres.log to its folder's owner: %s", strerror(errno));
    return log;
}

pid_t programs_start(const struct programs *programs, const char *folder,
                     const char *const arguments[], const char *input)
{
    /* A program finds its siblings by its own first argument. */
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", programs->directory, arguments[0]);
    const char *command[PROGRAMS_MAX_ARGUMENTS] = {path};
    int log = open_log(programs->data_folder);
    int cluster = programs_lock(programs->data_folder, folder);
    pid_t child = start_as_owner(command, arguments + 1, input, log, cluster);
    close(log);
    close(cluster);
    return child;
}

pid_t programs_start_script(int cluster, const char *script, const char *const arguments[],
                            int output)
{
    const char *command[PROGRAMS_MAX_ARGUMENTS] = {"/bin/sh", "-s", "--"};
    return start_as_owner(command, arguments, script, output, cluster);
}

bool programs_run(const struct programs *programs, const char *folder,
                  const char *const arguments[], const char *input)
{
    return programs_await(programs_start(programs, folder, arguments, input));
}

/*
 * Our environment, with PGPASSWORD first so that it overrides any other. One free() releases it
 * all.
 */
static char **environment_with(const char *password)
{
    size_t count = 0;
    while (environ[count])
        count++;
    size_t list_bytes = (count + 2) * sizeof *environ;
    size_t entry_bytes = sizeof "PGPASSWORD=" + strlen(password);
    char **environment = malloc(list_bytes + entry_bytes);
    if (environment) {
        environment[0] = (char *)environment + list_bytes;
        snprintf(environment[0], entry_bytes, "PGPASSWORD=%s", password);
        memcpy(environment + 1, environ, (count + 1) * sizeof *environ);
    }
    return environment;
}

pid_t programs_start_client(const struct programs *programs, const char *const arguments[],
                            const char *password, int input, int output)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", programs->directory, arguments[0]);
    char **environment = environment_with(password);
    pid_t child = environment && access(path, X_OK) == 0 ? fork() : -1;
    if (child == 0) {
        unblock_signals();
        signal(SIGPIPE, SIG_DFL);
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && dup2(input, STDIN_FILENO) >= 0 &&
            dup2(output, STDOUT_FILENO) >= 0)
            execve(path, (char *const *)arguments, environment);
        _exit(127);
    }
    if (child < 0)
        log_line("cannot run %s: %s", path, strerror(errno));
    free(environment);
    return child;
}

bool programs_await(pid_t child)
{
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
