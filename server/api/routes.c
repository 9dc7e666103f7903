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

/* A row leaves out what it doesn't need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct route api_routes[] = {
    {"GET", "/healthz", ACCESS_OPEN, service_health},
    {"GET", "/readyz", ACCESS_OPEN, service_ready},
    {"GET", "/openapi.yaml", ACCESS_OPEN, service_spec},
    {"GET", "/metrics", ACCESS_ADMIN, metrics_get},
    {"GET", "/", ACCESS_OPEN, console_redirect},
    {"GET", "/console", ACCESS_OPEN, console_redirect},
    {"GET", "/console/", ACCESS_OPEN, console_file},
    {"GET", "/console/{path}", ACCESS_OPEN, console_file},

    {"POST", "/v1/sessions", ACCESS_OPEN, sign_in, .traits = MAY_GROUP},
    {"POST", "/v1/players", ACCESS_OPEN, sign_up, .traits = NEEDS_ROOM},
    {"POST", "/v1/password-resets", ACCESS_OPEN, password_reset},
    {"POST", "/v1/pairing-codes", ACCESS_PLAYER, pairing_code_create,
     .audit = "Issued a pairing code"},
    {"GET", "/v1/sessions", ACCESS_PLAYER, sessions_list, .query = PAGE},
    {"DELETE", "/v1/sessions/{id}", ACCESS_PLAYER, session_delete, .query = "abandon",
     .audit = "Signed a device out"},
    {"GET", "/v1/me", ACCESS_PLAYER, profile_get},
    {"PATCH", "/v1/me", ACCESS_PLAYER, profile_update, .audit = "Changed a profile"},
    {"DELETE", "/v1/me", ACCESS_PLAYER, profile_delete, .lane = LANE_BULK,
     .audit = "Erased a player"},
    {"GET", "/v1/me/export", ACCESS_PLAYER, export_get, .lane = LANE_STREAM,
     .audit = "Exported a player's data"},
    {"PUT", "/v1/me/credentials", ACCESS_PLAYER, credentials_set, .audit = "Set a password"},

    {"GET", "/v1/slots", ACCESS_PLAYER, slots_list, .query = PAGE " deleted", .traits = MAY_GROUP},
    {"PUT", SLOT, ACCESS_PLAYER, slot_put, .query = WRITE_FIELDS, .body = BODY_LARGE,
     .traits = MAY_GROUP | NEEDS_ROOM | MAY_REPEAT, .audit = "Wrote a save"},
    {"GET", SLOT, ACCESS_PLAYER, file_get, .traits = MAY_GROUP},
    {"HEAD", SLOT, ACCESS_PLAYER, file_get, .traits = MAY_GROUP},
    {"DELETE", SLOT, ACCESS_PLAYER, slot_delete, .query = "base resolves purge ends",
     .traits = MAY_REPEAT, .audit = "Deleted a slot"},
    {"GET", SLOT "/versions", ACCESS_PLAYER, versions_list, .query = PAGE},
    {"POST", SLOT "/versions", ACCESS_PLAYER, version_post, .body = BODY_LARGE,
     .traits = MAY_GROUP | NEEDS_ROOM | MAY_REPEAT | MAY_RESTORE,
     .audit = "Wrote or restored a version"},
    {"GET", SLOT VERSION, ACCESS_PLAYER, version_get, .query = "since"},
    {"PATCH", SLOT VERSION, ACCESS_PLAYER, version_update, .traits = MAY_REPEAT,
     .audit = "Changed a version's pin"},
    {"GET", SLOT VERSION "/files/{path}", ACCESS_PLAYER, file_get, .traits = MAY_GROUP},
    {"POST", SLOT VERSION "/download", ACCESS_PLAYER, files_download, .body = BODY_LARGE,
     .traits = ONLY_READS},
    {"GET", "/v1/templates", ACCESS_PLAYER, templates_list, .query = PAGE},

    {"OPTIONS", "/v1/uploads", ACCESS_OPEN, uploads_describe},
    {"POST", "/v1/uploads", ACCESS_PLAYER, upload_create, .traits = NEEDS_ROOM,
     .audit = "Started an upload"},
    {"HEAD", "/v1/uploads/{id}", ACCESS_PLAYER, upload_head},
    {"PATCH", "/v1/uploads/{id}", ACCESS_PLAYER, upload_patch, .body = BODY_RESUMABLE,
     .traits = NEEDS_ROOM, .audit = "Continued an upload"},
    {"DELETE", "/v1/uploads/{id}", ACCESS_PLAYER, upload_delete, .audit = "Cancelled an upload"},

    {"POST", "/v1/progress", ACCESS_PLAYER, progress_post,
     .traits = MAY_GROUP | NEEDS_ROOM | MAY_REPEAT, .audit = "Updated progress"},
    {"POST", "/v1/progress/snapshot", ACCESS_PLAYER, progress_snapshot, .traits = ONLY_READS},
    {"GET", "/v1/stats", ACCESS_PLAYER, progress_get},
    {"GET", "/v1/achievements", ACCESS_PLAYER, progress_get},
    {"GET", "/v1/journals", ACCESS_PLAYER, progress_get},
    {"GET", "/v1/settings", ACCESS_PLAYER, progress_get},
    {"PATCH", "/v1/settings", ACCESS_PLAYER, settings_patch, .traits = NEEDS_ROOM | MAY_REPEAT,
     .audit = "Changed settings"},
    {"GET", "/v1/leaderboards/{id}", ACCESS_PLAYER, leaderboard_get, .query = PAGE " around period",
     .traits = MAY_GROUP},
    {"POST", "/v1/leaderboards/{id}/friends", ACCESS_PLAYER, friends_board_get,
     .query = PAGE " around period", .traits = ONLY_READS},

    {"GET", "/v1/admin/keys", ACCESS_ADMIN, keys_list, .query = PAGE},
    {"POST", "/v1/admin/keys", ACCESS_ADMIN, key_create, .audit = "Created a key"},
    {"DELETE", "/v1/admin/keys/{id}", ACCESS_ADMIN, key_delete, .audit = "Revoked a key"},
    {"GET", "/v1/admin/audit", ACCESS_ADMIN, audit_list, .query = PAGE},
    {"GET", "/v1/admin/games", ACCESS_ADMIN, games_list, .query = PAGE},
    {"GET", GAME, ACCESS_ADMIN, game_get},
    {"PUT", GAME, ACCESS_ADMIN, game_put, .lane = LANE_BULK, .audit = "Saved the game document"},
    {"DELETE", GAME, ACCESS_ADMIN, game_delete, .query = "confirm", .lane = LANE_BULK,
     .audit = "Deleted the game"},
    {"GET", GAME "/overview", ACCESS_ADMIN, game_overview},
    {"GET", GAME "/stats", ACCESS_ADMIN, game_stats},
    {"GET", GAME "/leaderboards/{id}", ACCESS_ADMIN, leaderboard_get, .query = PAGE " period"},
    {"GET", GAME "/keys", ACCESS_ADMIN, keys_list, .query = PAGE},
    {"POST", GAME "/keys", ACCESS_ADMIN, key_create, .audit = "Created a key"},
    {"DELETE", GAME "/keys/{id}", ACCESS_ADMIN, key_delete, .audit = "Revoked a key"},
    {"GET", GAME "/audit", ACCESS_ADMIN, audit_list, .query = PAGE " player"},

    {"POST", GAME "/sessions", ACCESS_ADMIN, sign_in_external, .audit = "Signed a player in"},
    {"GET", GAME "/players", ACCESS_ADMIN, players_search, .query = PAGE " q"},
    {"GET", PLAYER, ACCESS_ADMIN, player_get},
    {"PATCH", PLAYER, ACCESS_ADMIN, player_update, .audit = "Changed an account"},
    {"POST", PLAYER "/pairing-codes", ACCESS_ADMIN, pairing_code_create,
     .audit = "Issued a pairing code"},
    {"PUT", PLAYER "/stats/{name}", ACCESS_ADMIN, stat_correct, .query = "scope",
     .audit = "Set a stat"},
    {"DELETE", PLAYER "/stats/{name}", ACCESS_ADMIN, stat_correct, .query = "scope",
     .audit = "Reset a stat"},
    {"PUT", PLAYER "/achievements/{name}", ACCESS_ADMIN, achievement_correct,
     .audit = "Unlocked an achievement"},
    {"DELETE", PLAYER "/achievements/{name}", ACCESS_ADMIN, achievement_correct,
     .audit = "Reset an achievement"},
    {"DELETE", PLAYER "/journals/{name}", ACCESS_ADMIN, journal_reset, .audit = "Reset a journal"},
    {"POST", PLAYER "/slots/{slot}/revive", ACCESS_ADMIN, run_revive, .query = "version",
     .audit = "Brought a dead run back"},

    {"GET", GAME "/rollbacks", ACCESS_ADMIN, rollbacks_list, .query = PAGE},
    {"POST", GAME "/rollbacks", ACCESS_ADMIN, rollback_create, .lane = LANE_BULK,
     .audit = "Started a dry run"},
    {"GET", ROLLBACK, ACCESS_ADMIN, rollback_get},
    {"POST", ROLLBACK "/apply", ACCESS_ADMIN, rollback_apply, .lane = LANE_BULK,
     .audit = "Applied a rollback"},
    {"POST", ROLLBACK "/cancel", ACCESS_ADMIN, rollback_cancel, .lane = LANE_BULK,
     .audit = "Stopped a rollback"},
    {"GET", ROLLBACK "/slots", ACCESS_ADMIN, rollback_slots_list, .query = PAGE " outcome"},

    /* A template is a slot that the game owns, so the slots' own handlers serve it. */
    {"GET", GAME "/templates", ACCESS_ADMIN, templates_list, .query = PAGE},
    {"PUT", TEMPLATE, ACCESS_ADMIN, slot_put, .query = WRITE_FIELDS, .body = BODY_LARGE,
     .traits = NEEDS_ROOM | MAY_REPEAT, .audit = "Published a template"},
    {"DELETE", TEMPLATE, ACCESS_ADMIN, slot_delete, .query = "base resolves purge ends",
     .traits = MAY_REPEAT, .audit = "Deleted a template"},
    {"GET", TEMPLATE "/versions", ACCESS_ADMIN, versions_list, .query = PAGE},
    {"POST", TEMPLATE "/versions", ACCESS_ADMIN, version_post, .body = BODY_LARGE,
     .traits = NEEDS_ROOM | MAY_REPEAT | MAY_RESTORE, .audit = "Published a template"},
    {"GET", TEMPLATE VERSION, ACCESS_ADMIN, version_get, .query = "since"},
    {"GET", TEMPLATE VERSION "/files/{path}", ACCESS_ADMIN, file_get},
    {"POST", TEMPLATE VERSION "/download", ACCESS_ADMIN, files_download, .body = BODY_LARGE,
     .traits = ONLY_READS},
};
const size_t api_route_count = sizeof api_routes / sizeof *api_routes;
