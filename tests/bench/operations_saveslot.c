#include "tests/bench/operations.h"

#include <stdio.h>

static void ask_session(struct call *call, const char *device_key)
{
    request_start(&call->request, "POST /v1/sessions");
    request_text(&call->request, "{\"device_key\":\"%s\"}", device_key);
    request_finish(&call->request, NULL, "");
}

static void ask_sign_in(struct call *call)
{
    ask_session(call, call->player->device_key);
}

static bool accept_sign_in(struct call *call)
{
    return json_field(call->reply.body, "token", call->player->token, sizeof call->player->token);
}

static void ask_sign_in_new(struct call *call)
{
    char device_key[sizeof call->player->device_key];
    device_key_generate(device_key);
    ask_session(call, device_key);
}

static bool accept_sign_in_new(struct call *call)
{
    return reply_count(&call->reply, "\"token\"") == 1;
}

static void start_save(struct call *call)
{
    char line[48];
    snprintf(line, sizeof line, "PUT /v1/slots/slot%zu", call_next_save(call, BODY_PLAIN));
    call_start(call, line);
    if (call->player->saves >= call->population->slots)
        request_header(&call->request, "If-Match: \"%s\"", call->player->base);
}

static void ask_save(struct call *call)
{
    start_save(call);
    request_finish(&call->request, &call->view, "");
}

static void ask_save_keyed(struct call *call)
{
    char key[sizeof call->player->device_key];
    device_key_generate(key);
    start_save(call);
    request_header(&call->request, "Idempotency-Key: %.32s", key);
    request_finish(&call->request, &call->view, "");
}

static void ask_save_streamed(struct call *call)
{
    start_save(call);
    request_header(&call->request, "Idempotency-Key: device/%zu", call->player->saves);
    request_finish(&call->request, &call->view, "");
}

static bool accept_save(struct call *call)
{
    call_saved(call);
    return reply_header(&call->reply, "Save-Rev", call->player->base, sizeof call->player->base);
}

static void ask_load(struct call *call)
{
    call_start(call, "GET /v1/slots/slot0");
    request_finish(&call->request, NULL, "");
}

static bool accept_load(struct call *call)
{
    return call->reply.body_size == call->player->saved.size && call_loaded(call, BODY_PLAIN);
}

static void ask_list(struct call *call)
{
    call_start(call, "GET /v1/slots");
    request_finish(&call->request, NULL, "");
}

static bool accept_list(struct call *call)
{
    return !call->reply.keep_body ||
           reply_count(&call->reply, "\"slot\"") == call->population->slots;
}

const struct operation saveslot_operations[OPERATION_COUNT] = {
    [SIGN_IN] = {ask_sign_in, accept_sign_in, .needs_body = true},
    [SIGN_IN_NEW] = {ask_sign_in_new, accept_sign_in_new, .needs_body = true},
    [SAVE] = {ask_save, accept_save, .needs_body = false},
    [SAVE_KEYED] = {ask_save_keyed, accept_save, .needs_body = false},
    [SAVE_STREAMED] = {ask_save_streamed, accept_save, .needs_body = false},
    [LOAD] = {ask_load, accept_load, .needs_body = false},
    [LIST_SLOTS] = {ask_list, accept_list, .needs_body = false},
};
