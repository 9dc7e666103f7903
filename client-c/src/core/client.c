#include "client-c/src/core/client.h"

#include "client-c/src/host/curl.h"

#include <errno.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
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

static char *copy_path(saveslot_client *client, const char *path)
{
    char *copied = path ? strdup(path) : NULL;
    if (path && !copied)
        saveslot_no_memory(client);
    return copied;
}

saveslot_status saveslot_open(const saveslot_options *options, saveslot_client **opened)
{
    static const saveslot_options defaults;
    options = options ? options : &defaults;
    saveslot_client *client = *opened = calloc(1, sizeof *client);
    if (!client || sodium_init() < 0) {
        free(client);
        *opened = NULL;
        return SAVESLOT_NO_MEMORY;
    }
    json_object_seed(0);
    saveslot_begin(client, NULL);

    client->game = saveslot_copy_trimmed(client, options->game);
    client->token = saveslot_copy_trimmed(client, options->token);
    client->act_as_player = saveslot_copy_trimmed(client, options->act_as_player);
    client->templates_of = saveslot_copy_trimmed(client, options->templates_of);
    client->ca_file = copy_path(client, options->ca_file);
    client->temporary_folder = copy_path(client, options->temporary_folder);
    client->connect_timeout_ms =
        options->connect_timeout_ms > 0 ? options->connect_timeout_ms : 10000;
    client->stall_timeout_ms = options->stall_timeout_ms > 0 ? options->stall_timeout_ms : 60000;
    client->resume_timeout_ms = options->resume_timeout_ms ? options->resume_timeout_ms : 30000;
    client->on_progress = options->on_progress;
    client->user = options->user;
    client->host = options->host;
    client->body_limit_bytes = UINT64_MAX;
    if (options->upload_bookmark)
        snprintf(client->bookmark, sizeof client->bookmark, "%s", options->upload_bookmark);

#ifdef SAVESLOT_NO_CURL
    if (!client->host.http)
        saveslot_fail(client, SAVESLOT_INVALID,
                      "This build has no libcurl, so the options must supply host.http.");
#else
    client->curl = saveslot_curl_new();
    if (!client->curl)
        saveslot_no_memory(client);
#endif
    if (saveslot_ok(client))
        saveslot_set_address(client, options->server ? options->server : "http://127.0.0.1:8080",
                             options->allow_plain_http);
    return client->problem.status;
}

static void forget_token(saveslot_client *client)
{
    if (client->token)
        sodium_memzero(client->token, strlen(client->token));
    free(client->token);
    client->token = NULL;
}

void saveslot_close(saveslot_client *client)
{
    if (!client)
        return;
    saveslot_clear_problem(client);
    saveslot_free(client->earlier_storage);
    forget_token(client);
#ifndef SAVESLOT_NO_CURL
    saveslot_curl_free(client->curl);
#endif
    saveslot_buffer_free(&client->reply_headers);
    free(client->server);
    free(client->game);
    free(client->ca_file);
    free(client->temporary_folder);
    free(client->act_as_player);
    free(client->templates_of);
    free(client);
}

saveslot_status saveslot_set_token(saveslot_client *client, const char *token)
{
    saveslot_begin(client, NULL);
    forget_token(client);
    client->token = saveslot_copy_trimmed(client, token);
    return client->problem.status;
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

saveslot_status saveslot_new_key(char key[SAVESLOT_KEY_BYTES])
{
    if (sodium_init() < 0)
        return SAVESLOT_NO_MEMORY;
    saveslot_host_new_key(&(saveslot_host){0}, key);
    return SAVESLOT_OK;
}
