/* The commands, by the file that holds them. `words` are the arguments, and end with NULL. */
#ifndef SAVESLOT_CLI_COMMANDS_COMMANDS_H
#define SAVESLOT_CLI_COMMANDS_COMMANDS_H

#include "client-c/cli/remote/session.h"

typedef void command_function(struct session *session, char **words);

/* players.c */
command_function run_login, run_register, run_recover, run_passwd, run_pair, run_logout,
    run_devices, run_whoami, run_name, run_export, run_erase;

/* providers.c */
command_function run_identities, run_link, run_unlink, run_provider_set, run_provider_ls,
    run_provider_rm;

/* put.c, get.c, sync.c, run.c */
command_function run_put, run_get, run_sync, run_run, run_status;

/* slots.c */
command_function run_ls, run_history, run_restore, run_resolve, run_copy, run_new, run_templates,
    run_pin, run_unpin, run_rm;

/* progress.c */
command_function run_progress, run_stats, run_achievements, run_journals, run_settings,
    run_leaderboard;

/* admin.c */
command_function run_game_apply, run_game_get, run_game_ls, run_game_delete, run_overview,
    run_totals, run_board, run_audit, run_token_ls, run_token_add, run_token_rm, run_key_ls,
    run_key_add, run_key_rm, run_call;

/* admin_players.c */
command_function run_player_ls, run_player_show, run_player_ban, run_player_unban,
    run_player_rename, run_player_unlock_name, run_player_hide, run_player_unhide, run_player_link,
    run_player_unlink, run_player_pair, run_player_session, run_player_erase, run_stat_set,
    run_stat_reset, run_player_revive, run_achievement_unlock, run_achievement_reset,
    run_journal_reset;

/* admin_rollbacks.c */
command_function run_rollback_plan, run_rollback_apply, run_rollback_cancel, run_rollback_show,
    run_rollback_ls, run_rollback_slots;

#endif
