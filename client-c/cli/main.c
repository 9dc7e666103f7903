/* The `saveslot` tool: the table of its commands, and the help that is made from it. */
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/remote/routes.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

#define FIELDS "label format build playtime progress meta "
#define FILTERS "exclude include drop follow-links "
#define SYNCING FILTERS "merge forget keep label build format permadeath"

static const struct command {
    const char *name;  /* a row with no function is a heading */
    const char *usage; /* [optional] words, and any number for "..." */
    command_function *run;
    enum access access;
    const char *options;
    const char *summary;
} commands[] = {
    {.name = "Saves"},
    {"put", "SLOT PATH", run_put, ACCESS_PLAYER,
     FIELDS FILTERS "permadeath allow-downgrade base on-conflict resolves updates force key",
     "Save a file, a folder, or - for standard input"},
    {"get", "SLOT [PATH]", run_get, ACCESS_PLAYER, "version file force",
     "Load into a file, a folder, or standard output"},
    {"sync", "SLOT PATH", run_sync, ACCESS_PLAYER, SYNCING,
     "Send or load a folder or a file, whichever is due"},
    {"run", "SLOT PATH [--] COMMAND...", run_run, ACCESS_PLAYER, SYNCING,
     "Sync, play, and sync again"},
    {"status", "", run_status, ACCESS_OPEN, "", "Show how each synced folder stands"},
    {"ls", "[SLOT]", run_ls, ACCESS_PLAYER, "deleted version", "List the slots, or a slot's files"},
    {"history", "SLOT", run_history, ACCESS_PLAYER, "", "List a slot's versions and conflicts"},
    {"restore", "SLOT [VERSION]", run_restore, ACCESS_PLAYER, "label",
     "Make an old version the head, or undelete"},
    {"resolve", "SLOT VERSION", run_resolve, ACCESS_PLAYER, "",
     "Settle all conflicts in favour of one version"},
    {"copy", "SLOT NEW-SLOT", run_copy, ACCESS_PLAYER, "version label force", "Copy a save"},
    {"new", "SLOT TEMPLATE", run_new, ACCESS_PLAYER, "label permadeath force",
     "Start a save from a template"},
    {"templates", "", run_templates, ACCESS_PLAYER, "", "List the game's templates"},
    {"pin", "SLOT [VERSION]", run_pin, ACCESS_PLAYER, "", "Keep a version for good"},
    {"unpin", "SLOT [VERSION]", run_unpin, ACCESS_PLAYER, "", "Let a version be thinned again"},
    {"rm", "SLOT", run_rm, ACCESS_PLAYER, "force purge yes", "Delete a slot"},

    {.name = "Account"},
    {"login", "[USERNAME]", run_login, ACCESS_OPEN, "code provider device merge",
     "Sign in: as a guest, by password, code or ticket"},
    {"register", "USERNAME", run_register, ACCESS_OPEN, "device",
     "Make an account; a guest keeps their saves"},
    {"recover", "USERNAME", run_recover, ACCESS_OPEN, "device merge",
     "Set a new password with a recovery code"},
    {"passwd", "", run_passwd, ACCESS_PLAYER, "", "Change the password"},
    {"pair", "", run_pair, ACCESS_PLAYER, "", "Get a code that signs another device in"},
    {"identities", "", run_identities, ACCESS_PLAYER, "",
     "List the player's accounts with providers"},
    {"link", "PROVIDER", run_link, ACCESS_PLAYER, "",
     "Let a ticket's account sign in as this player"},
    {"unlink", "PROVIDER", run_unlink, ACCESS_PLAYER, "", "Take that away again"},
    {"devices", "", run_devices, ACCESS_PLAYER, "", "List the devices that are signed in"},
    {"logout", "[DEVICE-ID]", run_logout, ACCESS_PLAYER, "abandon",
     "Sign this device, or another, out"},
    {"whoami", "", run_whoami, ACCESS_PLAYER, "", "Show the player and the storage used"},
    {"name", "NAME", run_name, ACCESS_PLAYER, "", "Set the name that leaderboards show"},
    {"export", "FILE", run_export, ACCESS_PLAYER, "", "Download all of the player's data as a zip"},
    {"erase", "", run_erase, ACCESS_PLAYER, "yes", "Erase the account and all its data"},

    {.name = "Progress"},
    {"progress", "[FILE]", run_progress, ACCESS_PLAYER, "add set max min unlock journal key",
     "Update stats, achievements and journals"},
    {"stats", "", run_stats, ACCESS_PLAYER, "", "List the stats"},
    {"achievements", "", run_achievements, ACCESS_PLAYER, "", "List the achievements"},
    {"journals", "", run_journals, ACCESS_PLAYER, "", "List the journals' entries"},
    {"settings", "[NAME=VALUE...]", run_settings, ACCESS_PLAYER, "", "Show or change settings"},
    {"leaderboard", "BOARD", run_leaderboard, ACCESS_PLAYER, "around-me period limit friend",
     "Show a leaderboard"},

    {.name = "Operators (with SAVESLOT_ADMIN_TOKEN)"},
    {"admin game apply", "FILE", run_game_apply, ACCESS_ADMIN, "",
     "Create or update --game from its document"},
    {"admin game get", "", run_game_get, ACCESS_ADMIN, "", "Print the game's document"},
    {"admin game ls", "", run_game_ls, ACCESS_ADMIN, "limit", "List the games"},
    {"admin game delete", "", run_game_delete, ACCESS_ADMIN, "confirm",
     "Erase --game with all its players and saves"},
    {"admin overview", "", run_overview, ACCESS_ADMIN, "",
     "Count the game's players, saves and storage"},
    {"admin stats", "", run_totals, ACCESS_ADMIN, "", "Total each stat over all players"},
    {"admin leaderboard", "BOARD", run_board, ACCESS_ADMIN, "period limit",
     "Show a leaderboard, with players' ids"},
    {"admin audit", "[PLAYER]", run_audit, ACCESS_ADMIN, "all-games limit",
     "List what operators have changed"},
    {"admin player ls", "[TEXT]", run_player_ls, ACCESS_ADMIN, "limit",
     "List the newest players, or search"},
    {"admin player show", "PLAYER", run_player_show, ACCESS_ADMIN, "", "Show a player"},
    {"admin player ban", "PLAYER", run_player_ban, ACCESS_ADMIN, "",
     "Refuse a player's calls, and hide their scores"},
    {"admin player unban", "PLAYER", run_player_unban, ACCESS_ADMIN, "", "Lift a ban"},
    {"admin player rename", "PLAYER NAME", run_player_rename, ACCESS_ADMIN, "lock",
     "Set the name that leaderboards show"},
    {"admin player unlock-name", "PLAYER", run_player_unlock_name, ACCESS_ADMIN, "",
     "Let a player choose their name again"},
    {"admin player hide", "PLAYER", run_player_hide, ACCESS_ADMIN, "",
     "Take a player off the leaderboards, and nothing else"},
    {"admin player unhide", "PLAYER", run_player_unhide, ACCESS_ADMIN, "", "Put them back"},
    {"admin player pair", "PLAYER", run_player_pair, ACCESS_ADMIN, "",
     "Get a pairing code that lasts 72 hours"},
    {"admin player link", "PLAYER ID", run_player_link, ACCESS_ADMIN, "",
     "Give a player an external id"},
    {"admin player unlink", "PLAYER", run_player_unlink, ACCESS_ADMIN, "",
     "Take the external id away"},
    {"admin player session", "ID", run_player_session, ACCESS_ADMIN, "device",
     "Get a token for an external id's player"},
    {"admin player erase", "PLAYER", run_player_erase, ACCESS_ADMIN, "yes",
     "Erase a player and all their data"},
    {"admin player revive", "PLAYER SLOT", run_player_revive, ACCESS_ADMIN, "version",
     "Bring back the run that died last in a slot"},
    {"admin stat set", "PLAYER STAT[:SCOPE]=N", run_stat_set, ACCESS_ADMIN, "",
     "Set a stat, past its rules"},
    {"admin stat reset", "PLAYER STAT[:SCOPE]", run_stat_reset, ACCESS_ADMIN, "",
     "Remove a stat, or one scope of it"},
    {"admin achievement unlock", "PLAYER ID", run_achievement_unlock, ACCESS_ADMIN, "",
     "Unlock an achievement"},
    {"admin achievement reset", "PLAYER ID", run_achievement_reset, ACCESS_ADMIN, "",
     "Lock an achievement again"},
    {"admin journal reset", "PLAYER NAME", run_journal_reset, ACCESS_ADMIN, "", "Empty a journal"},
    {"admin rollback plan", "", run_rollback_plan, ACCESS_ADMIN, "build since until",
     "Find a bad release's saves, changing nothing"},
    {"admin rollback apply", "ID", run_rollback_apply, ACCESS_ADMIN, "",
     "Restore the saves before them, or resume"},
    {"admin rollback cancel", "ID", run_rollback_cancel, ACCESS_ADMIN, "",
     "Stop a rollback where it is"},
    {"admin rollback show", "ID", run_rollback_show, ACCESS_ADMIN, "",
     "Show how far a rollback has come"},
    {"admin rollback slots", "ID", run_rollback_slots, ACCESS_ADMIN, "outcome limit",
     "List what it did to each slot"},
    {"admin rollback ls", "", run_rollback_ls, ACCESS_ADMIN, "limit", "List the rollbacks"},
    {"admin provider set", "NAME FILE", run_provider_set, ACCESS_ADMIN, "",
     "Add or replace a sign-in provider, from JSON"},
    {"admin provider ls", "", run_provider_ls, ACCESS_ADMIN, "",
     "List the game's sign-in providers"},
    {"admin provider rm", "NAME", run_provider_rm, ACCESS_ADMIN, "",
     "Remove one; players keep their identities"},
    {"admin token ls", "", run_token_ls, ACCESS_ADMIN, "limit",
     "List the admin and metrics tokens"},
    {"admin token add", "NAME", run_token_add, ACCESS_ADMIN, "metrics", "Make an admin token"},
    {"admin token rm", "ID", run_token_rm, ACCESS_ADMIN, "", "Revoke one"},
    {"admin key ls", "", run_key_ls, ACCESS_ADMIN, "limit", "List the game's server keys"},
    {"admin key add", "NAME", run_key_add, ACCESS_ADMIN, "",
     "Make a key that reaches only this game"},
    {"admin key rm", "ID", run_key_rm, ACCESS_ADMIN, "", "Revoke one"},
    {"admin template put", "NAME PATH", run_put, ACCESS_TEMPLATES,
     FIELDS "shared exclude include follow-links allow-downgrade", "Publish or update a template"},
    {"admin template get", "NAME [PATH]", run_get, ACCESS_TEMPLATES, "version file force",
     "Load a template"},
    {"admin template ls", "[NAME]", run_ls, ACCESS_TEMPLATES, "version",
     "List the templates, or one's files"},
    {"admin template history", "NAME", run_history, ACCESS_TEMPLATES, "",
     "List a template's versions"},
    {"admin template restore", "NAME [VERSION]", run_restore, ACCESS_TEMPLATES, "",
     "Go back to an old version"},
    {"admin template rm", "NAME", run_rm, ACCESS_TEMPLATES, "", "Delete a template"},
    {"admin call", "METHOD PATH [FILE]", run_call, ACCESS_ADMIN, "key",
     "Call any route, with a JSON body"},
};

static const struct command *const commands_end = commands + sizeof commands / sizeof *commands;

/* How many of the words spell the start of the command's name; *whole if they spell all of it. */
static size_t words_in_common(const struct command *command, char **words, bool *whole)
{
    const char *rest = command->name;
    size_t count = 0;
    for (; *rest && words[count]; count++) {
        size_t size = strcspn(rest, " ");
        if (strlen(words[count]) != size || strncmp(rest, words[count], size) != 0)
            break;
        rest += size + (rest[size] == ' ');
    }
    *whole = !*rest;
    return command->run ? count : 0;
}

/* Lists the commands that start with the first `depth` words. */
static void print_overview(char **words, size_t depth)
{
    puts("Usage: saveslot COMMAND [OPTIONS]\nKeeps game saves on a saveslot server.");
    if (depth > 0)
        putchar('\n');
    for (const struct command *command = commands; command < commands_end; command++) {
        if (!command->run && depth == 0)
            printf("\n%s:\n", command->name);
        else if (command->run && words_in_common(command, words, &(bool){0}) >= depth)
            printf("  %-42s%s\n", textf("%s %s", command->name, command->usage), command->summary);
    }
    puts("\nOptions of every command:");
    options_print_help(NULL);
    puts(
        "\n'saveslot COMMAND --help' lists a command's own options.\n"
        "Exit codes: 0 done, 1 failed, 2 bad usage, 3 no such save, 4 conflict, 5 sign-in needed,\n"
        "6 worth trying again, 130 interrupted.");
}

static void print_help(const struct command *command)
{
    printf("Usage: saveslot %s [OPTIONS] %s\n%s.\n\n", command->name, command->usage,
           command->summary);
    options_print_help(command->options);
    options_print_help(NULL);
}

static void check_words(const struct command *command, char **words)
{
    size_t given = 0, least = 0, most = 0;
    while (words[given])
        given++;
    for (const char *at = command->usage; *at; at += strcspn(at, " "), at += *at == ' ') {
        least += *at != '[';
        most++;
    }
    if (given < least || (given > most && !strstr(command->usage, "...")))
        fail(EXIT_USAGE, "usage", "Usage: saveslot %s %s", command->name, command->usage);
}

static int dispatch(char **words)
{
    bool help = option(OPTION_HELP) || (words[0] && strcmp(words[0], "help") == 0 && ++words);
    size_t depth = 0;
    for (const struct command *command = commands; command < commands_end; command++) {
        bool whole;
        size_t count = words_in_common(command, words, &whole);
        depth = count > depth ? count : depth;
        if (!whole || !command->run)
            continue;
        if (help) {
            print_help(command);
            return EXIT_DONE;
        }
        options_check(command->name, command->options);
        check_words(command, words + count);
        struct session *session = session_open(command->access);
        if (option(OPTION_AS))
            session_act_as(session, find_player(session, option(OPTION_AS)));
        command->run(session, words + count);
        return EXIT_DONE;
    }
    if (words[depth]) {
        const char *typed = words[0];
        for (size_t i = 1; i <= depth; i++)
            typed = textf("%s %s", typed, words[i]);
        fail(EXIT_USAGE, "usage", "There is no command '%s'. See 'saveslot --help'.", typed);
    }
    print_overview(words, depth);
    return help ? EXIT_DONE : EXIT_USAGE;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    meter_catch_interrupts();
    int exit_code = EXIT_DONE;
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        puts("saveslot " SAVESLOT_VERSION);
    else
        exit_code = dispatch(options_parse(argc, argv));
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_file("write", "standard output");
    return exit_code;
}
