/* The operator's commands. Those for templates are the slot commands, with other access. */
#include "commands.h"
#include "files.h"
#include "memory.h"
#include "options.h"
#include "output.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

static const saveslot_reply *call(struct session *session, const char *method, const char *target,
                                  const char *json)
{
    saveslot_reply *reply;
    MUST(session, saveslot_call(session->client, method, target, json, option(OPTION_KEY), &reply));
    return keep(reply);
}

static const char *game_path(const struct session *session)
{
    return textf("/v1/admin/games/%s", (char *)keep(curl_easy_escape(NULL, session->game, 0)));
}

/* As it came, so that a document can be compared with the one in the studio's repository. */
static void print_reply(const saveslot_reply *reply)
{
    size_t size = strlen(reply->json);
    printf("%s%s", reply->json, size > 0 && reply->json[size - 1] != '\n' ? "\n" : "");
}

void run_game_apply(struct session *session, char **words)
{
    const saveslot_reply *reply = call(session, "PUT", game_path(session), read_text(words[0]));
    print_json(reply->json);
    say("%s the game '%s' at %s.", reply->http_status == 201 ? "Created" : "Updated", session->game,
        session->server);
}

void run_game_get(struct session *session, char **words)
{
    (void)words;
    print_reply(call(session, "GET", game_path(session), NULL));
}

void run_call(struct session *session, char **words)
{
    for (char *at = words[0]; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    print_reply(call(session, words[0], words[1], words[2] ? read_text(words[2]) : NULL));
}
