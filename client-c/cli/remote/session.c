#include "client-c/cli/remote/session.h"

#include "client-c/cli/base/files.h"
#include "client-c/cli/base/home.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/src/base/json.h"
#include "client-c/src/base/text.h"
#include "client-c/src/host/threads.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BOOKMARK_EVERY_MS = 500
};

static struct {
    struct session session;
    const char *account_path, *ca_file, *token;
    bool allow_http, renewed;
    const char *bookmark_path, *bookmark;
} state;

static json_t *read_json(const char *path)
{
    const char *text = read_text_if_any(path);
    json_t *json = text ? saveslot_json_parse(text, strlen(text)) : NULL;
    if (text && !json_is_object(json))
        fail(EXIT_FAILED, "file_error", "'%s' is damaged. Mend it, or remove it and sign in again.",
             path);
    return json ? keep(json) : NULL;
}

static void write_json(const char *path, json_t *json)
{
    write_private(path, textf("%s\n", (char *)keep(json_dumps(keep(json), JSON_INDENT(2)))));
}

/* From NAME, or from the file that NAME_FILE names. */
static const char *secret_variable(const char *name)
{
    const char *value = getenv(name), *path = getenv(textf("%s_FILE", name));
    return value && *value ? value : path && *path ? read_text(path) : NULL;
}

/* So that the same command, run again after any kind of end, continues a large upload. */
static void store_bookmark(void)
{
    const char *bookmark = saveslot_upload_bookmark(state.session.client);
    if (bookmark && (!state.bookmark || strcmp(bookmark, state.bookmark) != 0))
        write_private(state.bookmark_path, state.bookmark = textf("%s", bookmark));
    if (!bookmark && state.bookmark) {
        unlink(state.bookmark_path);
        state.bookmark = NULL;
    }
}

static bool on_progress(void *user, saveslot_phase phase, uint64_t done, uint64_t total)
{
    static int64_t next_ms;
    (void)user;
    if (saveslot_clock_ms() >= next_ms) {
        next_ms = saveslot_clock_ms() + BOOKMARK_EVERY_MS;
        store_bookmark();
    }
    return meter_show(phase, done, total);
}

static saveslot_client *open_client(const saveslot_options *options)
{
    saveslot_client *client;
    if (saveslot_open(options, &client) == SAVESLOT_OK)
        return keep(client);
    const saveslot_problem *problem = saveslot_last_problem(keep(client));
    fail_with(problem, strcmp(problem->code, "plain_http") == 0
                           ? "On a network that you trust, add --allow-http."
                           : NULL);
}

/* A token is stored under its server's normal address, and so never goes to another. */
static void choose_account(struct session *session)
{
    const json_t *last = read_json(textf("%s/current.json", home_folder()));
    const char *last_server = saveslot_json_text(last, "server");
    saveslot_client *normalizer = open_client(
        &(saveslot_options){.server = option(OPTION_SERVER) ? option(OPTION_SERVER) : last_server,
                            .allow_plain_http = true});
    session->server = saveslot_server(normalizer);

    const char *game = option(OPTION_GAME);
    if (!game && last_server && strcmp(last_server, session->server) == 0)
        game = saveslot_json_text(last, "game");
    char *id = trimmed(game ? game : "default");
    for (char *at = id; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    session->game = id;
    state.account_path = textf("%s/accounts/%s.json", home_folder(),
                               name_for(textf("%s\n%s", session->server, session->game)));
}

static bool is_operator(const struct session *session)
{
    return session->access >= ACCESS_ADMIN || option(OPTION_AS);
}

static const char *choose_token(struct session *session, const json_t *account)
{
    if (is_operator(session)) {
        const char *token = secret_variable("SAVESLOT_ADMIN_TOKEN");
        if (!token)
            fail(EXIT_SIGN_IN, "sign_in_needed",
                 "This needs the admin token, in SAVESLOT_ADMIN_TOKEN or "
                 "SAVESLOT_ADMIN_TOKEN_FILE.");
        session->owner = session->game;
        return token;
    }
    const char *token = session->access == ACCESS_PLAYER ? secret_variable("SAVESLOT_TOKEN") : NULL;
    if (token)
        return session->owner = token;

    session->token = saveslot_json_text(account, "token");
    session->device_key = saveslot_json_text(account, "device_key");
    session->player_id = saveslot_json_text(account, "player_id");
    session->username = saveslot_json_text(account, "username");
    session->owner = session->player_id ? session->player_id : "";
    if (!session->token && session->access == ACCESS_PLAYER)
        fail(EXIT_SIGN_IN, "sign_in_needed",
             "This device is not signed in to the game '%s' at %s. Run 'saveslot login'.",
             session->game, session->server);
    return session->token;
}

static void connect_as(struct session *session, const char *player_id)
{
    session->owner = name_for(textf("%s\n%s", session->server, session->owner));
    state.bookmark_path = textf("%s/uploads/%s", home_folder(), session->owner);
    state.bookmark = read_text_if_any(state.bookmark_path);

    session->client = open_client(&(saveslot_options){
        .server = session->server,
        .game = session->game,
        .token = state.token,
        .ca_file = state.ca_file,
        .allow_plain_http = state.allow_http,
        .upload_bookmark = state.bookmark,
        .on_progress = on_progress,
        .act_as_player = player_id,
        .templates_of = session->access == ACCESS_TEMPLATES ? session->game : NULL,
    });
}

struct session *session_open(enum access access)
{
    struct session *session = &state.session;
    session->access = access;
    if (option(OPTION_AS) && access != ACCESS_PLAYER)
        fail(EXIT_USAGE, "usage", "This command cannot act as a player, so it takes no --as.");
    choose_account(session);
    const json_t *account = read_json(state.account_path);
    state.allow_http = option(OPTION_ALLOW_HTTP) || saveslot_json_flag(account, "allow_http");
    state.ca_file = saveslot_json_text(account, "ca_file");
    if (option(OPTION_CA_FILE)) {
        char *path = realpath(option(OPTION_CA_FILE), NULL);
        if (!path)
            fail_file("read", option(OPTION_CA_FILE));
        state.ca_file = keep(path);
    }
    state.token = choose_token(session, account);
    connect_as(session, NULL);
    return session;
}

void session_act_as(struct session *session, const char *player_id)
{
    session->owner = player_id;
    connect_as(session, player_id);
}

void session_store(const struct session *session)
{
    write_json(state.account_path,
               json_pack("{ss ss ss* ss* ss* ss* ss* sb}", "server", session->server, "game",
                         session->game, "player_id", session->player_id, "username",
                         session->username, "token", session->token, "device_key",
                         session->device_key, "ca_file", state.ca_file, "allow_http",
                         state.allow_http));
}

void session_adopt(struct session *session, const saveslot_account *account)
{
    session->token = account->token ? account->token : session->token;
    session->player_id = account->player.id;
    session->username = account->player.username;
    session_store(session);
    if (session->access == ACCESS_OPEN)
        write_json(textf("%s/current.json", home_folder()),
                   json_pack("{ss ss}", "server", session->server, "game", session->game));
}

void session_forget(void)
{
    remove_tree(state.account_path);
}

const saveslot_account *session_present_key(const struct session *session)
{
    saveslot_account *account;
    saveslot_credentials credentials = {
        .device_key = session->device_key, .must_exist = true, .while_banned = true};
    saveslot_status status = saveslot_sign_in(session->client, &credentials, &account);
    return status == SAVESLOT_OK ? keep(account) : NULL;
}

bool session_renewed(struct session *session, saveslot_status status)
{
    store_bookmark();
    meter_clear();
    if (status != SAVESLOT_SIGN_IN_NEEDED || !session_failed_with(session, "unauthorized") ||
        !session->device_key || state.renewed)
        return false;
    state.renewed = true;
    const saveslot_account *account = session_present_key(session);
    if (!account)
        return false;
    if (!saveslot_same_text(account->player.id, session->player_id))
        fail(EXIT_SIGN_IN, "sign_in_needed",
             "The server now takes this device for another player, as it may after a restore or "
             "an interrupted sign-in. Run 'saveslot login' again, as you last did.");
    session_adopt(session, account);
    return true;
}

bool session_failed_with(const struct session *session, const char *code)
{
    return strcmp(saveslot_last_problem(session->client)->code, code) == 0;
}

void session_check(const struct session *session)
{
    if (saveslot_last_problem(session->client)->status != SAVESLOT_OK)
        session_fail(session);
}

const saveslot_version *fetch_version(struct session *session, const char *slot,
                                      const char *version)
{
    saveslot_version *found;
    MUST(session, saveslot_get_version(session->client, slot, version, &found));
    return keep(found);
}

const saveslot_version *fetch_head(struct session *session, const char *slot)
{
    saveslot_version *head;
    ATTEMPT(session, saveslot_get_version(session->client, slot, NULL, &head));
    if (!session_failed_with(session, "slot_not_found"))
        session_check(session);
    return head ? keep(head) : NULL;
}

/* The tool's own wording, where the server's is meant for a program. Otherwise NULL. */
static const char *own_detail(const struct session *session)
{
    bool is_templates = session->access == ACCESS_TEMPLATES;
    if (session_failed_with(session, "unauthorized") && is_operator(session))
        return "The server does not know the token in SAVESLOT_ADMIN_TOKEN or "
               "SAVESLOT_ADMIN_TOKEN_FILE.";
    if (session_failed_with(session, "template_not_found"))
        return "The game has no template of exactly that name. 'saveslot templates' lists them.";
    if (session_failed_with(session, "slot_not_found") && is_templates)
        return "The game has no template of exactly that name. 'saveslot admin template ls' lists "
               "them.";
    if (session_failed_with(session, "version_not_found") && is_templates)
        return "The template has no such version. 'saveslot admin template history' lists them.";
    return NULL;
}

void session_fail(const struct session *session)
{
    static const struct {
        const char *code, *advice;
    } table[] = {
        {"guest_has_data", "Add --merge to bring this device's saves into the account."},
        {"last_device", "Run 'saveslot register' first to keep the saves, or add --abandon."},
        {"device_revoked", "Run 'saveslot login USERNAME' or 'saveslot login --code CODE'."},
        {"unknown_device", "Check the server. To start afresh, run 'saveslot logout --abandon'."},
        {"format_downgrade", "Give the right --format, or add --allow-downgrade."},
        {"open_conflicts", "Settle them with 'saveslot resolve', or add --force."},
        {"untrusted_certificate", "For a certificate of your own making, add --ca-file FILE."},
    };
    saveslot_problem problem = *saveslot_last_problem(session->client);
    const char *detail = own_detail(session);
    problem.detail = detail ? detail : problem.detail;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (session_failed_with(session, table[i].code))
            fail_with(&problem, table[i].advice);
    fail_with(&problem, NULL);
}

const saveslot_version *fetch_row(struct session *session, const char *slot)
{
    saveslot_versions *slots;
    MUST(session, saveslot_list_slots(session->client, true, NULL, &slots));
    keep(slots);
    for (size_t i = 0; i < slots->count; i++)
        if (strcmp(slots->items[i].slot, slot) == 0)
            return &slots->items[i];
    return NULL;
}
