/* The commands, by the file that holds them. `words` are the arguments, and end with NULL. */
#ifndef SAVESLOT_CLI_COMMANDS_H
#define SAVESLOT_CLI_COMMANDS_H

#include "session.h"

typedef void command_function(struct session *session, char **words);

/* players.c */
command_function run_login, run_register, run_recover, run_passwd, run_pair, run_logout,
    run_devices, run_whoami, run_name, run_erase;

/* put.c, get.c */
command_function run_put, run_get;

/* slots.c */
command_function run_ls, run_history, run_restore, run_resolve, run_copy, run_new, run_templates,
    run_pin, run_unpin, run_rm;

/* progress.c */
command_function run_progress, run_stats, run_achievements, run_journals, run_settings,
    run_leaderboard;

/* admin.c */
command_function run_game_apply, run_game_get, run_call;

#endif
