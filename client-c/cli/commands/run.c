/*
 * `run`: sync, play, sync. Each sync has a child process to itself, since a failure ends the
 * process, and a server that is down must not keep anyone from playing.
 */
#include "client-c/cli/base/children.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/choice.h"
#include "client-c/cli/folders/playing.h"
#include "client-c/cli/folders/sync.h"
#include "client-c/src/rules/replies.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    POLL_MS = 3000,     /* while what the command started is still running */
    STOPPING_MS = 5000, /* for that to end, after a signal */
};

/* Runs in a child, whose output goes to standard error: standard output is the game's. */
static int in_child(void (*work)(const struct sync_job *), const struct sync_job *job)
{
    pid_t child = children_fork();
    if (child > 0)
        return exit_code_of_child(children_wait_for(child));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    /* The save still goes up if the game's window took the terminal with it. */
    if (job->moment != SYNC_BEFORE_PLAY)
        signal(SIGHUP, SIG_IGN);
    work(job);
    exit(EXIT_DONE);
}

static void sync_before(const struct sync_job *job)
{
    int code = in_child(sync_path, job);
    if (code == EXIT_SIGNAL_BASE + SIGALRM)
        note("The server has not answered in %d seconds.", SYNC_TIMEOUT_SECONDS);
    else if (code == EXIT_CONFLICT || code == EXIT_USAGE || code >= EXIT_SIGNAL_BASE)
        exit(code);
    if (code != EXIT_DONE && in_child(sync_refuse_half_a_save, job) != EXIT_DONE)
        exit(EXIT_FAILED);
    if (code != EXIT_DONE)
        note("Starting the game with the save that is here.");
    code = in_child(sync_prepare_play, job);
    if (code >= EXIT_SIGNAL_BASE)
        exit(code);
}

/*
 * Sends what is saved until all that the command started has ended. False if a signal came first.
 */
static bool sync_until_all_end(struct sync_job *job)
{
    job->moment = SYNC_DURING_PLAY;
    int failures = 0;
    for (int64_t waited_ms = INT32_MAX, step_ms = 0; !children_wait_for_all(step_ms);
         step_ms = POLL_MS) {
        if (children_were_stopped())
            return children_wait_for_all(STOPPING_MS);
        waited_ms += step_ms;
        if (waited_ms >= saveslot_backoff_ms(failures)) {
            failures = in_child(sync_path, job) == EXIT_DONE ? 0 : failures + 1;
            waited_ms = 0;
        }
    }
    return true;
}

void run_run(struct session *session, char **words)
{
    side_given();
    struct sync_job job = {session, words[0], words[1], .moment = SYNC_BEFORE_PLAY};
    if (!playing_begin(absolute_path(job.path)))
        fail(EXIT_TRY_AGAIN, "in_play", "A game is already running in '%s'.", job.path);
    children_watch();
    sync_before(&job);

    job.ended.identity_before = sync_identity(&job);
    int status = children_wait_for(children_spawn(words + 2));
    playing_command_ended();
    bool all_ended = sync_until_all_end(&job);
    job.ended.ended_well = status == 0 && !children_have_failed();
    job.moment = all_ended ? SYNC_AFTER_PLAY : SYNC_DURING_PLAY;
    if (in_child(sync_path, &job) != EXIT_DONE || !all_ended)
        note("The save stays in '%s'. 'saveslot status' shows what is not sent yet, and the next "
             "'sync' or 'run' tries again.",
             job.path);
    end_as_child(status);
}
