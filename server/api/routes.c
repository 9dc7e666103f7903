/* Every route. A test holds openapi.yaml to this table. */
#include "server/api/api.h"
#include "server/api/handlers/handlers.h"
#include "server/api/transfer/manifest.h"
#include "server/console/console.h"

#define SLOT "/v1/slots/{slot}"
#define VERSION "/versions/{version}"
#define GAME "/v1/admin/games/{game}"
#define TEMPLATE GAME "/templates/{slot}"
#define PLAYER GAME "/players/{player}"
#define ROLLBACK GAME "/rollbacks/{id}"
#define PAGE "limit cursor"

const struct route api_routes[] = {
    {"GET", "/healthz", ACCESS_OPEN, service_health, NULL, BODY_SMALL},
    {"GET", "/readyz", ACCESS_OPEN, service_ready, NULL, BODY_SMALL},
    {"GET", "/openapi.yaml", ACCESS_OPEN, service_spec, NULL, BODY_SMALL},
    {"GET", "/metrics", ACCESS_ADMIN, metrics_get, NULL, BODY_SMALL},
    {"GET", "/console", ACCESS_OPEN, console_redirect, NULL, BODY_SMALL},
    {"GET", "/console/", ACCESS_OPEN, console_file, NULL, BODY_SMALL},
    {"GET", "/console/{path}", ACCESS_OPEN, console_file, NULL, BODY_SMALL},

    {"POST", "/v1/sessions", ACCESS_OPEN, sign_in, NULL, BODY_SMALL},
    {"POST", "/v1/players", ACCESS_OPEN, sign_up, NULL, BODY_SMALL},
    {"POST", "/v1/password-resets", ACCESS_OPEN, password_reset, NULL, BODY_SMALL},
    {"POST", "/v1/pairing-codes", ACCESS_PLAYER, pairing_code_create, NULL, BODY_SMALL},
    {"GET", "/v1/sessions", ACCESS_PLAYER, sessions_list, PAGE, BODY_SMALL},
    {"DELETE", "/v1/sessions/{id}", ACCESS_PLAYER, session_delete, "abandon", BODY_SMALL},
    {"GET", "/v1/me", ACCESS_PLAYER, profile_get, NULL, BODY_SMALL},
    {"PATCH", "/v1/me", ACCESS_PLAYER, profile_update, NULL, BODY_SMALL},
    {"DELETE", "/v1/me", ACCESS_PLAYER, profile_delete, NULL, BODY_SMALL},
    {"GET", "/v1/me/export", ACCESS_PLAYER, export_get, NULL, BODY_SMALL},
    {"PUT", "/v1/me/credentials", ACCESS_PLAYER, credentials_set, NULL, BODY_SMALL},

    {"GET", "/v1/slots", ACCESS_PLAYER, slots_list, PAGE " deleted", BODY_SMALL},
    {"PUT", SLOT, ACCESS_PLAYER, slot_put, WRITE_FIELDS, BODY_LARGE},
    {"GET", SLOT, ACCESS_PLAYER, file_get, NULL, BODY_SMALL},
    {"HEAD", SLOT, ACCESS_PLAYER, file_get, NULL, BODY_SMALL},
    {"DELETE", SLOT, ACCESS_PLAYER, slot_delete, "base resolves purge", BODY_SMALL},
    {"GET", SLOT "/versions", ACCESS_PLAYER, versions_list, PAGE, BODY_SMALL},
    {"POST", SLOT "/versions", ACCESS_PLAYER, version_post, NULL, BODY_LARGE},
    {"GET", SLOT VERSION, ACCESS_PLAYER, version_get, NULL, BODY_SMALL},
    {"PATCH", SLOT VERSION, ACCESS_PLAYER, version_update, NULL, BODY_SMALL},
    {"GET", SLOT VERSION "/files/{path}", ACCESS_PLAYER, file_get, NULL, BODY_SMALL},
    {"POST", SLOT VERSION "/download", ACCESS_PLAYER, files_download, NULL, BODY_LARGE},
    {"GET", "/v1/templates", ACCESS_PLAYER, templates_list, PAGE, BODY_SMALL},

    {"OPTIONS", "/v1/uploads", ACCESS_OPEN, uploads_describe, NULL, BODY_SMALL},
    {"POST", "/v1/uploads", ACCESS_PLAYER, upload_create, NULL, BODY_SMALL},
    {"HEAD", "/v1/uploads/{id}", ACCESS_PLAYER, upload_head, NULL, BODY_SMALL},
    {"PATCH", "/v1/uploads/{id}", ACCESS_PLAYER, upload_patch, NULL, BODY_RESUMABLE},
    {"DELETE", "/v1/uploads/{id}", ACCESS_PLAYER, upload_delete, NULL, BODY_SMALL},

    {"POST", "/v1/progress", ACCESS_PLAYER, progress_post, NULL, BODY_SMALL},
    {"GET", "/v1/stats", ACCESS_PLAYER, progress_get, NULL, BODY_SMALL},
    {"GET", "/v1/achievements", ACCESS_PLAYER, progress_get, NULL, BODY_SMALL},
    {"GET", "/v1/journals", ACCESS_PLAYER, progress_get, NULL, BODY_SMALL},
    {"GET", "/v1/settings", ACCESS_PLAYER, progress_get, NULL, BODY_SMALL},
    {"PATCH", "/v1/settings", ACCESS_PLAYER, settings_patch, NULL, BODY_SMALL},
    {"GET", "/v1/leaderboards/{id}", ACCESS_PLAYER, leaderboard_get, PAGE " around period",
     BODY_SMALL},

    {"GET", "/v1/admin/keys", ACCESS_ADMIN, keys_list, PAGE, BODY_SMALL},
    {"POST", "/v1/admin/keys", ACCESS_ADMIN, key_create, NULL, BODY_SMALL},
    {"DELETE", "/v1/admin/keys/{id}", ACCESS_ADMIN, key_delete, NULL, BODY_SMALL},
    {"GET", "/v1/admin/audit", ACCESS_ADMIN, audit_list, PAGE, BODY_SMALL},
    {"GET", "/v1/admin/games", ACCESS_ADMIN, games_list, PAGE, BODY_SMALL},
    {"GET", GAME, ACCESS_ADMIN, game_get, NULL, BODY_SMALL},
    {"PUT", GAME, ACCESS_ADMIN, game_put, NULL, BODY_SMALL},
    {"GET", GAME "/overview", ACCESS_ADMIN, game_overview, NULL, BODY_SMALL},
    {"GET", GAME "/stats", ACCESS_ADMIN, game_stats, NULL, BODY_SMALL},
    {"GET", GAME "/leaderboards/{id}", ACCESS_ADMIN, leaderboard_get, PAGE " period", BODY_SMALL},
    {"GET", GAME "/keys", ACCESS_ADMIN, keys_list, PAGE, BODY_SMALL},
    {"POST", GAME "/keys", ACCESS_ADMIN, key_create, NULL, BODY_SMALL},
    {"DELETE", GAME "/keys/{id}", ACCESS_ADMIN, key_delete, NULL, BODY_SMALL},
    {"GET", GAME "/audit", ACCESS_ADMIN, audit_list, PAGE " player", BODY_SMALL},

    {"POST", GAME "/sessions", ACCESS_ADMIN, sign_in_external, NULL, BODY_SMALL},
    {"GET", GAME "/players", ACCESS_ADMIN, players_search, PAGE " q", BODY_SMALL},
    {"GET", PLAYER, ACCESS_ADMIN, player_get, NULL, BODY_SMALL},
    {"PATCH", PLAYER, ACCESS_ADMIN, player_update, NULL, BODY_SMALL},
    {"POST", PLAYER "/pairing-codes", ACCESS_ADMIN, pairing_code_create, NULL, BODY_SMALL},
    {"PUT", PLAYER "/stats/{name}", ACCESS_ADMIN, stat_correct, "scope", BODY_SMALL},
    {"DELETE", PLAYER "/stats/{name}", ACCESS_ADMIN, stat_correct, "scope", BODY_SMALL},
    {"PUT", PLAYER "/achievements/{name}", ACCESS_ADMIN, achievement_correct, NULL, BODY_SMALL},
    {"DELETE", PLAYER "/achievements/{name}", ACCESS_ADMIN, achievement_correct, NULL, BODY_SMALL},
    {"DELETE", PLAYER "/journals/{name}", ACCESS_ADMIN, journal_reset, NULL, BODY_SMALL},

    {"GET", GAME "/rollbacks", ACCESS_ADMIN, rollbacks_list, PAGE, BODY_SMALL},
    {"POST", GAME "/rollbacks", ACCESS_ADMIN, rollback_create, NULL, BODY_SMALL},
    {"GET", ROLLBACK, ACCESS_ADMIN, rollback_get, NULL, BODY_SMALL},
    {"POST", ROLLBACK "/apply", ACCESS_ADMIN, rollback_apply, NULL, BODY_SMALL},
    {"POST", ROLLBACK "/cancel", ACCESS_ADMIN, rollback_cancel, NULL, BODY_SMALL},
    {"GET", ROLLBACK "/slots", ACCESS_ADMIN, rollback_slots_list, PAGE " outcome", BODY_SMALL},

    /* A template is a slot that the game owns, so the slots' own handlers serve it. */
    {"GET", GAME "/templates", ACCESS_ADMIN, templates_list, PAGE, BODY_SMALL},
    {"PUT", TEMPLATE, ACCESS_ADMIN, slot_put, WRITE_FIELDS, BODY_LARGE},
    {"DELETE", TEMPLATE, ACCESS_ADMIN, slot_delete, "base resolves purge", BODY_SMALL},
    {"GET", TEMPLATE "/versions", ACCESS_ADMIN, versions_list, PAGE, BODY_SMALL},
    {"POST", TEMPLATE "/versions", ACCESS_ADMIN, version_post, NULL, BODY_LARGE},
    {"GET", TEMPLATE VERSION, ACCESS_ADMIN, version_get, NULL, BODY_SMALL},
    {"GET", TEMPLATE VERSION "/files/{path}", ACCESS_ADMIN, file_get, NULL, BODY_SMALL},
    {"POST", TEMPLATE VERSION "/download", ACCESS_ADMIN, files_download, NULL, BODY_LARGE},
};
const size_t api_route_count = sizeof api_routes / sizeof *api_routes;
