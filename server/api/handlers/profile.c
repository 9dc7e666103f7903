/* A player's own account. */
#include "server/api/handlers/handlers.h"
#include "server/api/input/accounts.h"
#include "server/api/input/display_name.h"
#include "server/api/input/secrets.h"
#include "server/api/transfer/bodies.h"

void profile_get(struct request *request, struct worker *worker)
{
    answer(request, worker, "profile_get", DB_ROW(worker->caller));
}

void profile_update(struct request *request, struct worker *worker)
{
    struct fields body = fields_of_body(request, worker, "display_name");
    struct display_name name = field_display_name(&body);
    answer(request, worker, "profile_update",
           DB_ROW(worker->caller, db_bool(name.is_given), db_text(name.shown), db_text(name.key)));
}

void profile_delete(struct request *request, struct worker *worker)
{
    answer(request, worker, "profile_delete", DB_ROW(worker->caller));
}

void credentials_set(struct request *request, struct worker *worker)
{
    struct fields body =
        fields_of_body(request, worker, "username password old_password new_recovery_codes");
    struct username username = field_username(&body);
    const char *password = field_new_password(&body);
    const char *old_password = field_password(&body, "old_password");
    bool wants_codes = field_flag(&body, "new_recovery_codes", false);
    request_in_lane(request, LANE_PASSWORD);
    if (!call(request, worker, "credentials_challenge",
              DB_ROW(worker->caller, db_bool(worker->settings->rate_limit && old_password))))
        return;

    const char *old_hash = db_get_text(worker->db, "password_hash");
    bool is_first = db_get_number(worker->db, "is_first");
    struct recovery_codes codes = {NULL, db_array(DB_BYTES, NULL, 0)};
    /* An operator may be taking the account back from someone who holds the old codes. */
    if (is_first || wants_codes || !worker->credential.is_players)
        codes = recovery_codes_generate(request);
    if (is_first) {
        field_require(&body, "username");
    } else if (old_hash && !old_password) {
        request_fail(request, "wrong_password", "Changing a password needs \"old_password\".");
    } else if (old_hash && !password_matches(request, old_password, old_hash)) {
        request_fail(request, "wrong_password", "\"old_password\" is not the present password.");
    }
    if (call(request, worker, "credentials_set",
             DB_ROW(worker->caller, db_text(old_hash), db_text(username.shown),
                    db_text(username.key), db_text(new_password_hash(request, password)),
                    codes.hashes)))
        reply_joined(request, 200, json_pack("{sO*}", "recovery_codes", codes.shown),
                     db_get_text(worker->db, "body"));
}
