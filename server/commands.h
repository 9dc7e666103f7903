/* What saveslotd can be asked to do. Each runs on the main thread, and says whether it succeeded.
 */
#ifndef SERVER_COMMANDS_H
#define SERVER_COMMANDS_H

#include "server/config.h"

/* Serves until SIGINT, SIGTERM or SIGHUP. */
bool command_serve(struct config *config);
bool command_maintain(struct config *config);

#endif
