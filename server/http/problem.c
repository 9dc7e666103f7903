#include "server/http/problem.h"

#include <string.h>

const struct problem problems[] = {
    {"bad_request", 400},
    {"invalid_json", 400},
    {"unknown_field", 400},
    {"invalid_field", 400},
    {"invalid_name", 400},
    {"invalid_encoding", 400},
    {"invalid_multipart", 400},
    {"unauthorized", 401},
    {"invalid_credentials", 401},
    {"unknown_device", 401},
    {"device_revoked", 401},
    {"invalid_pairing_code", 401},
    {"invalid_recovery_code", 401},
    {"forbidden", 403},
    {"banned", 403},
    {"permadeath", 403},
    {"wrong_password", 403},
    {"not_found", 404},
    {"game_not_found", 404},
    {"player_not_found", 404},
    {"session_not_found", 404},
    {"slot_not_found", 404},
    {"version_not_found", 404},
    {"file_not_found", 404},
    {"template_not_found", 404},
    {"upload_not_found", 404},
    {"method_not_allowed", 405},
    {"username_taken", 409},
    {"guest_has_data", 409},
    {"last_device", 409},
    {"multiple_files", 409},
    {"format_downgrade", 409},
    {"missing_content", 409},
    {"open_conflicts", 409},
    {"too_many_conflicts", 409},
    {"permadeath_fixed", 409},
    {"shared_file_in_use", 409},
    {"offset_mismatch", 409},
    {"stale_key", 409},
    {"version_gone", 410},
    {"slot_purged", 410},
    {"stale_base", 412},
    {"tus_version", 412},
    {"too_large", 413},
    {"quota_exceeded", 413},
    {"too_many_slots", 413},
    {"unsupported_encoding", 415},
    {"unsupported_media_type", 415},
    {"range_not_satisfiable", 416},
    {"checksum_mismatch", 422},
    {"key_reused", 422},
    {"invalid_game", 422},
    {"invalid_link", 422},
    {"slot_exists", 428},
    {"rate_limited", 429},
    {"internal_error", 500},
    {"content_damaged", 500},
    {"unavailable", 503},
    {"busy", 503},
    {"storage_full", 507},
};
const size_t problem_count = sizeof problems / sizeof *problems;

unsigned problem_status(const char *code)
{
    for (size_t i = 0; i < problem_count; i++)
        if (strcmp(problems[i].code, code) == 0)
            return problems[i].status;
    return 500;
}
