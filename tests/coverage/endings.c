/*
 * gcov writes a program's counts in exit(). This is linked into the programs of a coverage build,
 * so that they also write them when a signal, _exit() or exec ends them. A SIGKILL from one of
 * these programs to another is preceded by a signal that has the other write, and kill itself.
 */
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LAST_CALL (SIGRTMAX - 3)
#define WRAPS(name) __asm__("__wrap_" #name)
#define REAL(name) __asm__("__real_" #name)

void write_counts(void) __asm__("__gcov_dump");
int real_kill(pid_t pid, int signal_number) REAL(kill);
int real_execv(const char *path, char *const *arguments) REAL(execv);
_Noreturn void real_exit(int status) REAL(_exit);

int counted_kill(pid_t pid, int signal_number) WRAPS(kill);
int counted_raise(int signal_number) WRAPS(raise);
int counted_execv(const char *path, char *const *arguments) WRAPS(execv);
_Noreturn void counted_exit(int status) WRAPS(_exit);

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): gcov has no safe way, and only tests run this
static void end_by(int signal_number)
{
    write_counts();
    signal(signal_number, SIG_DFL);
    real_kill(getpid(), signal_number == LAST_CALL ? SIGKILL : signal_number);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c)

__attribute__((constructor)) static void catch_endings(void)
{
    const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, LAST_CALL};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (signal(endings[i], end_by) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}

static bool takes_last_call(pid_t pid)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", pid);
    FILE *status = fopen(line, "re");
    uint64_t caught = 0;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "SigCgt:", 7) == 0)
            caught = strtoull(line + 7, NULL, 16);
    if (status)
        fclose(status);
    return caught >> (LAST_CALL - 1) & 1;
}

int counted_kill(pid_t pid, int signal_number)
{
    if (signal_number == SIGKILL && takes_last_call(pid)) {
        struct pollfd ending = {(int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0};
        real_kill(pid, LAST_CALL);
        poll(&ending, 1, 2000);
        close(ending.fd);
    }
    return real_kill(pid, signal_number);
}

int counted_raise(int signal_number)
{
    write_counts();
    return real_kill(getpid(), signal_number);
}

int counted_execv(const char *path, char *const *arguments)
{
    write_counts();
    return real_execv(path, arguments);
}

void counted_exit(int status)
{
    write_counts();
    real_exit(status);
}
