/* Updates that are numbered in a series, and so can be sent twice. */
#include "tests/api/steps.h"

#include <sodium.h>

#define DAY_MS "86400000"

static const char *new_series(void)
{
    return textf("%08x-%04x-4000-8000-%012x", randombytes_random(), randombytes_uniform(0x10000),
                 randombytes_random());
}

/* `range` is the rest of "series", and `items` the rest of the body. */
static struct reply send_range(struct caller player, const char *id, const char *range,
                               const char *items)
{
    return expect(report(player, textf("{'series': {'id': '%s', %s}, %s}", id, range, items)), 200);
}

static struct reply send_alone(struct caller player, const char *more, const char *items)
{
    return send_range(player, new_series(), textf("'first': 1, 'last': 1%s", more), items);
}

static void expect_stats(struct caller player, const char *stats)
{
    expect_json(call(player, "POST /v1/progress/snapshot", .json = "{}"), 200,
                textf("{'stats': {%s}}", stats));
}

TEST(a_request_applies_only_at_the_mark_and_a_repeat_tells_what_it_unlocked)
{
    struct caller player = new_adventurer();
    const char *id = new_series();
    const char *kills = "'stats': [{'name': 'kills', 'add': 1000, 'times': 2}]";
    for (int i = 0; i < 2; i++)
        expect_json(send_range(player, id, "'first': 1, 'last': 2", kills), 200,
                    "{'unlocked': ['slayer'], 'series': {'mark': 2}}");
    expect_json(send_range(player, id, "'first': 4, 'last': 5", kills), 200,
                "{'series': {'mark': 2}}");
    expect_json(send_range(player, id, "'first': 2, 'last': 3", kills), 200,
                "{'series': {'mark': 2}}");
    expect_json(send_range(player, id, "'first': 4, 'last': 5, 'may_skip': true", kills), 200,
                "{'series': {'mark': 5}}");
    expect_json(send_range(player, id, "'first': 1, 'last': 2, 'may_skip': true", kills), 200,
                "{'series': {'mark': 5}}");
    expect_json(call(player, "POST /v1/progress/snapshot", .json = textf("{'series': ['%s']}", id)),
                200, "{'marks': [5], 'stats': {'kills': {'': 2000}}}");
}

TEST(of_a_request_that_has_grown_only_the_rest_applies)
{
    struct caller player = new_guest();
    const char *id = new_series();
    send_range(player, id, "'first': 1, 'last': 2",
               "'stats': [{'name': 'gold', 'set': 5}, {'name': 'gold', 'add': 100}]");
    send_range(player, id, "'first': 1, 'last': 4",
               "'stats': [{'name': 'gold', 'set': 5}, {'name': 'gold', 'add': 200, 'times': 2},"
               " {'name': 'gold', 'add': 10}]");
    expect_stats(player, "'gold': {'': 215}");
}

TEST(a_series_that_two_players_share_counts_once)
{
    struct caller player = new_guest(), other = new_guest();
    const char *id = new_series(), *one = "'stats': [{'name': 'gold', 'add': 1}]";
    send_range(player, id, "'first': 1, 'last': 1", one);
    send_range(other, id, "'first': 1, 'last': 1", one);
    send_range(other, id, "'first': 2, 'last': 2", one);
    expect_stats(other, "'gold': {'': 1}");
}

TEST(an_item_that_breaks_a_rule_is_left_out_and_a_sum_stops_at_its_bound)
{
    struct caller player = new_adventurer();
    expect_json(send_alone(player, "",
                           "'stats': [{'name': 'kills', 'add': 501}, {'name': 'kills', 'add': 7},"
                           " {'name': 'potions', 'add': 200, 'times': 20}], 'unlock': ['slayer']"),
                200,
                "{'refused': [{'pointer': '/stats/0', 'applied': 0}, {'pointer': '/stats/2',"
                " 'applied': 9}, {'pointer': '/unlock/0', 'code': 'invalid_update'}]}");
    expect_stats(player, "'kills': {'': 7}, 'potions': {'': 93}");
}

TEST(a_call_moves_a_stat_by_no_more_than_ten_thousand_changes)
{
    const char *item = "{'name': 'kills', 'add': 5000000, 'times': 10000}";
    expect_json(send_alone(new_adventurer(), "", textf("'stats': [%s, %s]", item, item)), 200,
                "{'stats': [{'value': 5000000}], 'refused': [{'pointer': '/stats/1'}]}");
}

TEST(the_later_choice_wins_and_one_made_after_seeing_a_value_beats_it)
{
    struct caller player = new_guest();
    const char *old = "'stats': [{'name': 'chapter', 'set': 3, 'age_ms': 60000}],"
                      " 'settings': {'music': 3, 'speed': 3}";
    expect(report(player, "{'stats': [{'name': 'chapter', 'set': 9}]}"), 200);
    expect(call(player, "PATCH /v1/settings", .json = "{'music': 9}"), 200);
    expect_json(send_alone(player, ", 'settings_age_ms': 60000", old), 200,
                "{'stats': [{'value': 9}]}");
    struct reply seen = call(player, "POST /v1/progress/snapshot", .json = "{}");
    expect_json(seen, 200, "{'settings': {'music': 9, 'speed': 3}}");

    send_alone(player,
               textf(", 'settings_age_ms': 60000, 'not_before_ms': %.0f",
                     json_number_value(json_at(seen.json, "now_ms"))),
               old);
    expect_json(call(player, "POST /v1/progress/snapshot", .json = "{}"), 200,
                "{'stats': {'chapter': {'': 3}}, 'settings': {'music': 3}}");
}

TEST(points_from_a_period_that_has_ended_count_for_all_time_only)
{
    struct caller player = new_adventurer();
    send_alone(player, ", 'offer_of': 'a', 'includes': []",
               "'stats': [{'name': 'kills', 'add': 40, 'age_ms': " DAY_MS "},"
               " {'name': 'kills', 'offer': 300}, {'name': 'kills', 'add': 2}]");
    expect_json(call(player, "GET /v1/leaderboards/slayers"), 200, "{'me': {'value': 342}}");
    expect_json(call(player, "GET /v1/leaderboards/daily"), 200, "{'me': {'value': 2}}");
    expect_json(call(player, "GET /v1/leaderboards/daily?period=previous"), 200, "{'me': null}");
}

/* `includes` is what the list holds, and `item` the rest of one stat's item. */
static struct reply offer(struct caller player, const char *of, const char *includes,
                          const char *item)
{
    return send_alone(player, textf(", 'offer_of': '%s', 'includes': [%s]", of, includes),
                      textf("'stats': [{'times': 10000, %s}]", item));
}

static void merge_into(struct caller account, struct caller guest)
{
    expect(sign_in(shared_server(),
                   textf("{'game': '%s', 'device_key': '%s', 'pairing_code': '%s', 'merge': true}",
                         account.game, guest.device_key,
                         field(call(account, "POST /v1/pairing-codes"), "pairing_code"))),
           201);
}

TEST(of_several_devices_offers_the_latest_counts_once)
{
    struct caller player = new_adventurer();
    offer(player, "a", "", "'name': 'coins', 'offer': 600, 'seen_ms': 1");
    report(player, "{'stats': [{'name': 'coins', 'add': 10}]}");
    offer(player, "a", "", "'name': 'coins', 'offer': 500, 'seen_ms': 3");
    expect_json(offer(player, "a", "", "'name': 'coins', 'offer': 590, 'seen_ms': 2"), 200,
                "{'stats': [{'value': 510}]}");
    expect_json(offer(player, "a", "", "'name': 'gems_bought', 'offer': 9"), 200,
                "{'refused': [{'pointer': '/stats/0'}]}");
}

TEST(offers_of_different_lost_players_add_up_in_a_merge_and_of_one_count_once)
{
    struct caller account = new_adventurer(), guest = new_guest_of(shared_server(), account.game);
    offer(account, "b", "", "'name': 'potions', 'offer': 9, 'seen_ms': 1");
    offer(guest, "b", "", "'name': 'potions', 'offer': 8, 'seen_ms': 2");
    offer(guest, "c", "", "'name': 'potions', 'offer': 13");
    merge_into(account, guest);
    offer(account, "c", "", "'name': 'potions', 'offer': 13");
    expect_stats(account, "'potions': {'': 18}"); /* the default of 3, and gains of 5 and 10 */
}

static const struct {
    const char *operation;
    int result;
} offered_operations[] = {{"add", 12}, {"set", 7}, {"max", 7}, {"min", 5}};

TEST_EACH(an_offered_value_merges_as_its_stat_would_have, offered_operations)
{
    struct caller account = new_adventurer(), guest = new_guest_of(shared_server(), account.game);
    const char *item = textf("'name': 'x', 'operation': '%s'", offered_operations[row].operation);
    offer(account, "b", "", textf("%s, 'offer': 5", item));
    offer(guest, "c", "", textf("%s, 'offer': 7", item));
    merge_into(account, guest);
    expect_stats(account, textf("'x': {'': %d}", offered_operations[row].result));
}

TEST(an_offer_that_is_made_again_undoes_no_later_set)
{
    struct caller player = new_adventurer();
    const char *chapter = "'name': 'chapter', 'offer': 9, 'operation': 'set'";
    offer(player, "a", "", chapter);
    report(player, "{'stats': [{'name': 'chapter', 'set': 2}]}");
    expect_json(offer(player, "a", "", chapter), 200, "{'stats': [{'value': 2}]}");
    /* Another device saw the same value later. */
    expect_json(offer(player, "a", "", textf("%s, 'seen_ms': 5", chapter)), 200,
                "{'stats': [{'value': 2}]}");
}

static const bool is_offer_first[] = {false, true};

TEST_EACH(an_update_counts_alone_or_in_an_offer_but_not_both, is_offer_first)
{
    struct caller account = new_adventurer(), guest = new_guest_of(shared_server(), account.game);
    const char *id = new_series();
    const char *held = textf("{'id': '%s', 'mark': 1, 'first': 1, 'stats': [{'value': 4}]}", id);
    for (int i = 0; i < 2; i++) {
        if (i == is_offer_first[row])
            send_range(account, id, "'first': 1, 'last': 2",
                       "'stats': [{'name': 'coins', 'add': 8, 'times': 2}]");
        else
            offer(guest, "a", held, "'name': 'coins', 'offer': 4");
    }
    merge_into(account, guest);
    expect_stats(account, "'coins': {'': 8}");
}

/* After a restore, the server may lack only a device's key, and still have its player. */
TEST(a_player_whom_the_server_still_has_is_not_added_again)
{
    struct caller account = new_adventurer(), guest = new_guest_of(shared_server(), account.game);
    const char *own = textf("%.13s", field(call(account, "GET /v1/me"), "id"));
    slay(account, "", 90);
    offer(guest, own, "", "'name': 'kills', 'offer': 100");
    slay(guest, "", 5);
    merge_into(account, guest);
    offer(account, own, "", "'name': 'kills', 'offer': 110");
    expect_stats(account, "'kills': {'': 95}");
}

static const char *const bad_includes[] = {
    "'includes': []", "'offer_of': 'a', 'includes': [7]",
    "'offer_of': 'a', 'includes': [{'id': 'x', 'mark': 1}]",
    "'offer_of': 'a', 'includes': [{'id': 'ID', 'mark': 0}]",
    "'offer_of': 'a', 'includes': [{'id': 'ID', 'mark': 1, 'stats': [{'value': 'x'}]}]"};

TEST_EACH(an_offer_with_a_faulty_list_is_refused, bad_includes)
{
    const char *body =
        textf("{'series': {'id': 'ID', 'first': 1, 'last': 1, %s}}", bad_includes[row]);
    expect_problem(report(new_adventurer(), text_replace(body, "ID", new_series())), 400,
                   "invalid_field");
}

TEST(what_is_not_defined_waits_until_it_is)
{
    struct caller player = guest_under("{'strict': true}");
    for (int i = 0; i < 2; i++)
        expect_json(send_alone(player, "",
                               "'stats': [{'name': 'runes', 'add': 4}], 'unlock': ['dlc', 'hard']"),
                    200, "{'refused': [{'code': 'not_defined'}, {}, {}], 'unlocked': []}");
    expect(manage(player.game, "PUT", "",
                  "{'strict': true, 'stats': {'runes': {}}, 'achievements': {'dlc': {},"
                  " 'hard': {'when': [{'stat': 'runes', 'at_least': 9}]}}}"),
           200);
    expect_stats(player, "'runes': {'': 8}");
    ck_assert(json_is_string(json_at(achievement(player, "dlc").json, "unlocked_at")));
    expect_json(achievement(player, "hard"), 200, "{'unlocked_at': null}");
}

TEST(a_request_that_was_applied_under_a_key_only_moves_the_mark)
{
    struct caller player = new_guest();
    const char *one = "'stats': [{'name': 'gold', 'add': 1}]";
    expect(call(player, "POST /v1/progress", .json = textf("{%s}", one),
                .headers = {"Idempotency-Key: old/7"}),
           200);
    expect_json(send_alone(player, ", 'unless_key': 'old/7'", one), 200, "{'series': {'mark': 1}}");
    send_alone(player, ", 'unless_key': 'old/8'", one);
    expect_stats(player, "'gold': {'': 2}");
}

TEST(a_merge_keeps_the_better_of_a_stat_that_was_never_added_to)
{
    struct caller account =
        guest_under("{'stats': {'ruled': {'total': 'sum'}}, 'leaderboards': {'daily': {'stat': "
                    "'best', 'reset': 'daily'}},"
                    " 'achievements': {'800': {'when': [{'stat': 'best', 'at_least': 800}]}}}");
    struct caller guest = new_guest_of(shared_server(), account.game);
    const char *items = "{'stats': [{'name': 'best', 'max': N}, {'name': 'lap', 'min': N},"
                        " {'name': 'level', 'set': N}, {'name': 'ruled', 'max': N},"
                        " {'name': 'gold', 'set': 1}, {'name': 'gold', 'add': N}]}";
    expect(report(account, text_replace(items, "N", "500")), 200);
    expect(report(guest, text_replace(items, "N", "400")), 200);
    struct reply code = expect(call(account, "POST /v1/pairing-codes"), 201);
    expect(sign_in(shared_server(),
                   textf("{'game': '%s', 'device_key': '%s', 'pairing_code': '%s', 'merge': true}",
                         account.game, guest.device_key, field(code, "pairing_code"))),
           201);
    expect_stats(account, "'best': {'': 500}, 'lap': {'': 400}, 'level': {'': 500},"
                          " 'ruled': {'': 900}, 'gold': {'': 902}");
    expect_json(call(account, "GET /v1/leaderboards/daily"), 200, "{'me': {'value': 500}}");
    expect_json(achievement(account, "800"), 200, "{'unlocked_at': null}");
}

TEST(a_malformed_series_is_refused_with_its_cause)
{
    struct caller player = new_guest();
    expect_problem(report(player, "{'series': {'id': 'x', 'first': 1, 'last': 1}}"), 400,
                   "invalid_field");
    expect_problem(
        report(player, textf("{'series': {'id': '%s', 'first': 2, 'last': 1}}", new_series())), 400,
        "invalid_field");
    expect_problem(report(player, "{'settings': {}}"), 400, "unknown_field");
    expect_problem(report(player, "{'stats': [{'name': 'a', 'add': 1, 'times': 2}]}"), 400,
                   "unknown_field");
}
