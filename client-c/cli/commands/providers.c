/* A player's identities, and an operator's sign-in providers. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/base/prompts.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/remote/routes.h"

static void print_identities(const saveslot_identities *list)
{
    keep(list);
    print_json(list->json);
    table_row("PROVIDER", "SUBJECT", "LINKED");
    for (size_t i = 0; i < list->count; i++)
        table_row(list->items[i].provider, list->items[i].subject,
                  time_text(list->items[i].linked_at));
    table_print("The player has no identities.");
}

void run_identities(struct session *session, char **words)
{
    (void)words;
    saveslot_identities *list;
    MUST(session, saveslot_list_identities(session->client, &list));
    print_identities(list);
}

void run_link(struct session *session, char **words)
{
    const char *ticket = ask_secret("Ticket");
    saveslot_identities *list;
    MUST(session, saveslot_link_identity(session->client, trimmed(words[0]), ticket, &list));
    print_identities(list);
}

void run_unlink(struct session *session, char **words)
{
    MUST(session, saveslot_unlink_identity(session->client, trimmed(words[0])));
    print_json("{}");
    say("Unlinked.");
}

static const char *provider_route(const struct session *session, const char *name)
{
    return game_route(session, textf("/providers/%s", escaped(trimmed(name))));
}

void run_provider_set(struct session *session, char **words)
{
    const saveslot_reply *reply =
        call_route(session, "PUT", provider_route(session, words[0]), read_text(words[1]));
    print_json(reply->json);
    say("%s the provider '%s' of the game '%s'.", reply->http_status == 201 ? "Added" : "Replaced",
        words[0], session->game);
}

void run_provider_ls(struct session *session, char **words)
{
    (void)words;
    const json_t *reply = ask(session, "GET", game_route(session, "/providers"), NULL);
    if (!print_reply(reply))
        print_rows(json_object_get(reply, "providers"),
                   "name kind issuer audiences app_ids identity",
                   "The game has no sign-in providers.");
}

void run_provider_rm(struct session *session, char **words)
{
    print_reply(ask(session, "DELETE", provider_route(session, words[0]), NULL));
    say("Removed. Players keep their identities, and devices stay signed in.");
}
