/* The ways in. Each ends with a new token for the device. */
#include "common/names.h"
#include "server/api/handlers/handlers.h"
#include "server/api/input/accounts.h"
#include "server/api/input/inputs.h"
#include "server/api/input/lines.h"
#include "server/api/input/secrets.h"
#include "server/api/transfer/bodies.h"
#include "server/api/worker/ticket.h"

#include <string.h>

#define DEVICE_FIELDS "device device_key merge while_banned"
#define COMMON_FIELDS "game " DEVICE_FIELDS

enum {
    MIN_KEY_BYTES = 32,
    MAX_KEY_BYTES = 1024,
    MAX_CODE_BYTES = 128
};

/* What every sign-in has. `device` points into the struct, so it must stay where it is. */
struct arrival {
    struct request *request;
    struct worker *worker;
    struct fields body;
    const char *game_id;
    struct db_value game;
    struct db_value address;
    struct db_value device;
    struct db_value device_fields[5];
    struct sha256 key_hash;
    struct sha256 token_hash;
};

static void read_arrival(struct arrival *arrival, struct request *request, struct worker *worker,
                         const char *known)
{
    *arrival = (struct arrival){request, worker, .body = fields_of_body(request, worker, known)};
    const struct fields *body = &arrival->body;
    const char *game = field_text(body, "game", 256);
    const char *key = field_trimmed(body, "device_key", MAX_KEY_BYTES);
    if (key && strlen(key) < MIN_KEY_BYTES)
        field_fail(body, "device_key", "must be a random secret of at least 32 characters");
    if (key)
        arrival->key_hash = secret_hash(key);
    struct token secret = token_secret();
    arrival->token_hash = secret_hash(secret.text);
    worker->memo = request_copy(request, &secret, sizeof secret);

    arrival->game_id = game ? game_id(request, game) : "default";
    arrival->game = db_text(arrival->game_id);
    arrival->address = sender(request, worker);
    arrival->device_fields[0] = db_bytes(key ? &arrival->key_hash : NULL, sizeof(struct sha256));
    arrival->device_fields[1] = db_text(field_line(body, "device", SAVESLOT_DEVICE_MAX_BYTES));
    arrival->device_fields[2] = db_bytes(&arrival->token_hash, sizeof(struct sha256));
    arrival->device_fields[3] = db_bool(field_flag(body, "merge", false));
    arrival->device_fields[4] = db_bool(field_flag(body, "while_banned", false));
    arrival->device = db_record(arrival->device_fields, 5);
}

/* The token comes first. Its secret is the worker's memo, since SQL has only the hash. */
static void answer_with_token_and(struct request *request, const struct worker *worker,
                                  json_t *recovery_codes)
{
    const struct db *db = worker->db;
    struct token token = token_for_player(db_get_text(db, "tag"), worker->memo);
    reply_joined(request, 201,
                 json_pack("{sssO*}", "token", token.text, "recovery_codes", recovery_codes),
                 db_get_text(db, "body"));
}

static void answer_with_token(struct request *request, struct worker *worker)
{
    answer_with_token_and(request, worker, NULL);
}

/* Calls a function that signs in. */
static void admit(const struct arrival *arrival, const char *function, struct db_value arguments,
                  json_t *recovery_codes)
{
    if (call(arrival->request, arrival->worker, function, arguments))
        answer_with_token_and(arrival->request, arrival->worker, recovery_codes);
}

/* Pays for a guess at an account, on the password lane. Returns its hash, if it has one. */
static const char *challenge(const struct arrival *arrival, struct db_value username_key)
{
    request_in_lane(arrival->request, LANE_PASSWORD);
    return call(arrival->request, arrival->worker, "account_challenge",
                DB_ROW(arrival->game, arrival->device, arrival->address, username_key))
               ? db_get_text(arrival->worker->db, "password_hash")
               : NULL;
}

static void sign_in_with_password(const struct arrival *arrival)
{
    field_require(&arrival->body, "username");
    field_require(&arrival->body, "password");
    struct db_value username_key = db_text(field_username(&arrival->body).key);
    const char *password = field_password(&arrival->body, "password");
    const char *hash = challenge(arrival, username_key);
    if (request_ok(arrival->request) && !password_matches(arrival->request, password, hash))
        hash = NULL;
    admit(arrival, "sign_in_account",
          DB_ROW(arrival->game, arrival->device, arrival->address, username_key, db_text(hash),
                 db_null(DB_BYTES)),
          NULL);
}

static void answer_ticket(struct request *request, struct worker *worker)
{
    if (ticket_was_current(request, worker))
        answer_with_token(request, worker);
}

static void sign_in_with_ticket(const struct arrival *arrival, bool may_create)
{
    const struct fields *body = &arrival->body;
    field_require(body, "provider");
    if (field_value(body, "username") || field_value(body, "password") ||
        field_value(body, "pairing_code"))
        field_fail(body, "ticket", "can't go with a password or a pairing code");
    const char *provider = provider_name(arrival->request, field_trimmed(body, "provider", 256));
    struct db_value ticket = ticket_check(body, arrival->worker, arrival->game_id, provider);
    call_last(arrival->request, arrival->worker, "sign_in_ticket",
              DB_ROW(arrival->game, arrival->device, arrival->address, db_bool(may_create), ticket),
              answer_ticket);
}

void sign_in(struct request *request, struct worker *worker)
{
    struct arrival arrival;
    read_arrival(&arrival, request, worker,
                 COMMON_FIELDS " create username password pairing_code provider ticket");
    const struct fields *body = &arrival.body;
    const char *code = field_text(body, "pairing_code", MAX_CODE_BYTES);
    bool may_create = field_flag(body, "create", true);

    if (field_value(body, "provider") || field_value(body, "ticket")) {
        sign_in_with_ticket(&arrival, may_create);
        return;
    }
    if (field_value(body, "username") || field_value(body, "password")) {
        if (code)
            field_fail(body, "pairing_code", "can't go with a username and password");
        sign_in_with_password(&arrival);
        return;
    }
    if (!field_value(body, "device_key"))
        field_fail(body, "device_key",
                   "is required, unless a ticket, or a username and password, are given");
    if (code) {
        struct sha256 hash = code_hash(code);
        admit(&arrival, "sign_in_pairing",
              DB_ROW(arrival.game, arrival.device, arrival.address, db_bytes(&hash, sizeof hash)),
              NULL);
    } else {
        call_last(request, worker, "sign_in_device",
                  DB_ROW(arrival.game, arrival.device, arrival.address, db_bool(may_create)),
                  answer_with_token);
    }
}

void sign_up(struct request *request, struct worker *worker)
{
    struct arrival arrival;
    read_arrival(&arrival, request, worker, COMMON_FIELDS " username password");
    field_require(&arrival.body, "username");
    struct username username = field_username(&arrival.body);
    const char *password = field_new_password(&arrival.body);
    if (!request_in_lane(request, LANE_PASSWORD))
        return;

    call(request, worker, "register_admit", DB_ROW(arrival.game, arrival.address));
    struct recovery_codes codes = recovery_codes_draw(request);
    admit(&arrival, "register",
          DB_ROW(arrival.game, arrival.device, db_text(username.shown), db_text(username.key),
                 db_text(new_password_hash(request, password)), codes.hashes),
          codes.shown);
}

void password_reset(struct request *request, struct worker *worker)
{
    struct arrival arrival;
    read_arrival(&arrival, request, worker, COMMON_FIELDS " username recovery_code password");
    field_require(&arrival.body, "username");
    field_require(&arrival.body, "recovery_code");
    struct db_value username_key = db_text(field_username(&arrival.body).key);
    const char *code = field_text(&arrival.body, "recovery_code", MAX_CODE_BYTES);
    const char *password = field_new_password(&arrival.body);
    challenge(&arrival, username_key);
    if (!request_ok(request))
        return;

    struct sha256 hash = code_hash(code);
    admit(&arrival, "sign_in_account",
          DB_ROW(arrival.game, arrival.device, arrival.address, username_key,
                 db_text(new_password_hash(request, password)), db_bytes(&hash, sizeof hash)),
          NULL);
}

void sign_in_external(struct request *request, struct worker *worker)
{
    struct arrival arrival;
    read_arrival(&arrival, request, worker, DEVICE_FIELDS " external_id");
    const char *id = field_required_line(&arrival.body, "external_id", MAX_EXTERNAL_ID_BYTES);
    admit(&arrival, "sign_in_external", DB_ROW(worker->caller, arrival.device, db_text(id)), NULL);
}
