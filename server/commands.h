/*
 * What saveslotd can be asked to do. Each runs on the main thread, and says whether it succeeded.
 */
#ifndef SERVER_COMMANDS_H
#define SERVER_COMMANDS_H

#include "server/api/input/secrets.h"
#include "server/config.h"
#include "server/jobs/mover.h"
#include "server/jobs/nightly.h"
#include "server/jobs/shipper.h"

#include <signal.h>

/* Serves until SIGINT, SIGTERM or SIGHUP. */
bool command_serve(struct config *config);
bool command_maintain(struct config *config);
bool command_backup(struct config *config);
bool command_restore(struct config *config);
bool command_nightly(struct config *config);
bool command_test_restore(struct config *config);
bool command_recover(struct config *config);
bool command_go_live(struct config *config);
bool command_bring_back(struct config *config);
bool command_upgrade_postgresql(struct config *config);
bool command_check(struct config *config);
bool command_new_token(struct config *config);

/* Blocks SIGINT, SIGTERM and SIGHUP, and returns that set. Call it before any thread starts. */
sigset_t block_endings(void);
struct nightly nightly_of(const struct config *config, const char *url);
struct mover mover_of(const struct config *config, const char *url);
/* All but its cluster. */
struct shipping shipping_of(const struct config *config);

/* These two log a failure. */
bool prepare_spool(const struct config *config);
/* Migrates, and sees to the admin token. `drawn` is left empty unless a new one must be shown. */
bool prepare_database(const char *url, const char *given_token, struct token *drawn);

#endif
