#include "client-c/src/core/client.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *saveslot_status_name(saveslot_status status)
{
    static const char *const names[] = {
        [SAVESLOT_OK] = "ok",
        [SAVESLOT_UNCHANGED] = "unchanged",
        [SAVESLOT_NO_SAVE] = "no_save",
        [SAVESLOT_CONFLICT] = "conflict",
        [SAVESLOT_REFUSED] = "refused",
        [SAVESLOT_SIGN_IN_NEEDED] = "sign_in_needed",
        [SAVESLOT_RETRY_LATER] = "retry_later",
        [SAVESLOT_OFFLINE] = "offline",
        [SAVESLOT_BAD_REPLY] = "bad_reply",
        [SAVESLOT_CANCELLED] = "cancelled",
        [SAVESLOT_INVALID] = "invalid",
        [SAVESLOT_FILE_ERROR] = "file_error",
        [SAVESLOT_NO_MEMORY] = "no_memory",
        [SAVESLOT_NOT_SYNCED] = "not_synced",
        [SAVESLOT_TIMED_OUT] = "timed_out",
        [SAVESLOT_DAMAGED] = "damaged",
        [SAVESLOT_INCOMPATIBLE] = "incompatible",
        [SAVESLOT_IN_USE] = "in_use",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}

void saveslot_clear_problem(saveslot_client *client)
{
    saveslot_free(client->problem_storage);
    client->problem_storage = NULL;
    client->problem_json = NULL;
    client->problem = (saveslot_problem){.code = "ok", .detail = ""};
}

void saveslot_begin(saveslot_client *client, void *out)
{
    saveslot_free(client->earlier_storage);
    client->earlier_storage = client->problem_storage;
    client->problem_storage = NULL;
    saveslot_clear_problem(client);
    client->meter = (struct saveslot_meter){.phase = SAVESLOT_WAITING};
    if (client->call_timeout_ms)
        client->call_start_ms = saveslot_host_monotonic_ms(&client->host);
    if (out)
        memcpy(out, &(void *){NULL}, sizeof(void *));
}

saveslot_status saveslot_fail(saveslot_client *client, saveslot_status status, const char *format,
                              ...)
{
    if (!saveslot_ok(client))
        return client->problem.status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(client->detail, sizeof client->detail, format, arguments);
    va_end(arguments);
    client->problem = (saveslot_problem){
        .status = status, .code = saveslot_status_name(status), .detail = client->detail};
    return status;
}

saveslot_status saveslot_no_memory(saveslot_client *client)
{
    return saveslot_fail(client, SAVESLOT_NO_MEMORY, "Out of memory.");
}

saveslot_status saveslot_file_fault(saveslot_client *client, const char *verb, const char *path)
{
    if (errno == ENOMEM)
        return saveslot_no_memory(client);
    return saveslot_fail(client, SAVESLOT_FILE_ERROR, "Cannot %s '%s': %s.", verb, path,
                         strerror(errno));
}

bool saveslot_ok(const saveslot_client *client)
{
    return client->problem.status == SAVESLOT_OK;
}

bool saveslot_problem_is(const saveslot_client *client, const char *code)
{
    return strcmp(client->problem.code, code) == 0;
}

saveslot_status saveslot_deliver(saveslot_client *client, void *result, void *out)
{
    saveslot_status status = saveslot_result_status(result);
    if (status == SAVESLOT_NO_MEMORY)
        saveslot_no_memory(client);
    else if (status == SAVESLOT_BAD_REPLY)
        saveslot_fail(client, SAVESLOT_BAD_REPLY,
                      "The reply from %s is JSON, but not what a saveslot server sends.",
                      client->server);
    if (out && saveslot_ok(client))
        memcpy(out, &result, sizeof result);
    else
        saveslot_free(result);
    return client->problem.status;
}

bool saveslot_tick(saveslot_client *client)
{
    const struct saveslot_meter *meter = &client->meter;
    if (saveslot_ok(client) && client->on_progress &&
        !client->on_progress(client->user, meter->phase, meter->done, meter->total))
        saveslot_fail(client, SAVESLOT_CANCELLED, "Cancelled.");
    if (client->call_timeout_ms &&
        saveslot_host_monotonic_ms(&client->host) - client->call_start_ms >=
            client->call_timeout_ms)
        saveslot_fail(client, SAVESLOT_TIMED_OUT, "The call took more than %d ms.",
                      client->call_timeout_ms);
    return saveslot_ok(client);
}

char *saveslot_copy_trimmed(saveslot_client *client, const char *text)
{
    char *copied = text ? saveslot_trimmed(text) : NULL;
    if (text && !copied)
        saveslot_no_memory(client);
    return copied;
}

void saveslot_set_timeout(saveslot_client *client, int timeout_ms)
{
    client->call_timeout_ms = timeout_ms > 0 ? timeout_ms : 0;
}

const char *saveslot_server(const saveslot_client *client)
{
    return client->server;
}

const saveslot_problem *saveslot_last_problem(const saveslot_client *client)
{
    static const saveslot_problem no_client = {
        .status = SAVESLOT_NO_MEMORY, .code = "no_memory", .detail = "Out of memory."};
    return client ? &client->problem : &no_client;
}

saveslot_traffic saveslot_get_traffic(const saveslot_client *client)
{
    return client->traffic;
}
