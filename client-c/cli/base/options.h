/* Every option of every command. A command names those that it takes. */
#ifndef SAVESLOT_CLI_BASE_OPTIONS_H
#define SAVESLOT_CLI_BASE_OPTIONS_H

#include "saveslot.h"

enum option_id {
    OPTION_SERVER,
    OPTION_GAME,
    OPTION_CA_FILE,
    OPTION_ALLOW_HTTP,
    OPTION_AS,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_LAST_COMMON = OPTION_HELP,

    OPTION_CODE,
    OPTION_PROVIDER,
    OPTION_DEVICE,
    OPTION_MERGE,
    OPTION_ABANDON,
    OPTION_YES,

    OPTION_LABEL,
    OPTION_FORMAT,
    OPTION_BUILD,
    OPTION_PLAYTIME,
    OPTION_PROGRESS,
    OPTION_META,
    OPTION_PERMADEATH,
    OPTION_ALLOW_DOWNGRADE,
    OPTION_BASE,
    OPTION_ON_CONFLICT,
    OPTION_RESOLVES,
    OPTION_UPDATES,
    OPTION_EXCLUDE,
    OPTION_INCLUDE,
    OPTION_DROP,
    OPTION_FOLLOW_LINKS,
    OPTION_FORGET,
    OPTION_SHARED,
    OPTION_VERSION,
    OPTION_FILE,
    OPTION_FORCE,
    OPTION_KEEP,
    OPTION_DELETED,
    OPTION_PURGE,
    OPTION_KEY,

    OPTION_ADD,
    OPTION_SET,
    OPTION_MAX,
    OPTION_MIN,
    OPTION_UNLOCK,
    OPTION_JOURNAL,
    OPTION_AROUND_ME,
    OPTION_PERIOD,
    OPTION_FRIEND,
    OPTION_LOCK,
    OPTION_CONFIRM,
    OPTION_LIMIT,

    OPTION_ALL_GAMES,
    OPTION_METRICS,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_OUTCOME,

    OPTION_COUNT
};

struct given_option {
    enum option_id id;
    const char *value;
};

/* Takes the options out of argv. Returns the other words, which end with NULL. */
char **options_parse(int argc, char **argv);
/* `names` are separated by spaces. Fails on an option that is neither among them nor common. */
void options_check(const char *command, const char *names);
/* Lists those options, or the common ones for NULL. */
void options_print_help(const char *names);

/*
 * The last value given, or else the environment's if it is common. "" for a flag; NULL if absent.
 */
const char *option(enum option_id id);
/* 0 if absent. Fails unless it is a whole number from 0 to INT_MAX. */
int option_count(enum option_id id);
/* Every value of an option that may repeat. */
const char **option_values(enum option_id id, size_t *count);
/* All of them, in the order given. */
const struct given_option *options_given(size_t *count);

/* Unset for NULL. The library judges whether the text is a number. */
saveslot_number number_from(const char *text);
/* From STAT[:SCOPE], and then =N if `with_value`. */
saveslot_stat stat_from(const char *text, bool with_value);
/* Cuts the text at `separator`, a pointer into it. Returns what follows, or NULL for NULL. */
char *cut(char *separator);

#endif
