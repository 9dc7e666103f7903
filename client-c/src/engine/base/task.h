/*
 * One piece of work on one thread: the memory that it allocates, and its first failure. Once a task
 * has failed, the functions that take it do nothing and return NULL or zero, and its transaction
 * rolls back. So a procedure runs straight through, and checks only the pointers that it follows.
 */
#ifndef SAVESLOT_ENGINE_BASE_TASK_H
#define SAVESLOT_ENGINE_BASE_TASK_H

#include "client-c/src/base/text.h"
#include "client-c/src/rules/progress.h"
#include "saveslot_sync.h"

#include <jansson.h>

struct fault {
    saveslot_status status;
    int http_status, retry_after_seconds;
    char code[64], detail[512], pointer[64];
};

/* When a task must stop waiting for the server. It is read and changed inside `shared`. */
struct limit {
    int64_t deadline_ms;
    bool cancelled;
};

struct task {
    saveslot_sync *sync;
    saveslot_client *client;   /* NULL for the handle's */
    const struct limit *limit; /* NULL for none */
    struct fault fault;
    void *memory; /* a result, which owns every allocation */
    struct adopted *adopted;
    /* If set, this task's transactions are parts of that one's, and a failure in any fails both. */
    struct task *enclosing;
    bool has_begun_part; /* it is in such a part, and had not failed before */
};

static inline bool failed(const struct task *task)
{
    return task->fault.status != SAVESLOT_OK;
}

/* The task of a public call. It has already failed if the handle did not open. */
struct task saveslot_task_begin_call(saveslot_sync *sync);

void saveslot_task_fail(struct task *task, saveslot_status status, const char *format, ...)
    SAVESLOT_PRINTF(3);
/* Fails the task unless memory was found. Returns `found`. */
bool saveslot_task_found_memory(struct task *task, bool found);
/* Fails the task unless the name is valid. `what` says what it is the name of. */
void saveslot_task_check_name(struct task *task, const char *what, const char *name);
void saveslot_task_take_problem(struct task *task, const saveslot_problem *problem);
/* Takes the outcome of a call on a blocking client. Returns whether the task is still sound. */
bool saveslot_task_heard(struct task *task, const saveslot_client *client, saveslot_status status);
saveslot_client *saveslot_task_client(const struct task *task);
/* Calls the task's client, unless the task has failed: CALL(task, saveslot_pin, slot, ...). */
#define CALL(task, function, ...)                                           \
    (!failed(task) && saveslot_task_heard(task, saveslot_task_client(task), \
                                          function(saveslot_task_client(task), __VA_ARGS__)))

/* Whether the task failed with this code. If so, it no longer has. */
bool saveslot_task_ignore(struct task *task, const char *code);
/* Takes a task's failure away from it, so that it can go on and record what happened. */
struct fault saveslot_task_recover(struct task *task);

/* Zeroed, and freed when the task ends. */
void *saveslot_task_allocate(struct task *task, size_t count, size_t size);
/* A NUL follows the copy. NULL for NULL. */
char *saveslot_task_copy(struct task *task, const void *data, size_t size);
char *saveslot_task_text(struct task *task, const char *text);
/* A copy as UTF-8 of up to `limit` bytes. A byte that is not UTF-8 is read as Latin-1. */
char *saveslot_task_repair_text(struct task *task, const char *text, size_t limit);
char *saveslot_task_format(struct task *task, const char *format, ...) SAVESLOT_PRINTF(2);
/* Takes `json`, whose absence means that memory ran out. */
char *saveslot_task_dump(struct task *task, json_t *json);
/* The caller's to release. NULL if it is not JSON, or is longer than `limit`. */
json_t *saveslot_task_parse(struct task *task, const char *text, size_t limit);
/* Takes a result of the blocking client, to free when the task ends. Returns it, or NULL. */
void *saveslot_task_adopt(struct task *task, void *result);

/* Frees the task's memory. Returns its fault. */
struct fault saveslot_task_end(struct task *task);
/* A step has memory of its own, and shares its task's failure. */
struct task saveslot_task_begin_step(const struct task *task);
void saveslot_task_end_step(struct task *step, struct task *task);
/* Ends the task of a public call, and leaves its fault as the handle's problem. */
saveslot_status saveslot_task_answer(struct task *task);
/* Before any allocation: makes a result that owns all that the task allocates. */
void *saveslot_task_begin_result(struct task *task, size_t size);
/*
 * Answers, and gives that result to the game through `out` (NULL after a failure), if it wants it.
 */
saveslot_status saveslot_task_deliver(struct task *task, void *out);

#endif
