/* Operators: games, keys and the audit log. Templates use the slot commands, with other access. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/base/prompts.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/remote/routes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* As it came, so that a document can be compared with the one in the studio's repository. */
static void print_verbatim(const saveslot_reply *reply)
{
    size_t size = strlen(reply->json);
    printf("%s%s", reply->json, size > 0 && reply->json[size - 1] != '\n' ? "\n" : "");
}

void run_call(struct session *session, char **words)
{
    for (char *at = words[0]; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    print_verbatim(call_route(session, words[0], words[1], words[2] ? read_text(words[2]) : NULL));
}

void run_game_apply(struct session *session, char **words)
{
    const saveslot_reply *reply =
        call_route(session, "PUT", game_route(session, ""), read_text(words[0]));
    print_json(reply->json);
    say("%s the game '%s' at %s.", reply->http_status == 201 ? "Created" : "Updated", session->game,
        session->server);
}

void run_game_get(struct session *session, char **words)
{
    (void)words;
    print_verbatim(call_route(session, "GET", game_route(session, ""), NULL));
}

void run_game_ls(struct session *session, char **words)
{
    (void)words;
    print_list(session, "/v1/admin/games", "games", "id name players deleting");
}

void run_game_delete(struct session *session, char **words)
{
    (void)words;
    const char *typed = ask_to_type(
        textf("This erases the game '%s' at %s, with all its players and saves, for good.",
              session->game, session->server),
        "the game's id");
    if (strcasecmp(typed, session->game) != 0)
        fail(EXIT_FAILED, "cancelled", "'%s' is not '%s'. Nothing was changed.", typed,
             session->game);
    print_reply(
        ask(session, "DELETE", with_query(game_route(session, ""), "confirm", typed), NULL));
    say("The game is closed. 'saveslot admin game ls' shows it until its players are erased.");
}

void run_overview(struct session *session, char **words)
{
    (void)words;
    const json_t *reply = ask(session, "GET", game_route(session, "/overview"), NULL);
    if (print_reply(reply))
        return;
    if (saveslot_json_text(reply, "as_of"))
        print_members(reply, "as_of players slots saves stored_bytes conflicts");
    else
        say("The server has not surveyed the game yet.");
}

void run_totals(struct session *session, char **words)
{
    (void)words;
    const json_t *reply = ask(session, "GET", game_route(session, "/stats"), NULL);
    print_reply(reply);
    const char *name;
    const json_t *stat;
    table_row("STAT", "TOTAL", "PLAYERS");
    json_object_foreach (json_object_get(reply, "stats"), name, stat)
        table_row(name, saveslot_json_number(stat, "total").text,
                  saveslot_json_number(stat, "players").text);
    table_print("No stats yet.");
}

void run_board(struct session *session, char **words)
{
    const char *target = game_route(session, textf("/leaderboards/%s", escaped(words[0])));
    print_list(session, with_query(target, "period", option(OPTION_PERIOD)), "entries",
               "rank value player.display_name player.id estimated");
}

void run_audit(struct session *session, char **words)
{
    if (words[0] && option(OPTION_ALL_GAMES))
        fail(EXIT_USAGE, "usage", "A player is in one game, so give a PLAYER or --all-games.");
    const char *target =
        option(OPTION_ALL_GAMES) ? "/v1/admin/audit" : game_route(session, "/audit");
    print_list(session,
               with_query(target, "player", words[0] ? find_player(session, words[0]) : NULL),
               "entries", "at key game player_id action target detail");
}

/* Admin and metrics tokens belong to the server, and server keys to a game. */
static const char tokens_route[] = "/v1/admin/keys";

static void add_key(struct session *session, const char *route, const json_t *body)
{
    const json_t *reply = ask(session, "POST", route, body);
    print_reply(reply);
    print_members(reply, "id name kind game token");
    say("The token is shown only now.");
}

static void remove_key(struct session *session, const char *route, const char *id)
{
    print_reply(ask(session, "DELETE", textf("%s/%s", route, escaped(trimmed(id))), NULL));
    say("Revoked.");
}

void run_token_ls(struct session *session, char **words)
{
    (void)words;
    print_list(session, tokens_route, "keys", "id name kind created_at");
}

void run_token_add(struct session *session, char **words)
{
    add_key(session, tokens_route,
            BODY("name", words[0], "kind", option(OPTION_METRICS) ? "metrics" : "admin"));
}

void run_token_rm(struct session *session, char **words)
{
    remove_key(session, tokens_route, words[0]);
}

void run_key_ls(struct session *session, char **words)
{
    (void)words;
    print_list(session, game_route(session, "/keys"), "keys", "id name created_at");
}

void run_key_add(struct session *session, char **words)
{
    add_key(session, game_route(session, "/keys"), BODY("name", words[0]));
}

void run_key_rm(struct session *session, char **words)
{
    remove_key(session, game_route(session, "/keys"), words[0]);
}
