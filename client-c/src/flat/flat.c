/* The functions of saveslot_flat.h. The caller's thread. */
#include "saveslot_flat.h"

#include "client-c/src/flat/handles.h"
#include "client-c/src/flat/network.h"
#include "client-c/src/flat/store.h"
#include "common/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char closed_reply[] =
    "{\"status\":\"invalid\",\"code\":\"closed\",\"detail\":\"This handle has been closed, or its "
    "folder has been opened again.\"}";

static struct flat_request begin_request(const struct flat_handle *handle)
{
    struct flat_request request = {.sync = handle->sync, .reply = json_object()};
    saveslot_task_found_memory(&request.task, request.reply != NULL);
    return request;
}

/* The system's own words for an error, or a caller's name for a call, may be in any encoding. */
static const char *as_text(const char *text)
{
    return saveslot_is_text(text, strlen(text)) ? text : "The cause can't be shown as UTF-8.";
}

/* For when memory has run out. A call's one event must still name it. */
static const char *spare_reply(struct flat_handle *handle, int32_t call)
{
    snprintf(handle->spare_reply, sizeof handle->spare_reply,
             "{\"status\":\"no_memory\",\"code\":\"no_memory\",\"detail\":\"There is not enough "
             "memory.\",%s\"call\":%d}",
             call ? "\"event\":\"finished\"," : "", (int)call);
    return handle->spare_reply;
}

/* Makes the request's reply the handle's, and releases the handle. */
static saveslot_status answer(struct flat_handle *handle, struct flat_request *request)
{
    struct fault fault = saveslot_task_recover(&request->task);
    saveslot_flat_put(request, "status", json_string(saveslot_status_name(fault.status)));
    if (fault.status)
        saveslot_flat_put_all(request, json_pack("{ss ss si}", "code", as_text(fault.code), //
                                                 "detail", as_text(fault.detail),
                                                 "retry_after_seconds", fault.retry_after_seconds));
    char *reply = failed(&request->task) ? NULL : saveslot_json_dump(request->reply);
    json_decref(request->arguments);
    json_decref(request->reply);
    saveslot_task_end(&request->task);

    free(handle->owned_reply);
    saveslot_free(handle->save);
    handle->owned_reply = reply;
    handle->reply = reply ? reply : spare_reply(handle, request->call);
    handle->save = request->save;
    saveslot_flat_handle_release(handle);
    return reply ? fault.status : SAVESLOT_NO_MEMORY;
}

/*
 * A host that reloads its scripts loses its handles without closing them, so opening a folder
 * closes any older handle on it.
 */
static void open_store(struct flat_handle *handle, struct flat_request *request, const char *json,
                       size_t size)
{
    if (handle->sync)
        saveslot_task_fail(&request->task, SAVESLOT_INVALID, "This handle is already open.");
    saveslot_sync_options options = saveslot_flat_read_options(request, json, size);
    options.host = handle->host;
    if (options.folder && !failed(&request->task))
        saveslot_task_found_memory(&request->task,
                                   saveslot_flat_handle_take_folder(handle, options.folder));
    if (failed(&request->task))
        return;
    if (saveslot_flat_take_status(request, saveslot_sync_open(&options, &request->sync)))
        handle->sync = request->sync;
    else
        saveslot_sync_close(request->sync);
}

static void require_open(struct flat_request *request)
{
    if (!request->sync)
        saveslot_task_fail(&request->task, SAVESLOT_INVALID, "The first call must be \"open\".");
}

static const struct flat_command *find_command(const char *name)
{
    static const struct flat_command *const tables[] = {
        saveslot_flat_progress_commands, saveslot_flat_save_commands, saveslot_flat_store_commands};
    for (size_t i = 0; i < sizeof tables / sizeof(const struct flat_command *); i++)
        for (const struct flat_command *command = tables[i]; command->name; command++)
            if (strcmp(command->name, name) == 0)
                return command;
    return NULL;
}

static void run_command(struct flat_request *request, const char *name, const char *json,
                        size_t size)
{
    const struct flat_command *command = find_command(name);
    if (!command) {
        saveslot_task_fail(&request->task, SAVESLOT_INVALID, "There is no local call \"%s\".",
                           name);
        return;
    }
    require_open(request);
    saveslot_flat_parse(request, name, command->takes, json, size);
    if (!failed(&request->task))
        command->run(request);
}

int32_t saveslot_flat_call(int32_t number, const char *name, const char *json, uint32_t json_size,
                           const void *bytes, uint32_t size)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    if (!handle)
        return SAVESLOT_INVALID;
    struct flat_request request = begin_request(handle);
    request.bytes = bytes ? bytes : "";
    request.size = size;
    if (size > 0 && !bytes)
        saveslot_task_fail(&request.task, SAVESLOT_INVALID, "There is a size, but no bytes.");
    if (saveslot_same_text(name, "open"))
        open_store(handle, &request, json, json_size);
    else
        run_command(&request, name ? name : "", json, json_size);
    return (int32_t)answer(handle, &request);
}

int32_t saveslot_flat_begin(int32_t number, const char *name, const char *json, uint32_t json_size)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    if (!handle)
        return 0;
    struct flat_request request = begin_request(handle);
    require_open(&request);
    int32_t id = saveslot_flat_start(&request, name ? name : "", json, json_size);
    answer(handle, &request);
    return id;
}

void saveslot_flat_cancel(int32_t number, int32_t call)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    if (handle && handle->sync)
        saveslot_sync_cancel(handle->sync, call);
    saveslot_flat_handle_release(handle);
}

int32_t saveslot_flat_poll(int32_t number)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    saveslot_sync_event event;
    if (!handle || !handle->sync || !saveslot_sync_poll(handle->sync, &event)) {
        saveslot_flat_handle_release(handle);
        return 0;
    }
    struct flat_request request = begin_request(handle);
    saveslot_flat_put_event(&request, &event);
    request.call = event.call;
    answer(handle, &request);
    return 1;
}

const char *saveslot_flat_reply(int32_t number)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    const char *reply = handle ? handle->reply : closed_reply;
    saveslot_flat_handle_release(handle);
    return reply;
}

uint32_t saveslot_flat_reply_size(int32_t number)
{
    return (uint32_t)strlen(saveslot_flat_reply(number));
}

static saveslot_sync_file find_file(int32_t number, uint32_t index)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    const saveslot_sync_loaded *save = handle ? handle->save : NULL;
    saveslot_sync_file file =
        save && index < save->file_count ? save->files[index] : (saveslot_sync_file){0};
    saveslot_flat_handle_release(handle);
    return file;
}

const void *saveslot_flat_file(int32_t number, uint32_t index)
{
    return find_file(number, index).data;
}

uint32_t saveslot_flat_file_size(int32_t number, uint32_t index)
{
    return (uint32_t)find_file(number, index).size;
}

int32_t saveslot_flat_step(int32_t number, int32_t disk_only)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    saveslot_sync_work work = disk_only ? SAVESLOT_DISK_WORK : SAVESLOT_ALL_WORK;
    int32_t wait_ms = handle && handle->sync ? saveslot_sync_step(handle->sync, work) : INT32_MAX;
    saveslot_flat_handle_release(handle);
    return wait_ms;
}

int32_t saveslot_flat_version(void)
{
    return SAVESLOT_FLAT_VERSION;
}

int32_t saveslot_flat_new(void)
{
    return saveslot_flat_handle_new();
}

void saveslot_flat_set_host(int32_t number, const void *host)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    if (handle && host)
        handle->host = *(const saveslot_host *)host;
    saveslot_flat_handle_release(handle);
}

void saveslot_flat_close(int32_t number)
{
    struct flat_handle *handle = saveslot_flat_handle_hold(number);
    if (handle)
        saveslot_flat_handle_close(handle);
    saveslot_flat_handle_release(handle);
}
