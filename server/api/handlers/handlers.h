/* Every route's handler, by file. Each runs on a worker: it parses, calls SQL, and answers. */
#ifndef SERVER_API_HANDLERS_HANDLERS_H
#define SERVER_API_HANDLERS_HANDLERS_H

#include "server/api/worker/worker.h"

handler service_health, service_ready, service_spec, metrics_get;
handler sign_in, sign_up, password_reset, sign_in_external;
handler sessions_list, session_delete, pairing_code_create;
handler profile_get, profile_update, profile_delete, credentials_set, export_get;
handler identities_list, identity_link, identity_unlink, providers_list, provider_put,
    provider_delete;
handler slots_list, slot_delete, run_revive, versions_list, version_get, version_update,
    templates_list;
handler slot_put, version_post;
handler file_get, files_download;
handler uploads_describe, upload_create, upload_head, upload_patch, upload_delete;
handler progress_post, progress_snapshot, progress_get, settings_patch, leaderboard_get,
    friends_board_get;
handler games_list, game_get, game_put, game_delete, game_overview, game_stats;
handler keys_list, key_create, key_delete, audit_list;
handler players_search, player_get, player_update, stat_correct, achievement_correct, journal_reset;
handler rollbacks_list, rollback_create, rollback_get, rollback_apply, rollback_cancel,
    rollback_slots_list;

#endif
