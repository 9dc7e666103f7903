/*
 * `sync`, and `run`: sync, play, sync. There, each sync has a child process to itself, since a
 * failure ends the process, and a server that is down must not keep anyone from playing.
 */
#include "client-c/cli/folders/sync.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/choice.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

static sigset_t watched, inherited;

static void watch_signals(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD};
    sigemptyset(&watched);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaddset(&watched, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &inherited);
    meter_check_interrupt();
}

/* Passes signals on until the child ends, and returns its wait status. */
static int wait_for(pid_t child)
{
    for (;;) {
        siginfo_t info;
        int status, received = sigwaitinfo(&watched, &info);
        if (received == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
            return status;
        /* The terminal's keys have reached the child already. */
        if (received > 0 && received != SIGCHLD &&
            (info.si_code != SI_KERNEL || received == SIGHUP))
            kill(child, received);
    }
}

static int exit_code_of(int status)
{
    return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Runs in a child, whose output goes to standard error: standard output is the game's. */
static int apart(void (*work)(const struct sync_job *), const struct sync_job *job)
{
    pid_t child = fork();
    if (child < 0)
        fail_file("start syncing", job->root);
    if (child > 0)
        return exit_code_of(wait_for(child));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    /* The save still goes up if the game's window took the terminal with it. */
    if (job->moment == SYNC_AFTER_PLAY)
        signal(SIGHUP, SIG_IGN);
    signal(SIGALRM, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    work(job);
    exit(EXIT_DONE);
}

static void refuse_half_a_save(const struct sync_job *job)
{
    if (tracking_open(job->session, job->slot, job->root).incoming)
        fail(EXIT_FAILED, "unfinished_get",
             "A download into '%s' was stopped half way, so the game was not started.", job->root);
}

static void sync_before(const struct sync_job *job)
{
    int code = apart(sync_folder, job);
    if (code == EXIT_DONE)
        return;
    if (code == EXIT_SIGNAL_BASE + SIGALRM)
        note("The server has not answered in %d seconds.", SYNC_PATIENCE_SECONDS);
    else if (code == EXIT_CONFLICT || code == EXIT_USAGE || code >= EXIT_SIGNAL_BASE)
        exit(code);
    if (apart(refuse_half_a_save, job) != EXIT_DONE)
        exit(EXIT_FAILED);
    note("Starting the game with the save that is here.");
}

static void sync_after(const struct sync_job *job)
{
    sync_root(job->root); /* the game may have removed it */
    sync_folder(job);
}

static int play(char **command)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &inherited);
    pid_t game;
    int error = posix_spawnp(&game, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (!error)
        return wait_for(game);
    note("Cannot run '%s': %s.", command[0], strerror(error));
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static _Noreturn void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the game's core dump is the one to keep */
        signal(WTERMSIG(status), SIG_DFL);
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(WTERMSIG(status));
    }
    exit(exit_code_of(status));
}

void run_sync(struct session *session, char **words)
{
    side_given();
    sync_folder(
        &(struct sync_job){.session = session, .slot = words[0], .root = sync_root(words[1])});
}

void run_run(struct session *session, char **words)
{
    side_given();
    struct sync_job job = {session, words[0], sync_root(words[1]), .moment = SYNC_BEFORE_PLAY};
    if (!sync_claim(job.root))
        fail(EXIT_TRY_AGAIN, "in_play", "A game is already running in '%s'.", job.root);
    watch_signals();
    sync_before(&job);

    job.moment = SYNC_AFTER_PLAY;
    job.identity_before_play = folder_identity(job.root);
    int status = play(words + 2);
    job.ended_well = exit_code_of(status) == EXIT_DONE;
    if (apart(sync_after, &job) != EXIT_DONE)
        note("The save is safe in '%s', and the next 'sync' or 'run' tries again.", job.root);
    end_as(status);
}
