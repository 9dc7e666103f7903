/* Stats and their rules, journals, settings, and progress that travels with a save. */
#include "tests/api/steps.h"

static struct reply change(struct caller player, const char *name, const char *operation)
{
    return report(player, textf("{'stats': [{'name': '%s', %s}]}", name, operation));
}

static struct reply stats(struct caller player)
{
    return expect(call(player, "GET /v1/stats"), 200);
}

TEST(each_character_has_their_own_stats_and_totals_follow_each_stats_rule)
{
    struct caller player = new_adventurer();
    const char *characters[] = {"wizard", "elf", "monk", "thief", "knight", "bard"};
    const char *names[] = {"kills",         "nests",        "deaths",      "seconds_played",
                           "loot",          "potions",      "spells_cast", "doors_opened",
                           "deepest_level", "time_to_level"};
    for (size_t i = 0; i < COUNT(characters); i++)
        for (size_t j = 0; j < COUNT(names); j++)
            expect(
                change(player, names[j], textf("'scope': '%s', 'set': %zu", characters[i], i + 4)),
                200);
    expect_json(stats(player), 200,
                "{'stats': {'kills': {'total': 39, 'scopes': {'wizard': 4, 'bard': 9}},"
                " 'deepest_level': {'total': 9}, 'time_to_level': {'total': 4}}}");
}

TEST(the_four_operations_apply_in_order_from_the_default)
{
    struct caller player = new_adventurer();
    expect_json(stats(player), 200, "{'stats': {'potions': {'total': 3}}}");
    expect_json(change(player, "potions", "'add': -1"), 200,
                "{'stats': [{'name': 'potions', 'scope': null, 'value': 2}], 'unlocked': []}");
    expect(report(player, "{'stats': [{'name': 'new', 'min': 9}, {'name': ' new ', 'add': 1},"
                          " {'name': 'new', 'max': 7}, {'name': 'new', 'min': 8.5}]}"),
           200);
    expect_json(stats(player), 200, "{'stats': {'new': {'total': 8.5}}}");
}

TEST(values_are_exact_and_overflow_is_refused)
{
    struct caller player = new_guest();
    expect(change(player, "big", "'set': 9223372036854775806"), 200);
    assert_contains(change(player, "big", "'add': 1").body.data, "9223372036854775807");
    expect_problem(change(player, "big", "'add': 1"), 422, "invalid_update");
    expect_problem(change(player, "big", "'scope': 'another', 'add': 1"), 422, "invalid_update");
    expect(change(player, "small", "'add': 0.1"), 200);
    expect_json(change(player, "small", "'add': 0.2000001"), 200, "{'stats': [{'value': 0.3}]}");
}

static const char *const refused_items[] = {
    "{'name': 'kills', 'add': -1}",
    "{'name': 'kills', 'set': 0}",
    "{'name': 'kills', 'add': 501}",
    "{'name': 'potions', 'add': -4}",
    "{'name': 'potions', 'max': 100}",
    "{'name': 'gems_bought', 'add': 1}",
    "{'name': 'loot'}",
    "{'name': 'loot', 'add': 1, 'set': 1}",
    "{'name': 'loot', 'add': '1'}",
    "{'name': 'loot', 'add': 1e300}",
    "{'name': '', 'add': 1}",
    "{'add': 1}",
    "3",
};

TEST_EACH(a_refused_item_is_pointed_at_and_nothing_applies, refused_items)
{
    struct caller player = new_adventurer();
    struct reply before = stats(player);
    expect_json(
        report(player,
               textf("{'unlock': ['secret_exit'], 'stats': [{'name': 'kills', 'add': 1}, %s]}",
                     refused_items[row])),
        422, "{'code': 'invalid_update', 'pointer': '/stats/1'}");
    expect_body(stats(player), 200, before.body);
    expect_json(achievement(as_operator(player), "secret_exit"), 200, "{'unlocked_at': null}");
}

TEST(only_an_operator_changes_a_server_only_stat_and_a_strict_game_needs_definitions)
{
    expect(change(as_operator(new_adventurer()), "gems_bought", "'add': 5"), 200);
    struct caller player = guest_under("{'strict': true, 'stats': {'kills': {}}}");
    expect(change(player, "kills", "'add': 1"), 200);
    assert_contains(field(expect(change(player, "kils", "'add': 1"), 422), "detail"), "kils");
    expect_problem(change(player, "kills", "'ad': 1"), 400, "unknown_field");
}

TEST(rows_and_items_are_limited)
{
    struct caller player = guest_under("{'limits': {'progress_rows': 2}}");
    slay(player, "elf", 1);
    expect(report(player, "{'journal': [{'name': 'j', 'entry': 'e', 'state': 'new'}]}"), 200);
    expect_problem(change(player, "third", "'add': 1"), 422, "invalid_update");
    const char *item = "{'name':'kills','scope':'elf','add':1}";
    const char *items = textf("%s%s", text_repeat(textf("%s,", item), 999), item);
    expect(report(player, textf("{'stats': [%s]}", items)), 200);
    expect_problem(report(player, textf("{'stats': [%s,%s]}", items, item)), 413, "too_large");
    expect_json(stats(player), 200, "{'stats': {'kills': {'total': 1001}}}");
}

static void add_one(size_t index, void *context)
{
    slay(*(struct caller *)context, index % 2 ? "elf" : "wizard", 1);
}

TEST(concurrent_adds_lose_nothing)
{
    struct caller player = new_adventurer();
    race(64, add_one, &player);
    expect_json(stats(player), 200, "{'stats': {'kills': {'total': 64}}}");
    expect_json(call(player, "GET /v1/leaderboards/slayers"), 200, "{'me': {'value': 64}}");
}

TEST(an_increment_whose_reply_was_lost_counts_once)
{
    struct caller player = new_adventurer();
    for (int i = 0; i < 3; i++)
        expect_json(call(player, "POST /v1/progress", .headers = {"Idempotency-Key: pc/1"},
                         .json = i ? "{'stats': [{'add': 5.0, 'name': 'kills'}]}"
                                   : "{'stats':[{'name':'kills','add':5}]}"),
                    200, "{'stats': [{'value': 5}]}");
    expect_json(change(pair_device(player, "Deck"), "kills", "'add': 3"), 200,
                "{'stats': [{'value': 8}]}");
}

static struct reply save_with_kills(struct caller player, const char *fields, int kills,
                                    const char *key)
{
    const char *manifest = textf("{%s, 'files': [{'path': 'save', 'part': 'p'}],"
                                 " 'updates': {'stats': [{'name': 'kills', 'add': %d}]}}",
                                 fields, kills);
    return call(player, "POST /v1/slots/a/versions",
                .body = multipart(manifest, PARTS({"p", bytes_of("save")})),
                .headers = {MULTIPART, textf("Idempotency-Key: %s", key)});
}

TEST(a_save_and_its_progress_commit_together_and_every_success_counts_once)
{
    struct caller player = new_adventurer();
    expect_json(save_with_kills(player, "'label': 'x'", 501, "a"), 422,
                "{'pointer': '/updates/stats/0'}");
    ck_assert_str_eq(slot_names(player), "");
    expect_json(save_with_kills(player, "'label': 'x'", 1, "b"), 201,
                "{'updates': {'stats': [{'value': 1}]}}");
    expect(save_with_kills(player, "'label': 'x'", 1, "b"), 201);
    expect(save_with_kills(player, "'label': 'x'", 2, "b"), 422);
    expect(save_with_kills(player, "'label': 'x'", 10, "c"), 200);
    expect(save_with_kills(player, "'label': 'stale'", 400, "d"), 428);
    expect(save_with_kills(player, "'on_conflict': 'keep'", 100, "e"), 202);

    expect(call(player, "DELETE /v1/slots/a?base=1&resolves=2&purge=true"), 204);
    expect_json(stats(player), 200, "{'stats': {'kills': {'total': 111}}}");
}

static struct reply note(struct caller player, const char *entry, const char *state)
{
    return report(player, textf("{'journal': [{'name': 'spells', 'entry': '%s', 'state': '%s'}]}",
                                entry, state));
}

TEST(a_journal_entry_only_moves_forward)
{
    struct caller player = new_adventurer();
    expect_json(note(player, "fire", "new"), 200, "{'discovered': [{'entry': 'fire'}]}");
    expect_json(note(player, "fire", "new"), 200, "{'discovered': []}");
    expect(note(player, "fire", "seen"), 200);
    expect(note(player, "ice", "seen"), 200);
    expect_json(note(player, "ice", "new"), 200, "{'discovered': []}");
    expect(note(player, "wind", "new"), 200);
    expect_json(note(player, "wind", "forgotten"), 422, "{'pointer': '/journal/0'}");
    expect_json(call(player, "GET /v1/journals"), 200,
                "{'journals': {'spells': {'fire': 'seen', 'ice': 'seen', 'wind': 'new'}}}");
}

static struct reply set(struct caller player, const char *patch)
{
    return call(player, "PATCH /v1/settings", .json = patch);
}

TEST(two_devices_settings_both_survive_over_the_defaults)
{
    struct caller pc = new_adventurer();
    expect_json(call(pc, "GET /v1/settings"), 200, "{'settings': {'music': true}}");
    expect(set(pc, "{'music': false, 'keys': {'jump': 'w'}, 'seed': 18446744073709551615}"), 200);
    struct reply both = expect_json(
        set(pair_device(pc, "Deck"), "{'language': 'ja'}"), 200,
        "{'settings': {'music': false, 'language': 'ja', 'keys': {'jump': 'w', 'fire': 'x'}}}");
    assert_contains(both.body.data, "18446744073709551615");
    expect_json(set(pc, "{'music': null, 'keys': {'jump': null}}"), 200,
                "{'settings': {'music': true, 'language': 'ja', 'keys': {'jump': 'space'}}}");
}

TEST(settings_are_bounded_in_size_and_depth)
{
    struct caller player = new_guest();
    expect(set(player, textf("{'a': '%s'}", text_repeat("x", 40 * KIB))), 200);
    expect_problem(set(player, textf("{'b': '%s'}", text_repeat("x", 40 * KIB))), 413, "too_large");
    expect(set(player, textf("%s1%s", text_repeat("{'a':", 40), text_repeat("}", 40))), 413);
    expect(set(player, "[]"), 400);
}

TEST(the_slot_list_tells_a_device_when_progress_has_changed)
{
    struct caller player = new_adventurer();
    struct reply list = call(player, "GET /v1/slots");
    const char *condition = textf("If-None-Match: %s", header(list, "etag"));
    const struct request changes[] = {
        {"POST /v1/progress", .json = "{'stats': [{'name': 'kills', 'add': 1}]}"},
        {"POST /v1/progress", .json = "{'unlock': ['secret_exit']}"},
        {"PATCH /v1/settings", .json = "{'music': false}"},
    };
    for (size_t i = 0; i < COUNT(changes); i++) {
        const char *before = header(list, "save-progress");
        ck_assert_pstr_eq(header(call(player, "GET /v1/slots"), "save-progress"), before);
        expect(http_call(player, &changes[i]), 200);
        list = expect(call(player, "GET /v1/slots", .headers = {condition}), 304);
        ck_assert_str_ne(header(list, "save-progress"), before);
    }
}

TEST(merging_a_guest_unites_their_progress_with_the_accounts)
{
    struct caller guest = new_adventurer();
    const char *name = unique_name();
    const char *in_game = textf(", 'game': '%s'", guest.game);
    struct caller account = signed_in(guest, sign_up(shared_server(), name, in_game));
    slay(account, "elf", 500);
    slay(guest, "elf", 500);
    expect(change(account, "time_to_level", "'scope': 5, 'min': 90"), 200);
    expect(change(guest, "time_to_level", "'scope': '5', 'min': 70"), 200);
    expect(note(account, "fire", "new"), 200);
    expect(note(guest, "fire", "seen"), 200);
    expect(report(guest, "{'unlock': ['secret_exit']}"), 200);

    const char *joining = textf("%s, 'device_key': '%s'", in_game, guest.device_key);
    expect_problem(sign_in_as(shared_server(), name, PASSWORD, joining), 409, "guest_has_data");
    expect(sign_in_as(shared_server(), name, PASSWORD, textf("%s, 'merge': true", joining)), 201);
    expect_json(stats(account), 200,
                "{'stats': {'kills': {'total': 1000}, 'time_to_level': {'total': 70}}}");
    expect_json(call(account, "GET /v1/journals"), 200,
                "{'journals': {'spells': {'fire': 'seen'}}}");
    expect_json(achievement(account, "secret_exit"), 200, "{'rarity': 1}");
    ck_assert_str_ne(field(achievement(account, "slayer"), "unlocked_at"), "null");
    expect_json(call(account, "GET /v1/leaderboards/slayers"), 200,
                "{'entries': [{'value': 1000}]}");
}
