/* A stand-in for Steam's AuthenticateUserTicket on loopback. It ends with the test. */
#ifndef SAVESLOT_TESTS_STEAM_H
#define SAVESLOT_TESTS_STEAM_H

#include "tests/support/server.h"

#include <stdatomic.h>

#define STEAM_KEY "5EC2E7000000000000000000000057EA"
#define STEAM_ANN "76561197960000001"
#define STEAM_BOB "76561197960000002"

enum {
    STEAM_GAME_APP = 480,
    STEAM_DEMO_APP = 481
};

/* What follows "HTTP/1.1 " in a reply. */
#define STEAM_DOWN "503 Service Unavailable\r\n\r\n<html>Try later</html>"
#define STEAM_SILENT "" /* each request waits until `reply` changes */

struct steam {
    const char *url;
    _Atomic(const char *) reply; /* if set, this is the answer to every request */
    atomic_int requests;
    int listener;
};

struct steam *steam_start(void);
/* A provider's settings for it, with both apps, as JSON in which ' stands for ". */
const char *steam_settings(const struct steam *steam);
/* Makes it the game's provider "steam". */
void steam_add_to(const struct steam *steam, const struct server *server, const char *game);

/* A ticket of the game, as GetAuthTicketForWebApi("saveslot") would give that account. */
const char *steam_ticket(const char *steam_id);
const char *steam_ticket_for(const char *steam_id, int app_id, const char *identity);

#endif
