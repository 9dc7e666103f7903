#include "client-c/cli/base/children.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/host/threads.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t watched, inherited;
static bool adopts, was_stopped, has_failed;

void children_watch(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD};
    sigemptyset(&watched);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaddset(&watched, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &inherited);
    fail_if_interrupted();

    /*
     * A shell that ran this tool with exec may have left it children, such as a logger of its
     * output.
     */
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0) {
        pid_t childless = fork();
        if (childless > 0)
            end_as_child(children_wait_for(childless));
    }
    adopts = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

pid_t children_fork(void)
{
    pid_t child = fork();
    if (child < 0)
        fail_file("start", "a process");
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
    }
    return child;
}

pid_t children_spawn(char **command)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &inherited);
    pid_t child;
    int error = posix_spawnp(&child, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (!error)
        return child;
    note("Cannot run '%s': %s.", command[0], strerror(error));
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* A signal from the terminal, such as Ctrl-C, has reached the children already. */
static bool must_pass_on(int received, const siginfo_t *info)
{
    if (received <= 0 || received == SIGCHLD)
        return false;
    was_stopped |= received == SIGINT || received == SIGQUIT || received == SIGTERM;
    return info->si_code != SI_KERNEL || received == SIGHUP;
}

/*
 * Signals the orphans that this process has adopted. The kernel may not list them, and then they
 * get no signal from here.
 */
static void signal_others(pid_t child, int signal_number)
{
    FILE *list = adopts ? fopen(textf("/proc/self/task/%d/children", getpid()), "re") : NULL;
    if (!list)
        return;
    for (char word[16]; fscanf(list, "%15s", word) == 1;) {
        pid_t other = (pid_t)strtol(word, NULL, 10);
        if (other > 0 && other != child)
            kill(other, signal_number);
    }
    fclose(list);
}

int children_wait_for(pid_t child)
{
    for (;;) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0; has_failed |= status != 0)
            if (ended == child)
                return status;
        siginfo_t info;
        int received = sigwaitinfo(&watched, &info);
        if (must_pass_on(received, &info)) {
            signal_others(child, received);
            kill(child, received);
        }
    }
}

bool children_wait_for_all(int64_t timeout_ms)
{
    for (int64_t deadline_ms = saveslot_clock_ms() + timeout_ms;;) {
        int status;
        pid_t ended;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
            has_failed |= status != 0;
        int64_t left_ms = deadline_ms - saveslot_clock_ms();
        if (ended < 0 || left_ms <= 0)
            return ended < 0;
        siginfo_t info;
        int received = sigtimedwait(&watched, &info,
                                    &(struct timespec){left_ms / 1000, left_ms % 1000 * 1000000});
        if (must_pass_on(received, &info))
            signal_others(0, received);
    }
}

bool children_were_stopped(void)
{
    bool stopped = was_stopped;
    was_stopped = false;
    return stopped;
}

bool children_have_failed(void)
{
    return has_failed;
}

int exit_code_of_child(int status)
{
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

void end_as_child(int status)
{
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the child's core dump is the one to keep */
        signal(WTERMSIG(status), SIG_DFL);
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(WTERMSIG(status));
    }
    exit(exit_code_of_child(status));
}
