/*
 * Operators: undoing a bad release. The work is the server's, and goes on if the tool is stopped.
 */
#include "client-c/cli/base/memory.h"
#include "client-c/cli/base/meter.h"
#include "client-c/cli/base/options.h"
#include "client-c/cli/base/output.h"
#include "client-c/cli/commands/commands.h"
#include "client-c/cli/remote/routes.h"
#include "client-c/src/host/threads.h"

#include <string.h>
#include <time.h>

#define OUTCOMES \
    "slots.planned slots.restored slots.moved_on slots.no_earlier_version slots.refused"

enum {
    POLL_MS = 250
};

static const char *rollback_route(const struct session *session, const char *id, const char *rest)
{
    return game_route(session, textf("/rollbacks/%s%s", escaped(trimmed(id)), rest));
}

/* A time with no zone is local, as the tool prints them. Any other is the server's to judge. */
static const char *chosen_time(enum option_id id)
{
    static const char *const forms[] = {"%F %T", "%F %R", "%F"};
    for (size_t i = 0; option(id) && i < sizeof forms / sizeof *forms; i++) {
        struct tm parts = {.tm_isdst = -1};
        const char *end = strptime(trimmed(option(id)), forms[i], &parts);
        int day = parts.tm_mday;
        time_t moment = mktime(&parts);
        char text[32];
        if (end && !*end && parts.tm_mday == day &&
            strftime(text, sizeof text, "%FT%TZ", gmtime(&moment)))
            return textf("%s", text);
    }
    return option(id);
}

static bool is_in_state(const json_t *rollback, const char *state)
{
    const char *actual = saveslot_json_text(rollback, "state");
    return actual && strcmp(actual, state) == 0;
}

static uint64_t count_of(const json_t *object, const char *key)
{
    return (uint64_t)saveslot_json_integer(object, key);
}

static const char *id_of(const json_t *rollback)
{
    return textf("%s", saveslot_json_number(rollback, "id").text);
}

static const json_t *wait_for(struct session *session, const json_t *rollback)
{
    for (bool first = true; is_in_state(rollback, "planning") || is_in_state(rollback, "applying");
         first = false) {
        const json_t *slots = json_object_get(rollback, "slots");
        uint64_t handled =
            count_of(slots, "restored") + count_of(slots, "moved_on") + count_of(slots, "refused");
        if (first)
            note("Rollback %s is under way. It goes on if you stop waiting.", id_of(rollback));
        if (is_in_state(rollback, "planning"))
            meter_count("Planning", count_of(rollback, "players_seen"),
                        count_of(rollback, "players_total"), "player");
        else
            meter_count("Restoring", handled, handled + count_of(slots, "planned"), "slot");
        saveslot_sleep_ms(POLL_MS);
        rollback = ask(session, "GET", rollback_route(session, id_of(rollback), ""), NULL);
    }
    return rollback;
}

static void print_rollback(const json_t *rollback)
{
    const json_t *slots = json_object_get(rollback, "slots");
    print_reply(rollback);
    print_members(rollback, "id state build since until " OUTCOMES);
    if (is_in_state(rollback, "planned"))
        say("Nothing has changed yet. To restore the planned slots: saveslot admin rollback apply "
            "%s",
            id_of(rollback));
    if (count_of(slots, "no_earlier_version") + count_of(slots, "refused") > 0)
        say("Some slots cannot be helped. To list them: saveslot admin rollback slots %s",
            id_of(rollback));
}

void run_rollback_plan(struct session *session, char **words)
{
    (void)words;
    if (!option(OPTION_BUILD) && !option(OPTION_SINCE))
        fail(EXIT_USAGE, "usage", "Name the bad saves with --build, --since, or both.");
    const json_t *body = BODY("build", option(OPTION_BUILD), "since", chosen_time(OPTION_SINCE),
                              "until", chosen_time(OPTION_UNTIL));
    print_rollback(
        wait_for(session, ask(session, "POST", game_route(session, "/rollbacks"), body)));
}

void run_rollback_apply(struct session *session, char **words)
{
    const json_t *rollback =
        wait_for(session, ask(session, "POST", rollback_route(session, words[0], "/apply"), NULL));
    if (is_in_state(rollback, "cancelled"))
        fail(EXIT_FAILED, "cancelled", "The rollback was cancelled. Apply it again to continue.");
    print_rollback(rollback);
}

void run_rollback_cancel(struct session *session, char **words)
{
    print_rollback(ask(session, "POST", rollback_route(session, words[0], "/cancel"), NULL));
}

void run_rollback_show(struct session *session, char **words)
{
    print_rollback(ask(session, "GET", rollback_route(session, words[0], ""), NULL));
}

void run_rollback_ls(struct session *session, char **words)
{
    (void)words;
    print_list(session, game_route(session, "/rollbacks"), "rollbacks",
               "id created_at state build since until " OUTCOMES);
}

void run_rollback_slots(struct session *session, char **words)
{
    const char *target = rollback_route(session, words[0], "/slots");
    print_list(session, with_query(target, "outcome", option(OPTION_OUTCOME)), "slots",
               "player_id slot outcome bad_rev good_rev detail");
}
