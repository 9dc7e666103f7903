/*
 * Operators: what a player cannot do for themselves. The rest is the player's commands with --as.
 */
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/remote/routes.h"
#include "client-c/src/core/arguments.h"

static const char *player_route(struct session *session, const char *player, const char *rest)
{
    return game_route(session, textf("/players/%s%s", find_player(session, player), rest));
}

void run_player_ls(struct session *session, char **words)
{
    print_list(
        session, with_query(game_route(session, "/players"), "q", words[0]), "players",
        "id username display_name external_id last_seen slots conflicts stored_bytes banned");
}

static void exchange_player(struct session *session, const char *player, const json_t *change)
{
    const json_t *reply =
        ask(session, change ? "PATCH" : "GET", player_route(session, player, ""), change);
    print_reply(reply);
    print_members(
        reply,
        "id username guest display_name external_id banned hidden name_locked created_at last_seen "
        "slots conflicts stored_bytes");
    if (json_array_size(json_object_get(reply, "identities")) > 0)
        print_rows(json_object_get(reply, "identities"), "provider subject linked_at", NULL);
}

void run_player_show(struct session *session, char **words)
{
    exchange_player(session, words[0], NULL);
}

void run_player_ban(struct session *session, char **words)
{
    exchange_player(session, words[0], keep(json_pack("{sb}", "banned", true)));
}

void run_player_unban(struct session *session, char **words)
{
    exchange_player(session, words[0], keep(json_pack("{sb}", "banned", false)));
}

void run_player_rename(struct session *session, char **words)
{
    json_t *change = BODY("display_name", words[1]);
    if (option(OPTION_LOCK))
        json_object_set_new(change, "name_locked", json_true());
    exchange_player(session, words[0], change);
}

void run_player_unlock_name(struct session *session, char **words)
{
    exchange_player(session, words[0], keep(json_pack("{sb}", "name_locked", false)));
}

void run_player_hide(struct session *session, char **words)
{
    exchange_player(session, words[0], keep(json_pack("{sb}", "hidden", true)));
}

void run_player_unhide(struct session *session, char **words)
{
    exchange_player(session, words[0], keep(json_pack("{sb}", "hidden", false)));
}

void run_player_link(struct session *session, char **words)
{
    exchange_player(session, words[0], BODY("external_id", words[1]));
}

void run_player_unlink(struct session *session, char **words)
{
    exchange_player(session, words[0], keep(json_pack("{sn}", "external_id")));
}

void run_player_pair(struct session *session, char **words)
{
    const json_t *reply =
        ask(session, "POST", player_route(session, words[0], "/pairing-codes"), NULL);
    print_reply(reply);
    print_members(reply, "pairing_code expires_at");
}

void run_player_session(struct session *session, char **words)
{
    const json_t *reply = ask(session, "POST", game_route(session, "/sessions"),
                              BODY("external_id", words[0], "device", option(OPTION_DEVICE)));
    print_reply(reply);
    print_members(reply, "player.id created token");
}

void run_player_erase(struct session *session, char **words)
{
    /* Asking under the game's route shows that the id is of this game. */
    const json_t *player = ask(session, "GET", player_route(session, words[0], ""), NULL);
    session_act_as(session, keep(saveslot_json_text(player, "id")));
    run_erase(session, words + 1);
}

void run_player_revive(struct session *session, char **words)
{
    const char *target =
        player_route(session, words[0], textf("/slots/%s/revive", escaped(words[1])));
    const json_t *reply =
        ask(session, "POST", with_query(target, "version", option(OPTION_VERSION)), NULL);
    print_reply(reply);
    say("The run is back as version %s%s.", saveslot_json_text(reply, "rev"),
        saveslot_json_flag(reply, "conflict") ? ", beside the slot's save: the player chooses"
                                              : "");
}

static void change(struct session *session, const char *method, const char *target,
                   const json_t *body)
{
    print_reply(ask(session, method, target, body));
    say("Done.");
}

static const char *stat_route(struct session *session, const char *player, saveslot_stat stat)
{
    return with_query(player_route(session, player, textf("/stats/%s", escaped(stat.name))),
                      "scope", stat.scope);
}

void run_stat_set(struct session *session, char **words)
{
    saveslot_stat stat = stat_from(words[1], true);
    json_t *body = keep(json_object());
    saveslot_put_number(session->client, body, "value", stat.value);
    session_check(session);
    change(session, "PUT", stat_route(session, words[0], stat), body);
}

void run_stat_reset(struct session *session, char **words)
{
    change(session, "DELETE", stat_route(session, words[0], stat_from(words[1], false)), NULL);
}

static const char *item_route(struct session *session, const char *kind, char **words)
{
    return player_route(session, words[0], textf("/%s/%s", kind, escaped(words[1])));
}

void run_achievement_unlock(struct session *session, char **words)
{
    change(session, "PUT", item_route(session, "achievements", words), NULL);
}

void run_achievement_reset(struct session *session, char **words)
{
    change(session, "DELETE", item_route(session, "achievements", words), NULL);
}

void run_journal_reset(struct session *session, char **words)
{
    change(session, "DELETE", item_route(session, "journals", words), NULL);
}
