/* Child processes, with all that they start in turn. Signals are passed on to them. */
#ifndef SAVESLOT_CLI_BASE_CHILDREN_H
#define SAVESLOT_CLI_BASE_CHILDREN_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* As a shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

/* Call first. From then on, a process whose parent ends becomes a child of this one. */
void children_watch(void);

/* As fork(), and the child takes signals as usual. */
pid_t children_fork(void);
/* Exits if the command can't be run. */
pid_t children_spawn(char **command);
/* Returns the child's wait status. */
int children_wait_for(pid_t child);

/* Waits up to this long for every descendant to end, and returns whether they have. */
bool children_wait_for_all(int64_t timeout_ms);
/* Whether a signal has asked for an end since the last call of this. */
bool children_were_stopped(void);
/* Whether any that children_wait_for() was not waiting for has ended other than with code 0. */
bool children_have_failed(void);

int exit_code_of_child(int status);
/* Exits with the same code or signal. */
_Noreturn void end_as_child(int status);

#endif
