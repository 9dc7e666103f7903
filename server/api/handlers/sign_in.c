/* Signing in, registering and resetting a password. Each ends with a new token for the device. */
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
struct attempt {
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

static void read_attempt(struct attempt *attempt, struct request *request, struct worker *worker,
                         const char *known)
{
    *attempt = (struct attempt){request, worker, .body = fields_of_body(request, worker, known)};
    const struct fields *body = &attempt->body;
    const char *game = field_text(body, "game", 256);
    const char *key = field_trimmed(body, "device_key", MAX_KEY_BYTES);
    if (key && strlen(key) < MIN_KEY_BYTES)
        field_fail(body, "device_key", "must be a random secret of at least 32 characters");
    if (key)
        attempt->key_hash = secret_hash(key);
    struct token secret = token_secret();
    attempt->token_hash = secret_hash(secret.text);
    worker->memo = request_copy(request, &secret, sizeof secret);

    attempt->game_id = game ? game_id(request, game) : "default";
    attempt->game = db_text(attempt->game_id);
    attempt->address = sender(request, worker);
    attempt->device_fields[0] = db_bytes(key ? &attempt->key_hash : NULL, sizeof(struct sha256));
    attempt->device_fields[1] = db_text(field_line(body, "device", SAVESLOT_DEVICE_MAX_BYTES));
    attempt->device_fields[2] = db_bytes(&attempt->token_hash, sizeof(struct sha256));
    attempt->device_fields[3] = db_bool(field_flag(body, "merge", false));
    attempt->device_fields[4] = db_bool(field_flag(body, "while_banned", false));
    attempt->device = db_record(attempt->device_fields, 5);
}

/* Adds the token to SQL's reply. SQL has only the hash, so the secret comes from worker->memo. */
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
static void call_sign_in(const struct attempt *attempt, const char *function,
                         struct db_value arguments, json_t *recovery_codes)
{
    if (call(attempt->request, attempt->worker, function, arguments))
        answer_with_token_and(attempt->request, attempt->worker, recovery_codes);
}

/*
 * Moves to the password lane, and counts a guess against the rate limits. Returns the account's
 * password hash, or NULL.
 */
static const char *charge_guess(const struct attempt *attempt, struct db_value username_key)
{
    request_in_lane(attempt->request, LANE_PASSWORD);
    return call(attempt->request, attempt->worker, "account_challenge",
                DB_ROW(attempt->game, attempt->device, attempt->address, username_key))
               ? db_get_text(attempt->worker->db, "password_hash")
               : NULL;
}

static void sign_in_with_password(const struct attempt *attempt)
{
    field_require(&attempt->body, "username");
    field_require(&attempt->body, "password");
    struct db_value username_key = db_text(field_username(&attempt->body).key);
    const char *password = field_password(&attempt->body, "password");
    const char *hash = charge_guess(attempt, username_key);
    if (request_ok(attempt->request) && !password_matches(attempt->request, password, hash))
        hash = NULL;
    call_sign_in(attempt, "sign_in_account",
                 DB_ROW(attempt->game, attempt->device, attempt->address, username_key,
                        db_text(hash), db_null(DB_BYTES)),
                 NULL);
}

static void answer_ticket(struct request *request, struct worker *worker)
{
    if (ticket_was_current(request, worker))
        answer_with_token(request, worker);
}

static void sign_in_with_ticket(const struct attempt *attempt, bool may_create)
{
    const struct fields *body = &attempt->body;
    field_require(body, "provider");
    if (field_value(body, "username") || field_value(body, "password") ||
        field_value(body, "pairing_code"))
        field_fail(body, "ticket", "can't go with a password or a pairing code");
    const char *provider = provider_name(attempt->request, field_trimmed(body, "provider", 256));
    struct db_value ticket = ticket_check(body, attempt->worker, attempt->game_id, provider);
    call_last(attempt->request, attempt->worker, "sign_in_ticket",
              DB_ROW(attempt->game, attempt->device, attempt->address, db_bool(may_create), ticket),
              answer_ticket);
}

void sign_in(struct request *request, struct worker *worker)
{
    struct attempt attempt;
    read_attempt(&attempt, request, worker,
                 COMMON_FIELDS " create username password pairing_code provider ticket player_id");
    const struct fields *body = &attempt.body;
    const char *code = field_text(body, "pairing_code", MAX_CODE_BYTES);
    bool may_create = field_flag(body, "create", true);

    if (field_value(body, "provider") || field_value(body, "ticket")) {
        sign_in_with_ticket(&attempt, may_create);
        return;
    }
    if (field_value(body, "username") || field_value(body, "password")) {
        if (code)
            field_fail(body, "pairing_code", "can't go with a username and password");
        sign_in_with_password(&attempt);
        return;
    }
    if (!field_value(body, "device_key"))
        field_fail(body, "device_key",
                   "is required, unless a ticket, or a username and password, are given");
    if (code) {
        /* One address's guesses wait for each other, and so for any merge that one has begun. */
        request_in_lane(request, LANE_PASSWORD);
        struct sha256 hash = code_hash(code);
        call_sign_in(
            &attempt, "sign_in_pairing",
            DB_ROW(attempt.game, attempt.device, attempt.address, db_bytes(&hash, sizeof hash)),
            NULL);
    } else {
        const char *id = field_trimmed(body, "player_id", 64);
        struct db_value player = uuid_value(request, id);
        if (id && player.is_null)
            field_fail(body, "player_id", "must be a UUID");
        call_last(
            request, worker, "sign_in_device",
            DB_ROW(attempt.game, attempt.device, attempt.address, db_bool(may_create), player),
            answer_with_token);
        offer_to_batch(request, worker, "sign_in_batch", DB_ROW(attempt.game, attempt.device));
    }
}

void sign_up(struct request *request, struct worker *worker)
{
    struct attempt attempt;
    read_attempt(&attempt, request, worker, COMMON_FIELDS " username password");
    field_require(&attempt.body, "username");
    struct username username = field_username(&attempt.body);
    const char *password = field_new_password(&attempt.body);
    if (!request_in_lane(request, LANE_PASSWORD))
        return;

    call(request, worker, "register_admit", DB_ROW(attempt.game, attempt.address));
    struct recovery_codes codes = recovery_codes_generate(request);
    call_sign_in(&attempt, "register",
                 DB_ROW(attempt.game, attempt.device, db_text(username.shown),
                        db_text(username.key), db_text(new_password_hash(request, password)),
                        codes.hashes),
                 codes.shown);
}

void password_reset(struct request *request, struct worker *worker)
{
    struct attempt attempt;
    read_attempt(&attempt, request, worker, COMMON_FIELDS " username recovery_code password");
    field_require(&attempt.body, "username");
    field_require(&attempt.body, "recovery_code");
    struct db_value username_key = db_text(field_username(&attempt.body).key);
    const char *code = field_text(&attempt.body, "recovery_code", MAX_CODE_BYTES);
    const char *password = field_new_password(&attempt.body);
    charge_guess(&attempt, username_key);
    if (!request_ok(request))
        return;

    struct sha256 hash = code_hash(code);
    call_sign_in(&attempt, "sign_in_account",
                 DB_ROW(attempt.game, attempt.device, attempt.address, username_key,
                        db_text(new_password_hash(request, password)),
                        db_bytes(&hash, sizeof hash)),
                 NULL);
}

void sign_in_external(struct request *request, struct worker *worker)
{
    struct attempt attempt;
    read_attempt(&attempt, request, worker, DEVICE_FIELDS " external_id");
    const char *id = field_required_line(&attempt.body, "external_id", MAX_EXTERNAL_ID_BYTES);
    call_sign_in(&attempt, "sign_in_external", DB_ROW(worker->caller, attempt.device, db_text(id)),
                 NULL);
}
