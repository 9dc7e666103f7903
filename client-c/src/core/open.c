/* Opening and closing a handle, and the secrets that it signs in with. */
#include "client-c/src/core/address.h"
#include "client-c/src/host/curl.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

saveslot_status saveslot_new_key(char key[SAVESLOT_KEY_BYTES])
{
    if (sodium_init() < 0)
        return SAVESLOT_NO_MEMORY;
    saveslot_host_new_key(&(saveslot_host){0}, key);
    return SAVESLOT_OK;
}
