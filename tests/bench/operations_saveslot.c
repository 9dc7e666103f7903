#include "tests/bench/operations.h"

#include "common/delta.h"
#include "tests/bench/device.h"

#include <gnutls/crypto.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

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

/* A save in one piece, and its SHA-256. */
struct hashed_save {
    unsigned char bytes[MAX_CLIENT_SAVE_BYTES];
    size_t size;
    unsigned char hash[crypto_hash_sha256_BYTES];
};

static void hash_save(const struct body *body, struct hashed_save *save)
{
    struct body_view view;
    body_view(body, BODY_PLAIN, &view);
    if (view.size > sizeof save->bytes)
        die("a save of %zu bytes is too large to be sent as the client does", view.size);
    save->size = 0;
    for (size_t i = 0; i < BODY_PARTS; save->size += view.parts[i++].iov_len)
        memcpy(save->bytes + save->size, view.parts[i].iov_base, view.parts[i].iov_len);
    gnutls_hash_fast(GNUTLS_DIG_SHA256, save->bytes, save->size, save->hash);
}

/* A save, as a dcz delta against another. */
struct delta_save {
    struct body body;
    char sha256[2 * crypto_hash_sha256_BYTES + 1];
    unsigned char delta[2 * MAX_CLIENT_SAVE_BYTES];
    size_t size;
};

static void make_delta(const struct body *previous, struct delta_save *save)
{
    struct hashed_save base, next;
    void *delta;
    hash_save(previous, &base);
    hash_save(&save->body, &next);
    sodium_bin2hex(save->sha256, sizeof save->sha256, next.hash, sizeof next.hash);
    if (saveslot_delta_encode(base.bytes, base.size, base.hash, next.bytes, next.size,
                              ZSTD_CLEVEL_DEFAULT, &delta, &save->size) != SAVESLOT_DELTA_OK)
        die("cannot make a delta");
    memcpy(save->delta, delta, save->size);
    free(delta);
}

/*
 * A real client makes its deltas on its own machine, and the generator shares the server's. So it
 * makes a ring of them once, each against the one before, and each player goes round from its own
 * place. Content is never shared between players, and no round is long enough for a second lap.
 */
static const struct delta_save *next_delta(const struct call *call)
{
    static struct delta_save ring[4096], joining;
    if (!ring[0].size) {
        for (size_t i = 0; i < COUNT(ring); i++)
            ring[i].body = body_next(call->population->pool, call->population->save_bytes);
        for (size_t i = 0; i < COUNT(ring); i++)
            make_delta(&ring[i].body, &ring[(i + 1) % COUNT(ring)]);
    }
    const struct body *saved = &call->player->saved;
    uint64_t place = saved->serial - ring[0].body.serial;
    if (place < COUNT(ring))
        return &ring[(place + 1) % COUNT(ring)];
    joining.body = ring[saved->serial % COUNT(ring)].body;
    make_delta(saved, &joining);
    return &joining;
}

static void ask_save_as_client(struct call *call)
{
#define PART "--0123456789abcdef01234567\r\nContent-Disposition: form-data; name="
    struct request *request = &call->request;
    const struct delta_save *save = next_delta(call);
    memcpy(call->delta, save->delta, save->size);
    call->body = save->body;
    call->view = (struct body_view){.parts = {{call->delta, save->size}}, .size = save->size};

    call_start(call, "POST /v1/slots/slot0/versions");
    request_header(request, "Idempotency-Key: %.32s/%zu", call->player->device_key,
                   call->player->saves);
    request_header(request, "Save-Age-Ms: 20");
    request_header(request, "Content-Type: multipart/form-data; boundary=0123456789abcdef01234567");
    request_text(request,
                 PART "\"manifest\"\r\n\r\n{\"base\":\"%s\",\"on_conflict\":\"keep\","
                      "\"playthrough\":\"%.32s\",\"files\":[{\"path\":\"save\",\"sha256\":\"%s\","
                      "\"part\":\"0\",\"encoding\":\"dcz\"}]}\r\n" PART "\"0\"\r\n\r\n",
                 call->player->base, call->player->device_key, save->sha256);
    request_finish(request, &call->view, "\r\n--0123456789abcdef01234567--\r\n");
#undef PART
}

static void ask_save_overwrite(struct call *call)
{
    call_next_save(call, BODY_PLAIN);
    call_start(call, "PUT /v1/slots/slot0?on_conflict=overwrite");
    request_finish(&call->request, &call->view, "");
}

static void ask_save_first(struct call *call)
{
    char line[48];
    call_next_save(call, BODY_PLAIN);
    snprintf(line, sizeof line, "PUT /v1/slots/new%zu", call->player->new_slots++);
    call_start(call, line);
    request_finish(&call->request, &call->view, "");
}

static bool accept_save_first(struct call *call)
{
    return call->reply.status == 201;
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

void kills_define(const struct server *server, size_t achievements)
{
    char *defined = text_of("%s", "");
    for (size_t i = 1; i <= achievements; i++) {
        char *more = text_of("%s%s\"a%zu\":{\"when\":[{\"stat\":\"kills\",\"at_least\":%zu}]}",
                             defined, i > 1 ? "," : "", i, i * 100);
        free(defined);
        defined = more;
    }
    char *document = text_of(
        "{\"achievements\":{%s},\"leaderboards\":{\"kills\":{\"stat\":\"kills\"}}}", defined);
    game_apply(server, "default", document);
    free(document);
    free(defined);
}

static void ask_update(struct call *call, const char *operation, uint32_t operand)
{
    call_start(call, "POST /v1/progress");
    request_text(&call->request, "{\"stats\":[{\"name\":\"kills\",\"%s\":%u}]}", operation,
                 operand);
    request_finish(&call->request, NULL, "");
}

static void ask_add(struct call *call)
{
    ask_update(call, "add", 1);
}

static bool accept_add(struct call *call)
{
    char expected[48];
    snprintf(expected, sizeof expected, "\"value\":%zu}", ++call->player->kills);
    return !call->reply.keep_body || reply_count(&call->reply, expected) == 1;
}

static void ask_add_as_client(struct call *call)
{
    struct player *player = call->player;
    size_t number = ++player->series_mark;
    call_start(call, "POST /v1/progress");
    request_header(&call->request, "Content-Type: application/json");
    request_text(&call->request,
                 "{\"series\":{\"id\":\"%.32s\",\"first\":%zu,\"last\":%zu,\"unless_key\":null,"
                 "\"not_before_ms\":1700000000000,\"as_of_ms\":null,"
                 "\"may_skip\":false},\"stats\":[{\"name\":\"kills\",\"scope\":\"\",\"add\":1,"
                 "\"times\":1,\"age_ms\":20}],\"unlock\":[],\"journal\":[]}",
                 player->device_key, number, number);
    request_finish(&call->request, NULL, "");
}

static void ask_set(struct call *call)
{
    call->player->kills = randombytes_uniform(1000000);
    ask_update(call, "set", (uint32_t)call->player->kills + 1);
}

static void ask_top(struct call *call)
{
    call_start(call, "GET /v1/leaderboards/kills");
    request_finish(&call->request, NULL, "");
}

static bool accept_top(struct call *call)
{
    return call_listed(call, "\"rank\"", 100);
}

static void ask_around(struct call *call)
{
    call_start(call, "GET /v1/leaderboards/kills?around=me");
    request_finish(&call->request, NULL, "");
}

/* The last player has only the five above, themselves, and `me`. */
static bool accept_around(struct call *call)
{
    return call_listed(call, "\"rank\"", 7);
}

const struct operation saveslot_operations[OPERATION_COUNT] = {
    [SIGN_IN] = {ask_sign_in, accept_sign_in, .needs_body = true},
    [SIGN_IN_NEW] = {ask_sign_in_new, accept_sign_in_new, .needs_body = true},
    [SAVE] = {ask_save, accept_save, .needs_body = false},
    [SAVE_KEYED] = {ask_save_keyed, accept_save, .needs_body = false},
    [SAVE_STREAMED] = {ask_save_streamed, accept_save, .needs_body = false},
    [SAVE_AS_CLIENT] = {ask_save_as_client, accept_save, .needs_body = false},
    [SAVE_OVERWRITE] = {ask_save_overwrite, accept_save, .needs_body = false},
    [SAVE_FIRST] = {ask_save_first, accept_save_first, .needs_body = false},
    [LOAD] = {ask_load, accept_load, .needs_body = false},
    [LIST_SLOTS] = {ask_list, accept_list, .needs_body = false},
    [ADD_STAT] = {ask_add, accept_add, .needs_body = false},
    [ADD_STAT_AS_CLIENT] = {ask_add_as_client, accept_add, .needs_body = false},
    [SET_STAT] = {ask_set, accept_add, .needs_body = false},
    [BOARD_TOP] = {ask_top, accept_top, .needs_body = false},
    [BOARD_AROUND] = {ask_around, accept_around, .needs_body = false},
};
