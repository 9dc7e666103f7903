/* Stats, achievements, journals, settings and leaderboards. */
#include "client-c/cli/base/files.h"
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/remote/describe.h"
#include "client-c/src/base/json.h"

#include <inttypes.h>
#include <string.h>

static saveslot_stat_update parse_stat(const struct given_option *given)
{
    static const saveslot_operation operations[OPTION_COUNT] = {[OPTION_ADD] = SAVESLOT_ADD,
                                                                [OPTION_SET] = SAVESLOT_SET,
                                                                [OPTION_MAX] = SAVESLOT_MAX,
                                                                [OPTION_MIN] = SAVESLOT_MIN};
    saveslot_stat stat = stat_from(given->value, true);
    return (saveslot_stat_update){stat.name, stat.scope, operations[given->id], stat.value};
}

static saveslot_journal_entry parse_entry(const char *text)
{
    char *name = textf("%s", text);
    const char *state = cut(strrchr(name, '=')), *entry = cut(strchr(name, ':'));
    if (!entry)
        fail(EXIT_USAGE, "usage", "Write '%s' as JOURNAL:ENTRY or JOURNAL:ENTRY=seen.", text);
    return (saveslot_journal_entry){name, entry, state ? state : "new"};
}

static saveslot_updates chosen_updates(void)
{
    size_t count;
    const struct given_option *given = options_given(&count);
    saveslot_stat_update *stats = new_array(count, sizeof *stats);
    saveslot_journal_entry *entries = new_array(count, sizeof *entries);
    saveslot_updates updates = {.stats = stats, .entries = entries};
    for (size_t i = 0; i < count; i++) {
        if (given[i].id >= OPTION_ADD && given[i].id <= OPTION_MIN)
            stats[updates.stat_count++] = parse_stat(&given[i]);
        else if (given[i].id == OPTION_JOURNAL)
            entries[updates.entry_count++] = parse_entry(given[i].value);
    }
    updates.unlocks = option_values(OPTION_UNLOCK, &updates.unlock_count);
    return updates;
}

void run_progress(struct session *session, char **words)
{
    saveslot_updates updates = chosen_updates();
    if ((updates.stat_count + updates.unlock_count + updates.entry_count > 0) == (words[0] != NULL))
        fail(EXIT_USAGE, "usage", "Give either options such as --add kills=3, or a FILE of JSON.");
    updates.json = words[0] ? read_json_text(words[0]) : NULL;
    saveslot_applied *applied;
    MUST(session,
         saveslot_update_progress(session->client, &updates, option(OPTION_KEY), &applied));
    keep(applied);
    print_json(applied->json);
    say_applied(applied);
}

void run_stats(struct session *session, char **words)
{
    (void)words;
    saveslot_stats *stats;
    MUST(session, saveslot_get_stats(session->client, &stats));
    keep(stats);
    print_json(stats->json);
    table_row("STAT", "SCOPE", "VALUE");
    for (size_t i = 0; i < stats->count; i++)
        table_row(stats->items[i].name, stats->items[i].scope, stats->items[i].value.text);
    table_print("No stats yet.");
}

void run_achievements(struct session *session, char **words)
{
    (void)words;
    saveslot_achievements *list;
    MUST(session, saveslot_get_achievements(session->client, &list));
    keep(list);
    print_json(list->json);
    table_row("ID", "NAME", "UNLOCKED", "PROGRESS", "PLAYERS", "DESCRIPTION");
    for (size_t i = 0; i < list->count; i++) {
        const saveslot_achievement *row = &list->items[i];
        table_row(row->id, row->hidden && !row->unlocked_at ? "(hidden)" : row->name,
                  row->unlocked_at ? time_text(row->unlocked_at) : "no",
                  *row->target.text ? textf("%s/%s", row->progress.text, row->target.text) : NULL,
                  *row->rarity.text ? textf("%.1f%%", saveslot_number_to_double(row->rarity) * 100)
                                    : NULL,
                  row->description);
    }
    table_print("The game has no achievements.");
}

void run_journals(struct session *session, char **words)
{
    (void)words;
    saveslot_journals *list;
    MUST(session, saveslot_get_journals(session->client, &list));
    keep(list);
    print_json(list->json);
    table_row("JOURNAL", "ENTRY", "STATE");
    for (size_t i = 0; i < list->count; i++)
        table_row(list->items[i].journal, list->items[i].entry, list->items[i].state);
    table_print("No entries yet.");
}

/* A value that is not JSON is a string, so that language=fr needs no quotes. */
static const char *patch_from(char **words)
{
    json_t *patch = keep(json_object());
    for (; *words; words++) {
        char *name = textf("%s", *words);
        const char *text = cut(strchr(name, '='));
        json_t *value = text ? saveslot_json_parse(text, strlen(text)) : NULL;
        if (!text || json_object_set_new(patch, name, value ? value : json_string(text)) != 0)
            fail(EXIT_USAGE, "usage", "Write '%s' as NAME=VALUE, in UTF-8.", *words);
    }
    return keep(saveslot_json_dump(patch));
}

void run_settings(struct session *session, char **words)
{
    saveslot_settings *settings;
    if (words[0])
        MUST(session, saveslot_patch_settings(session->client, patch_from(words), NULL, &settings));
    else
        MUST(session, saveslot_get_settings(session->client, &settings));
    keep(settings);
    print_json(settings->json);
    table_row("SETTING", "VALUE");
    for (size_t i = 0; i < settings->count; i++)
        table_row(settings->items[i].name, settings->items[i].json);
    table_print("No settings yet.");
}

static void add_ranking(const saveslot_ranking *row, bool mine)
{
    table_row(textf("%s%" PRId64, row->estimated ? "~" : "", row->rank), row->display_name,
              row->value.text, mine ? "you" : NULL);
}

static saveslot_friends chosen_friends(void)
{
    size_t count;
    const char *const *given = option_values(OPTION_FRIEND, &count);
    const char **ids = new_array(count, sizeof *ids),
               **subjects = new_array(count, sizeof *subjects);
    saveslot_friends friends = {.player_ids = ids, .subjects = subjects};
    for (size_t i = 0; i < count; i++) {
        char *provider = textf("%s", given[i]);
        const char *subject = cut(strchr(provider, ':'));
        if (!subject) {
            ids[friends.player_count++] = given[i];
            continue;
        }
        if (friends.provider && strcasecmp(friends.provider, provider) != 0)
            fail(EXIT_USAGE, "usage", "Name friends at one provider, not both '%s' and '%s'.",
                 friends.provider, provider);
        friends.provider = provider;
        subjects[friends.subject_count++] = subject;
    }
    return friends;
}

void run_leaderboard(struct session *session, char **words)
{
    saveslot_leaderboard_query query = {.around_me = option(OPTION_AROUND_ME),
                                        .period = option(OPTION_PERIOD),
                                        .limit = option_count(OPTION_LIMIT)};
    saveslot_leaderboard *board;
    saveslot_friends friends = chosen_friends();
    if (option(OPTION_FRIEND))
        MUST(session,
             saveslot_get_friends_leaderboard(session->client, words[0], &friends, &query, &board));
    else
        MUST(session, saveslot_get_leaderboard(session->client, words[0], &query, &board));
    keep(board);
    print_json(board->json);
    table_row("RANK", "PLAYER", "VALUE", "");
    const saveslot_ranking *me = board->me;
    for (size_t i = 0; i < board->count; i++) {
        bool mine = me && me->rank == board->items[i].rank;
        add_ranking(&board->items[i], mine);
        me = mine ? NULL : me;
    }
    if (me)
        add_ranking(me, true);
    table_print("Nobody is on this board yet.");
}
