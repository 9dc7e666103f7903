/* Asks Steam's Web API which player a ticket belongs to. Any thread. */
#ifndef SERVER_PROVIDERS_STEAM_H
#define SERVER_PROVIDERS_STEAM_H

#include "server/providers/verdict.h"

#include <jansson.h>
#include <stdint.h>

struct steam_provider {
    const char *url;
    const char *key;
    const char *identity; /* what the game gave GetAuthTicketForWebApi() */
    const json_t *app_ids;
};

struct steam_id {
    char text[21];
};

/* Whether the text has the form of a ticket. If not, this fills in the verdict. */
bool steam_is_ticket(const char *ticket, struct verdict *verdict);
/* The result is empty after filling in the verdict. */
struct steam_id steam_verify(const struct steam_provider *provider, const char *ticket,
                             int64_t deadline_ms, struct verdict *verdict);

#endif
