/* Signing in and out, and the account. Secrets are asked for, and never taken as arguments. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/base/prompts.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/folders/tracking.h"
#include "client-c/src/base/text.h"

#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef saveslot_status sign_in_function(saveslot_client *, const saveslot_credentials *,
                                         saveslot_account **);

static const char *new_key(void)
{
    char *key = new_array(SAVESLOT_KEY_BYTES, 1);
    return keep(saveslot_new_key(key) == SAVESLOT_OK ? key : NULL);
}

static const char *device_name(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return option(OPTION_DEVICE) ? option(OPTION_DEVICE) : *host ? textf("%s", host) : NULL;
}

static const char *ask_new_password(void)
{
    const char *password = ask_secret("New password");
    if (isatty(STDIN_FILENO) && strcmp(password, ask_secret("The same again")) != 0)
        fail(EXIT_USAGE, "usage", "The two passwords differ.");
    return password;
}

static const char *player_text(const saveslot_player *player)
{
    return player->username ? textf("%s (%s)", player->username, player->id)
                            : textf("%s (%s)", player->guest ? "a guest" : "a player", player->id);
}

static void print_recovery_codes(const saveslot_account *account)
{
    if (account->recovery_code_count > 0)
        say("Keep these recovery codes, which are shown only now. Each can reset the password "
            "once:");
    for (size_t i = 0; i < account->recovery_code_count; i++)
        say("  %s", account->recovery_codes[i]);
}

static void adopt(struct session *session, const saveslot_account *account)
{
    session_adopt(session, keep(account));
    print_json(account->json);
    say("Signed in to the game '%s' at %s as %s.", session->game, session->server,
        player_text(&account->player));
    print_recovery_codes(account);
}

/* Asks the server: another device may have registered the guest, or a restore undone that. */
static bool has_guests_key(struct session *session)
{
    if (!session->device_key)
        return false;
    const saveslot_account *account = session_present_key(session);
    if (account)
        return account->player.guest;
    /* A server that has lost a guest may yet be restored, and the key would then matter. */
    if (session_failed_with(session, "unknown_device"))
        return !session->username;
    if (!session_failed_with(session, "device_revoked"))
        session_fail(session);
    return false;
}

/* The sign-in has succeeded, so a failure here leaves only a spare row in the list of devices. */
static void end_session_of(struct session *session, const char *token)
{
    if (saveslot_set_token(session->client, token) == SAVESLOT_OK)
        saveslot_sign_out(session->client, NULL, false);
}

/*
 * A guest's key is sent too, so that the server can refuse to leave their saves unreachable. The
 * key of another account is not: a server restored from a backup would give it that account again.
 */
static void sign_in_with(struct session *session, sign_in_function *sign_in,
                         saveslot_credentials credentials)
{
    const struct session before = *session;
    bool same = credentials.username && session->username &&
                strcasecmp(credentials.username, session->username) == 0;
    bool keeps_key = (same && session->device_key) || has_guests_key(session);
    if (!keeps_key)
        session->device_key = new_key();
    credentials.device_key = session->device_key;
    credentials.device = device_name();
    credentials.merge = option(OPTION_MERGE);
    credentials.while_banned = true;
    saveslot_account *account;
    sign_in(session->client, &credentials, &account);
    session_check(session);
    adopt(session, account);
    if (!keeps_key && before.token && saveslot_same_text(before.player_id, session->player_id))
        end_session_of(session, before.token);
}

static void sign_in_by_key(struct session *session)
{
    /* The key is all that a guest has, so it is on disk before the server hears of it. */
    if (!session->device_key) {
        session->device_key = new_key();
        session_store(session);
    }
    saveslot_credentials credentials = {
        .device_key = session->device_key,
        .device = session->player_id ? option(OPTION_DEVICE) : device_name(),
        .must_exist = session->player_id != NULL,
    };
    saveslot_account *account;
    saveslot_sign_in(session->client, &credentials, &account);
    session_check(session);
    adopt(session, account);
}

void run_login(struct session *session, char **words)
{
    const char *provider = option(OPTION_PROVIDER);
    int ways = (words[0] != NULL) + (option(OPTION_CODE) != NULL) + (provider != NULL);
    if (ways > 1)
        fail(EXIT_USAGE, "usage", "Give only one of a username, a --code and a --provider.");
    if (ways == 0)
        sign_in_by_key(session);
    else
        sign_in_with(session, saveslot_sign_in,
                     (saveslot_credentials){.username = words[0],
                                            .password = words[0] ? ask_secret("Password") : NULL,
                                            .pairing_code = option(OPTION_CODE),
                                            .provider = provider,
                                            .ticket = provider ? ask_secret("Ticket") : NULL});
}

void run_register(struct session *session, char **words)
{
    const char *password = ask_new_password();
    if (!session->token || (session->username && !has_guests_key(session))) {
        sign_in_with(session, saveslot_register,
                     (saveslot_credentials){.username = words[0], .password = password});
        return;
    }
    saveslot_account *account;
    MUST(session, saveslot_set_credentials(session->client, words[0], password, NULL, &account));
    adopt(session, account);
}

void run_recover(struct session *session, char **words)
{
    const char *code = ask_secret("Recovery code");
    sign_in_with(session, saveslot_reset_password,
                 (saveslot_credentials){
                     .username = words[0], .recovery_code = code, .password = ask_new_password()});
}

void run_passwd(struct session *session, char **words)
{
    (void)words;
    const char *old = ask_secret("Current password"), *password = ask_new_password();
    saveslot_account *account;
    MUST(session, saveslot_set_credentials(session->client, NULL, password, old, &account));
    print_json(((saveslot_account *)keep(account))->json);
    say("The password is changed, and all other devices are signed out.");
    print_recovery_codes(account);
}

void run_pair(struct session *session, char **words)
{
    (void)words;
    saveslot_pairing *pairing;
    MUST(session, saveslot_new_pairing_code(session->client, &pairing));
    keep(pairing);
    print_json(pairing->json);
    say("On the other device, before %s, run:", time_text(pairing->expires_at));
    say("  saveslot login --server %s --game %s --code %s", session->server, session->game,
        pairing->code);
}

void run_logout(struct session *session, char **words)
{
    ATTEMPT(session, saveslot_sign_out(session->client, words[0], option(OPTION_ABANDON)));
    /* A server that has lost a guest may yet be restored, and the key would then matter. */
    bool already = session_failed_with(session, "device_revoked") ||
                   (session_failed_with(session, "unknown_device") &&
                    (session->username || option(OPTION_ABANDON)));
    if (words[0] || !already)
        session_check(session);
    if (!words[0] && session->token)
        session_forget();
    print_json("{}");
    say("Signed out.");
}

void run_devices(struct session *session, char **words)
{
    (void)words;
    saveslot_sessions *list;
    MUST(session, saveslot_list_sessions(session->client, &list));
    keep(list);
    print_json(list->json);
    table_row("ID", "DEVICE", "LAST SEEN", "", "LAST REFUSED");
    for (const saveslot_session *row = list->items; row < list->items + list->count; row++)
        table_row(row->id, row->device, time_text(row->last_seen), row->current ? "this one" : NULL,
                  row->refused_at && row->refused_code
                      ? textf("%s %s %s", time_text(row->refused_at), row->refused_code,
                              row->refused_slot ? row->refused_slot : "")
                      : NULL);
    table_print("No device is signed in.");
}

static void print_player(const struct session *session, const saveslot_player *player)
{
    keep(player);
    print_json(player->json);
    say("Player   %s", player_text(player));
    if (player->display_name)
        say("Name     %s", player->display_name);
    say("Game     %s at %s", player->game, session->server);
    say("Storage  %s of %s", size_text(player->stored_bytes),
        size_text(player->stored_bytes_limit));
    say("Slots    %zu of %zu", (size_t)player->slots, (size_t)player->slots_limit);
}

void run_whoami(struct session *session, char **words)
{
    (void)words;
    saveslot_player *player;
    MUST(session, saveslot_get_player(session->client, &player));
    print_player(session, player);
}

void run_name(struct session *session, char **words)
{
    saveslot_player *player;
    MUST(session, saveslot_set_display_name(session->client, *words[0] ? words[0] : NULL, &player));
    print_player(session, player);
}

void run_export(struct session *session, char **words)
{
    if (is_stream(words[0]))
        fail(EXIT_USAGE, "usage", "Name a file for the zip.");
    struct stat status;
    const char *extension = strrchr(words[0], '.');
    if (stat(words[0], &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        !(extension && strcasecmp(extension, ".zip") == 0))
        fail(EXIT_FAILED, "in_the_way",
             "An export is a zip of all the player's data, and would replace '%s'. Name a .zip. "
             "To load one save, use 'saveslot get'.",
             words[0]);
    MUST(session, saveslot_export(session->client, words[0]));
    print_json("{}");
    say("Exported all of the player's data to '%s'.", words[0]);
}

void run_erase(struct session *session, char **words)
{
    (void)words;
    saveslot_player *player;
    MUST(session, saveslot_get_player(session->client, &player));
    ask_to_confirm(
        textf("This erases %s and all their data, for good.", player_text(keep(player))));
    MUST(session, saveslot_erase_player(session->client));
    if (session->token)
        session_forget();
    tracking_forget_all(session);
    print_json("{}");
    say("The account is erased.");
}
