#include "tests/support/process.h"

#include "tests/support/files.h"
#include "tests/support/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SANITIZER_EXIT_CODE = 99,
    CANNOT_RUN_EXIT_CODE = 127,
    SHOWN_BYTES = 1400,
};

void process_prepare_environment(void)
{
    for (char **entry = environ; *entry;) {
        if (strncmp(*entry, "SAVESLOT_", 9) == 0 || strncmp(*entry, "PG", 2) == 0)
            unsetenv(textf("%.*s", (int)strcspn(*entry, "="), *entry));
        else
            entry++;
    }
    setenv("no_proxy", "*", 1);
    const char *options = textf("exitcode=%d:print_stacktrace=1", SANITIZER_EXIT_CODE);
    setenv("UBSAN_OPTIONS", options, 1);
    setenv("ASAN_OPTIONS", options, 1);
    setenv("TSAN_OPTIONS", options, 1);
}

static bool redirect(int target, const char *path, int flags)
{
    return dup2(open(path, flags | O_CLOEXEC), target) == target;
}

struct process process_start(const struct command *command)
{
    const char *folder = temp_folder();
    const char *in_path =
        file_write(textf("%s/in", folder), command->input.data ? command->input : bytes_new(0));
    struct process process = {
        .name = command->argv[0],
        .out_path = file_write(textf("%s/out", folder), bytes_new(0)),
        .err_path = file_write(textf("%s/err", folder), bytes_new(0)),
    };
    process.pid = fork();
    require(process.pid >= 0, "fork: %s", strerror(errno));
    if (process.pid > 0)
        return process;

    /* Its own group, or Check's sweep after a test would kill a PostgreSQL before it tidies up. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* What we ignore, or inherited as ignored from nohup or a shell's &, a program would too. */
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    for (size_t i = 0; i < COUNT(command->env) && command->env[i]; i++)
        putenv((char *)command->env[i]);
    if (redirect(STDIN_FILENO, in_path, O_RDONLY) &&
        redirect(STDOUT_FILENO, process.out_path, O_WRONLY | O_APPEND) &&
        redirect(STDERR_FILENO, process.err_path, O_WRONLY | O_APPEND) &&
        (!command->folder || chdir(command->folder) == 0))
        execvp(process.name, (char *const *)command->argv);
    perror(process.name);
    _exit(CANNOT_RUN_EXIT_CODE);
}

bool process_is_running(struct process process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process.pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid == 0;
}

struct outcome process_wait(struct process process)
{
    int status;
    require(waitpid(process.pid, &status, 0) == process.pid, "waiting for %s: %s", process.name,
            strerror(errno));
    struct outcome outcome = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = file_read(process.out_path),
        .err = file_read(process.err_path),
    };
    if (outcome.status == SANITIZER_EXIT_CODE) {
        fputs(outcome.err.data, stderr);
        fail_at(__FILE__, __LINE__, "a sanitizer stopped %s; its report is above", process.name);
    }
    return outcome;
}

struct outcome process_end(struct process process, int signal_number)
{
    kill(process.pid, signal_number);
    return process_wait(process);
}

static const char *last_lines(struct bytes output)
{
    return output.data + (output.size > SHOWN_BYTES ? output.size - SHOWN_BYTES : 0);
}

struct outcome expect_exit_at(const char *file, int line, struct outcome outcome, int status)
{
    if (outcome.status != status)
        fail_at(file, line, "exit status %d, not %d\n%s%s", outcome.status, status,
                last_lines(outcome.out), last_lines(outcome.err));
    return outcome;
}
