/* The pure rules: against tables, and against the promises behind them. */
#include "client-c/src/rules/changes.h"
#include "client-c/src/rules/decide.h"
#include "client-c/src/rules/replies.h"
#include "tests/support/runner.h"

#include <string.h>

#define VERSION(number, time, ...) \
    (&(const saveslot_version){.rev = number "-0", .saved_at = time, __VA_ARGS__})
#define OURS .playthrough = "ours"

static const saveslot_version *const helds[] = {
    NULL,
    VERSION("5", "12:00", OURS, .parent = "4-0"),
    VERSION("5", "12:00", OURS, .parent = "4-0", .deleted = true),
};

/*
 * Ask, Keep, Download, delete (X), Resend, resend Over; Send, to own side (B), Conflict, drop (Z).
 */
static const char letters[] = "AKDXROSBCZ";

/*
 * For each of those, the action when unasked, past, open and lost; then those for a changed save.
 */
static const struct {
    const saveslot_version *head;
    const char *wanted[4];
} heads[] = {
    {NULL, {"KKKK", "AKKR", "KKKK", "SSSS"}},
    {VERSION("5", "12:00", OURS), {"DDDD", "KKKK", "KKKK", "SSSS"}},
    {VERSION("5", "12:00", OURS, .template_rev = "2-0"), {"DDDD", "DDDD", "DDDD", "SSSS"}},
    {VERSION("6", "13:00", OURS, .parent = "5-0"), {"DDDD", "DDDD", "DDDD", "ACBC"}},
    /* A head from before the held version; then two that only seem so, by number or by time. */
    {VERSION("2", "11:00", OURS), {"DDDD", "ADKO", "ADDO", "ACBC"}},
    {VERSION("3", "13:00", OURS), {"DDDD", "ADKR", "DDDD", "ACBC"}},
    {VERSION("7", "11:00", OURS), {"DDDD", "ADKR", "DDDD", "ACBC"}},
    {VERSION("7", "13:00", OURS, .deleted = true), {"XXXX", "AXKR", "XXXX", "ACBC"}},
    {VERSION("7", "13:00", .playthrough = "other", .deleted = true),
     {"XXXX", "AXKO", "XXXX", "ACBC"}},
    {VERSION("7", "13:00", OURS, .deleted = true, .permadeath = true),
     {"XXXX", "AXKX", "XXXX", "ZZZZ"}},
};

static struct situation situation(size_t head, size_t column, int standing)
{
    return (struct situation){.held = helds[column == 3 ? 1 : column],
                              .was_head = true,
                              .has_changed = column == 3,
                              .head = heads[head].head,
                              .standing = (enum standing)standing};
}

TEST_EACH(every_case_has_its_stated_action, heads)
{
    for (size_t column = 0; column < 4; column++) {
        char got[STANDING_COUNT + 1] = "";
        for (int standing = 0; standing < STANDING_COUNT; standing++)
            got[standing] = letters[saveslot_decide(situation((size_t)row, column, standing))];
        ck_assert_str_eq(got, heads[row].wanted[column]);
    }
}

TEST_EACH(a_side_of_a_conflict_is_never_sent_over_a_save, heads)
{
    struct situation side = situation((size_t)row, 1, STANDING_LOST);
    side.was_head = false;
    ck_assert(saveslot_decide(side) != ACTION_RESEND_OVER || side.head->deleted);
}

TEST(an_unsent_save_gives_way_only_where_nothing_of_worth_is_lost)
{
    const saveslot_version save = {OURS}, upgraded = {OURS, .format = 1},
                           other = {.playthrough = "other"}, deletion = {OURS, .deleted = true},
                           death = {OURS, .deleted = true, .permadeath = true};
    const struct {
        struct unsent later, earlier;
        bool with_milestones, without;
    } cases[] = {
        {{.version = &save}, {.version = &save}, true, true},
        {{.version = &save}, {.version = &save, .is_frozen = true}, false, false},
        {{.version = &save, .made_ms = 3600001}, {.version = &save}, false, true},
        {{.version = &other}, {.version = &save}, false, true},
        {{.version = &deletion}, {.version = &save}, false, true},
        {{.version = &upgraded}, {.version = &save}, false, false},
        {{.version = &save, .settles = true}, {.version = &save}, false, false},
        {{.version = &save, .settles = true}, {.version = &save, .is_refused = true}, true, true},
        {{.version = &save}, {.version = &deletion}, false, false},
        {{.version = &death}, {.version = &save, .parent = &save}, true, true},
        {{.version = &death}, {.version = &save, .parent = &other}, false, false},
        {{.version = &death}, {.version = &save, .settles = true}, false, false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        require(saveslot_supersedes(cases[i].later, cases[i].earlier, true) ==
                        cases[i].with_milestones &&
                    saveslot_supersedes(cases[i].later, cases[i].earlier, false) ==
                        cases[i].without,
                "case %zu", i);
    }
}

TEST(a_choice_replaces_the_head_only_if_that_was_among_its_sides)
{
    const char *const settled[] = {"6-0", "5-0"};
    struct sending choice = {
        .change = {.version = &(saveslot_version){OURS}, .parent = helds[1], .settles = true},
        .parent_was_head = true,
        .settled = settled,
        .settled_count = 2,
        .head = "6-0"};
    ck_assert_str_eq(saveslot_base_for(&choice), "6-0");
    choice.head = "7-0";
    ck_assert_str_eq(saveslot_base_for(&choice), "5-0");
    ck_assert(saveslot_policy_for(&choice, SAVESLOT_OVERWRITE) == SAVESLOT_KEEP_BOTH);
}

TEST(a_refused_upload_is_tried_daily_and_retries_back_off_to_two_minutes)
{
    struct room room = {100, 100, 1};
    ck_assert(!saveslot_may_fit_now("too_large", room, (struct room){100, 900, 1}, 1000));
    ck_assert(saveslot_may_fit_now("too_large", room, room, 86400001));
    ck_assert(saveslot_backoff_ms(0) == 1000 && saveslot_backoff_ms(1000) == 120000);
}
