#include "client-c/cli/base/options.h"

#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/output.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *value, *help, *variable;
} table[OPTION_COUNT] = {
    [OPTION_SERVER] = {"server", "URL", "The server; by default the last signed in to",
                       "SAVESLOT_SERVER"},
    [OPTION_GAME] = {"game", "GAME", "The game; by default the last signed in to", "SAVESLOT_GAME"},
    [OPTION_CA_FILE] = {"ca-file", "FILE", "Trust these certificates only", "SAVESLOT_CA_FILE"},
    [OPTION_ALLOW_HTTP] = {"allow-http", NULL, "Allow plain HTTP beyond this machine",
                           "SAVESLOT_ALLOW_HTTP"},
    [OPTION_AS] = {"as", "PLAYER", "Act as this player, with the admin token", NULL},
    [OPTION_JSON] = {"json", NULL, "Print the result, or the problem, as JSON", NULL},
    [OPTION_HELP] = {"help", NULL, "Explain a command", NULL},

    [OPTION_CODE] = {"code", "CODE", "A code from 'saveslot pair' on another device", NULL},
    [OPTION_PROVIDER] = {"provider", "NAME", "Ask for a ticket of this provider, such as steam",
                         NULL},
    [OPTION_DEVICE] = {"device", "NAME", "What to call this device; by default its host name",
                       NULL},
    [OPTION_MERGE] = {"merge", NULL,
                      "Signing in, bring the guest's saves; syncing, join changed files", NULL},
    [OPTION_ABANDON] = {"abandon", NULL, "Even if a guest's saves become unreachable", NULL},
    [OPTION_YES] = {"yes", NULL, "Do not ask before erasing for good", NULL},

    [OPTION_LABEL] = {"label", "TEXT", "What a save manager shows", NULL},
    [OPTION_FORMAT] = {"format", "N", "The game's save format; by default that of the base", NULL},
    [OPTION_BUILD] = {"build", "TEXT", "The build of the game", NULL},
    [OPTION_PLAYTIME] = {"playtime", "SECONDS", "Time played", NULL},
    [OPTION_PROGRESS] = {"progress", "N", "How far the player has come", NULL},
    [OPTION_META] = {"meta", "JSON", "An object of the game's own", NULL},
    [OPTION_PERMADEATH] = {"permadeath", NULL, "Create a slot that has no way back", NULL},
    [OPTION_ALLOW_DOWNGRADE] = {"allow-downgrade", NULL, "Replace a save of a newer format", NULL},
    [OPTION_BASE] = {"base", "VERSION",
                     "The version that this continues, if not the remembered one", NULL},
    [OPTION_ON_CONFLICT] = {"on-conflict", "POLICY",
                            "reject (default), keep, overwrite, playtime or progress", NULL},
    [OPTION_RESOLVES] = {"resolves", "VERSION", "An open conflict that this settles; may repeat",
                         NULL},
    [OPTION_UPDATES] = {"updates", "FILE", "Progress, as JSON, to commit with the save", NULL},
    [OPTION_EXCLUDE] = {"exclude", "GLOB", "Leave out these files or folders; may repeat", NULL},
    [OPTION_INCLUDE] = {"include", "GLOB", "Leave out all but these; may repeat", NULL},
    [OPTION_DROP] = {"drop", "GLOB", "Exclude these, and take them out of the save; may repeat",
                     NULL},
    [OPTION_FOLLOW_LINKS] = {"follow-links", NULL, "Take what links in the folder lead to", NULL},
    [OPTION_FORGET] = {"forget", NULL, "First forget the options that this folder remembers", NULL},
    [OPTION_SHARED] = {"shared", "GLOB", "These files follow the template's updates; may repeat",
                       NULL},
    [OPTION_VERSION] = {"version", "VERSION", "A number or a rev; by default the head", NULL},
    [OPTION_FILE] = {"file", "PATH", "Print this one file of a folder", NULL},
    [OPTION_FORCE] = {"force", NULL, "Go ahead despite a conflict; what gives way is kept", NULL},
    [OPTION_KEEP] = {"keep", "SIDE", "On a conflict, do not ask: local, server or both", NULL},
    [OPTION_DELETED] = {"deleted", NULL, "Include deleted slots", NULL},
    [OPTION_PURGE] = {"purge", NULL, "Erase the history too, for good", NULL},
    [OPTION_KEY] = {"key", "KEY", "An idempotency key: a repeat with it counts once", NULL},

    [OPTION_ADD] = {"add", "STAT[:SCOPE]=N", "Add to a stat; each of these may repeat", NULL},
    [OPTION_SET] = {"set", "STAT[:SCOPE]=N", "Set a stat", NULL},
    [OPTION_MAX] = {"max", "STAT[:SCOPE]=N", "Raise a stat to at least N", NULL},
    [OPTION_MIN] = {"min", "STAT[:SCOPE]=N", "Lower a stat to at most N", NULL},
    [OPTION_UNLOCK] = {"unlock", "ID", "Unlock an achievement", NULL},
    [OPTION_JOURNAL] = {"journal", "NAME:ENTRY[=seen]", "Add a journal entry, or mark it seen",
                        NULL},
    [OPTION_AROUND_ME] = {"around-me", NULL, "Show the ranks near this player's", NULL},
    [OPTION_FRIEND] = {"friend", "WHO",
                       "Rank only these: a player's id, or PROVIDER:ID. Repeatable", NULL},
    [OPTION_LOCK] = {"lock", NULL, "Stop the player from changing the name", NULL},
    [OPTION_CONFIRM] = {"confirm", "GAME", "The game's id again, in place of typing it", NULL},
    [OPTION_PERIOD] = {"period", "PERIOD", "Of a board that resets; by default the current", NULL},
    [OPTION_LIMIT] = {"limit", "N", "How many rows", NULL},

    [OPTION_ALL_GAMES] = {"all-games", NULL, "The whole server's log, not one game's", NULL},
    [OPTION_METRICS] = {"metrics", NULL, "A token that reaches only /metrics", NULL},
    [OPTION_SINCE] = {"since", "TIME",
                      "Saves from this time: RFC 3339, or local as 2027-01-31 18:00", NULL},
    [OPTION_UNTIL] = {"until", "TIME", "Saves up to this time", NULL},
    [OPTION_OUTCOME] = {"outcome", "OUTCOME",
                        "planned, restored, moved_on, no_earlier_version or refused", NULL},
};

static struct given_option *given;
static size_t given_count;

char **options_parse(int argc, char **argv)
{
    enum {
        FIRST_ID = 256,
        WORD = 1
    };
    struct option known[OPTION_COUNT + 1] = {{0}};
    for (int id = 0; id < OPTION_COUNT; id++)
        known[id] = (struct option){table[id].name, table[id].value != NULL, NULL, FIRST_ID + id};
    given = new_array((size_t)argc, sizeof *given);
    char **words = new_array((size_t)argc, sizeof *words), **next = words;

    for (int found, at = 1; (found = getopt_long(argc, argv, "-:h", known, NULL)) != -1;
         at = optind) {
        /* All that follows `run SLOT DIR COMMAND` is the game's. */
        if (found == WORD && next - words == 3 && strcmp(words[0], "run") == 0) {
            *next++ = optarg;
            break;
        }
        if (found == WORD)
            *next++ = optarg;
        else if (found == ':')
            fail(EXIT_USAGE, "usage", "%s needs a value.", argv[at]);
        else if (found == '?')
            fail(EXIT_USAGE, "usage", "There is no option %s. See 'saveslot --help'.", argv[at]);
        else if (found == 'h' && strcmp(argv[at], "-h") != 0)
            fail(EXIT_USAGE, "usage", "Long options start with two dashes, unlike %s.", argv[at]);
        else
            given[given_count++] = (struct given_option){
                found == 'h' ? OPTION_HELP : (enum option_id)(found - FIRST_ID),
                optarg ? optarg : ""};
        if (found == FIRST_ID + OPTION_JSON)
            output_use_json();
    }
    memcpy(next, argv + optind, (size_t)(argc - optind) * sizeof *argv);
    return words;
}

static bool is_among(const char *names, enum option_id id)
{
    return strstr(textf(" %s ", names), textf(" %s ", table[id].name)) != NULL;
}

void options_check(const char *command, const char *names)
{
    for (size_t i = 0; i < given_count; i++)
        if (given[i].id > OPTION_LAST_COMMON && !is_among(names, given[i].id))
            fail(EXIT_USAGE, "usage", "'%s' takes no --%s. See 'saveslot %s --help'.", command,
                 table[given[i].id].name, command);
}

void options_print_help(const char *names)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (names ? !is_among(names, id) : id > OPTION_LAST_COMMON)
            continue;
        printf("  %-30s%s\n",
               textf("--%s %s", table[id].name, table[id].value ? table[id].value : ""),
               table[id].help);
    }
}

const char *option(enum option_id id)
{
    for (size_t i = given_count; i-- > 0;)
        if (given[i].id == id)
            return given[i].value;
    const char *value = table[id].variable ? getenv(table[id].variable) : NULL;
    if (!value || table[id].value)
        return value && *value ? value : NULL;
    static const char *const yes[] = {"1", "true", "yes", "on"};
    for (size_t i = 0; i < sizeof yes / sizeof *yes; i++)
        if (strcasecmp(value, yes[i]) == 0)
            return "";
    return NULL;
}

int option_count(enum option_id id)
{
    const char *text = option(id);
    if (!text)
        return 0;
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *trimmed(end) || value < 0 || value > INT_MAX)
        fail(EXIT_USAGE, "usage", "--%s takes a whole number from 0 to %d, not '%s'.",
             table[id].name, INT_MAX, text);
    return (int)value;
}

const char **option_values(enum option_id id, size_t *count)
{
    const char **values = new_array(given_count, sizeof *values);
    *count = 0;
    for (size_t i = 0; i < given_count; i++)
        if (given[i].id == id)
            values[(*count)++] = given[i].value;
    return values;
}

const struct given_option *options_given(size_t *count)
{
    *count = given_count;
    return given;
}

saveslot_number number_from(const char *text)
{
    saveslot_number number = {""};
    int size = text ? snprintf(number.text, sizeof number.text, "%s", trimmed(text)) : 0;
    if (text && (size == 0 || size >= (int)sizeof number.text))
        fail(EXIT_USAGE, "usage", "'%s' is not a number of a usable size.", text);
    return number;
}

char *cut(char *separator)
{
    if (separator)
        *separator++ = '\0';
    return separator;
}

saveslot_stat stat_from(const char *text, bool with_value)
{
    char *name = textf("%s", text);
    const char *value = with_value ? cut(strrchr(name, '=')) : NULL;
    if (with_value && !value)
        fail(EXIT_USAGE, "usage", "Write '%s' as STAT=N or STAT:SCOPE=N.", text);
    return (saveslot_stat){name, cut(strchr(name, ':')), number_from(value)};
}
