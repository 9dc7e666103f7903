#include "client-c/src/engine/base/task.h"

#include "client-c/src/core/result.h"
#include "client-c/src/engine/base/handle.h"
#include "common/names.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct adopted {
    struct adopted *next;
    void *result;
};

struct task saveslot_task_begin_call(saveslot_sync *sync)
{
    return sync->is_open ? (struct task){.sync = sync}
                         : (struct task){.sync = sync, .fault = sync->fault};
}

struct task saveslot_task_begin_step(const struct task *task)
{
    return (struct task){.sync = task->sync,
                         .client = task->client,
                         .limit = task->limit,
                         .fault = task->fault,
                         .enclosing = task->enclosing};
}

void saveslot_task_fail(struct task *task, saveslot_status status, const char *format, ...)
{
    if (failed(task))
        return;
    char detail[sizeof task->fault.detail + 1]; /* one more, to see where a character ends */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    task->fault.status = status;
    PUT_TEXT(task->fault.code, saveslot_status_name(status));
    PUT_TEXT(task->fault.detail, detail);
}

bool saveslot_task_found_memory(struct task *task, bool found)
{
    if (!found)
        saveslot_task_fail(task, SAVESLOT_NO_MEMORY, "There is not enough memory.");
    return found;
}

void saveslot_task_check_name(struct task *task, const char *what, const char *name)
{
    const char *fault = name ? saveslot_name_fault(name, strlen(name)) : "is missing";
    if (fault)
        saveslot_task_fail(task, SAVESLOT_INVALID, "The name of the %s %s.", what, fault);
}

saveslot_client *saveslot_task_client(const struct task *task)
{
    return task->client ? task->client : task->sync->client;
}

void saveslot_task_take_problem(struct task *task, const saveslot_problem *problem)
{
    task->fault = (struct fault){.status = problem->status,
                                 .http_status = problem->http_status,
                                 .retry_after_seconds = problem->retry_after_seconds};
    PUT_TEXT(task->fault.code, problem->code);
    PUT_TEXT(task->fault.detail, problem->detail);
    PUT_TEXT(task->fault.pointer, problem->pointer);
}

bool saveslot_task_heard(struct task *task, const saveslot_client *client, saveslot_status status)
{
    if (status != SAVESLOT_OK && !failed(task) &&
        saveslot_task_found_memory(task, client != NULL)) {
        saveslot_task_take_problem(task, saveslot_last_problem(client));
        task->fault.status = status;
    }
    return !failed(task);
}

struct fault saveslot_task_recover(struct task *task)
{
    struct fault fault = task->fault;
    task->fault = (struct fault){0};
    return fault;
}

bool saveslot_task_ignore(struct task *task, const char *code)
{
    if (!failed(task) || strcmp(task->fault.code, code) != 0)
        return false;
    saveslot_task_recover(task);
    return true;
}

void *saveslot_task_begin_result(struct task *task, size_t size)
{
    task->memory = failed(task) ? NULL : saveslot_result_new(size, NULL);
    saveslot_task_found_memory(task, task->memory != NULL);
    return task->memory;
}

saveslot_status saveslot_task_deliver(struct task *task, void *out)
{
    void *result = failed(task) ? NULL : task->memory;
    if (out)
        memcpy(out, &result, sizeof result);
    if (out && result)
        task->memory = NULL;
    return saveslot_task_answer(task);
}

/* Takes a block from malloc(). */
static void *own(struct task *task, void *block)
{
    /* With no size, the result would point past its block, which leak checkers take for a leak. */
    if (failed(task) || (!task->memory && !saveslot_task_begin_result(task, 1))) {
        free(block);
        return NULL;
    }
    block = saveslot_result_own(task->memory, block);
    saveslot_task_found_memory(task, block != NULL);
    return block;
}

void *saveslot_task_allocate(struct task *task, size_t count, size_t size)
{
    return own(task, calloc(count ? count : 1, size));
}

char *saveslot_task_copy(struct task *task, const void *data, size_t size)
{
    char *copy = data && !failed(task) ? own(task, malloc(size + 1)) : NULL;
    if (copy) {
        memcpy(copy, data, size);
        copy[size] = '\0';
    }
    return copy;
}

char *saveslot_task_text(struct task *task, const char *text)
{
    return text ? saveslot_task_copy(task, text, strlen(text)) : NULL;
}

char *saveslot_task_repair_text(struct task *task, const char *text, size_t limit)
{
    enum {
        LONGEST_CHARACTER = 4
    };
    size_t left = text ? strnlen(text, limit + LONGEST_CHARACTER) : 0;
    char *mended = text ? saveslot_task_allocate(task, 2 * left + 1, 1) : NULL;
    for (size_t used = 0; mended && left > 0;) {
        size_t size = 1;
        while (size <= left && size <= LONGEST_CHARACTER && !saveslot_is_text(text, size))
            size++;
        bool is_latin1 = size > left || size > LONGEST_CHARACTER;
        unsigned char byte = (unsigned char)*text;
        const unsigned char pair[] = {0xc0 | byte >> 6, 0x80 | (byte & 0x3f)};
        size_t written = is_latin1 ? sizeof pair : size, read = is_latin1 ? 1 : size;
        if (used + written > limit)
            break;
        memcpy(mended + used, is_latin1 ? (const void *)pair : text, written);
        used += written;
        text += read;
        left -= read;
    }
    return mended;
}

char *saveslot_task_format(struct task *task, const char *format, ...)
{
    if (failed(task))
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    size_t capacity = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = saveslot_task_allocate(task, capacity, 1);
    va_start(arguments, format);
    if (text)
        vsnprintf(text, capacity, format, arguments);
    va_end(arguments);
    return text;
}

char *saveslot_task_dump(struct task *task, json_t *json)
{
    char *text = own(task, saveslot_json_dump(json));
    json_decref(json);
    return text;
}

json_t *saveslot_task_parse(struct task *task, const char *text, size_t limit)
{
    if (strlen(text) > limit)
        return NULL;
    json_t *json = saveslot_json_parse(text, strlen(text));
    saveslot_task_found_memory(task, json || errno != ENOMEM);
    return json;
}

void *saveslot_task_adopt(struct task *task, void *result)
{
    struct adopted *adopted = saveslot_task_allocate(task, 1, sizeof *adopted);
    if (!adopted) {
        saveslot_free(result);
        return NULL;
    }
    *adopted = (struct adopted){.next = task->adopted, .result = result};
    task->adopted = adopted;
    return result;
}

struct fault saveslot_task_end(struct task *task)
{
    for (; task->adopted; task->adopted = task->adopted->next)
        saveslot_free(task->adopted->result);
    saveslot_free(task->memory);
    task->memory = NULL;
    return task->fault;
}

void saveslot_task_end_step(struct task *step, struct task *task)
{
    task->fault = saveslot_task_end(step);
}

saveslot_status saveslot_task_answer(struct task *task)
{
    saveslot_sync *sync = task->sync;
    sync->fault = saveslot_task_end(task);
    sync->problem = (saveslot_problem){.status = sync->fault.status,
                                       .http_status = sync->fault.http_status,
                                       .retry_after_seconds = sync->fault.retry_after_seconds,
                                       .code = failed(task) ? sync->fault.code : "ok",
                                       .detail = sync->fault.detail};
    return sync->fault.status;
}
