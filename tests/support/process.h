/*
 * Child processes. Each is killed when the thread that started it ends, so a failed test leaves
 * none behind. A sanitizer's report in one fails the test that waits for it.
 */
#ifndef SAVESLOT_TESTS_PROCESS_H
#define SAVESLOT_TESTS_PROCESS_H

#include "tests/support/data.h"

#include <sys/types.h>

struct command {
    const char *argv[24];
    const char *env[8]; /* NAME=value, added to our own */
    const char *folder; /* to run in */
    struct bytes input;
};

struct process {
    pid_t pid;
    const char *name;
    const char *out_path; /* where its output is collecting */
    const char *err_path;
};

struct outcome {
    int status; /* the exit code, or 128 plus the signal */
    struct bytes out;
    struct bytes err;
};

/* run("ls", "-l"), or with more of a command: run_command(.argv = {"ls"}, .folder = "/") */
#define run(...) run_command(.argv = {__VA_ARGS__})
#define run_command(...) process_wait(process_start(&(struct command){__VA_ARGS__}))
/* Fails the test, showing the command's output, unless it ended with this status. */
#define expect_exit(outcome, status) expect_exit_at(__FILE__, __LINE__, outcome, status)

struct process process_start(const struct command *command);
bool process_is_running(struct process process);
struct outcome process_wait(struct process process);
/* Sends the signal, then waits. */
struct outcome process_end(struct process process, int signal_number);

struct outcome expect_exit_at(const char *file, int line, struct outcome outcome, int status);
/* For the runner: keeps the user's own settings away from the programs under test. */
void process_prepare_environment(void);

#endif
