/* What release 0.1.0 stored, as freeze.sh made it. Each function works on a copy. */
#ifndef SAVESLOT_TESTS_RELEASED_FIXTURES_H
#define SAVESLOT_TESTS_RELEASED_FIXTURES_H

#include "tests/support/support.h"

#define FIXTURES "tests/released/0.1.0"
#define BACKUP (FIXTURES "/backup.dump")

/* An empty database whose clock is set to some days after the backup, whatever today's date is. */
const char *database_as_of(int days_later);
/* Today's server on such a database, with the backup restored. */
struct server *released_server(int days_later);
/* The server says all that the release said, and gives every file of every version. */
void expect_released_answers(const struct server *server);

/* A copy of the store "plain" or "sealed". */
const char *released_store(const char *name);
/* game.c on such a copy, with a command on each line of `script`. `server` may be NULL. */
struct command game_command(const char *store, const struct server *server, const char *script);
/* Runs that, and returns what it printed. */
const char *play(const char *store, const struct server *server, const char *script);
/* What the release printed for `show`: "plain", "plain-synced", "sealed" or "sealed-synced". */
const char *released_view(const char *name);

/*
 * The tool's folder, as `home` in the folder that is returned, and as if it had always been used
 * from there and with this server. Beside it are the folders that it syncs, each named for its
 * slot: `synced`, `changed` (here), `behind` (changed elsewhere), `both` (an open conflict) and
 * `run` (permadeath, changed here).
 */
const char *released_tool_folder(const struct server *server);
/* The tool, run in such a folder: tool_command(folder, "sync", "both", "both") */
#define tool_command(folder, ...) tool_command_of(folder, (const char *[8]){__VA_ARGS__})
struct command tool_command_of(const char *folder, const char *const arguments[8]);

#endif
