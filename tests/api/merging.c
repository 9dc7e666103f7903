/* A guest signs in to an account, and keeps their saves. */
#include "tests/api/steps.h"

struct pair {
    const char *username;
    struct caller account;
    struct caller guest;
};

static struct pair account_and_guest(void)
{
    struct pair pair = {.username = unique_name(), .guest = new_guest()};
    pair.account =
        signed_in(anonymous(shared_server()), sign_up(shared_server(), pair.username, ""));
    return pair;
}

static struct reply join(struct pair pair, const char *merge)
{
    return sign_in_as(shared_server(), pair.username, PASSWORD,
                      textf(", 'device_key': '%s', 'merge': %s", pair.guest.device_key, merge));
}

TEST(a_guest_with_saves_is_not_left_behind_unawares)
{
    struct pair pair = account_and_guest();
    expect(put(pair.guest, "a", "guest"), 201);
    const char *key = textf("'device_key': '%s'", pair.guest.device_key);
    const char *code = field(call(pair.account, "POST /v1/pairing-codes"), "pairing_code");
    const char *other_name = unique_name();

    expect_problem(join(pair, "false"), 409, "guest_has_data");
    expect_problem(sign_up(shared_server(), other_name, textf(", %s", key)), 409, "guest_has_data");
    expect_problem(sign_in(shared_server(), textf("{%s, 'pairing_code': '%s'}", key, code)), 409,
                   "guest_has_data");
    expect_text(load(pair.guest, "a"), "guest");

    /* The refusals used up neither the name nor the code. */
    expect(sign_up(shared_server(), other_name, ""), 201);
    expect(sign_in(shared_server(), textf("{%s, 'pairing_code': '%s', 'merge': true}", key, code)),
           201);
    expect_text(load(pair.account, "a"), "guest");
}

TEST(a_guest_with_nothing_just_signs_in)
{
    struct pair pair = account_and_guest();
    ck_assert_str_eq(field(join(pair, "false"), "player.id"), pair.account.id);
    ck_assert_str_eq(sql_about(pair.guest, "SELECT count(*) FROM vaults WHERE id = $player"), "0");
}

TEST(merging_moves_slots_with_their_history_and_revs)
{
    struct pair pair = account_and_guest();
    struct caller other_device = pair_device(pair.guest, "Phone");
    struct bytes large = random_bytes(1, 2 * MIB + 1);
    expect(put(pair.account, "pc", "same bytes"), 201);
    struct reply first = expect(put_bytes(pair.guest, "deck", large), 201);
    struct reply second = advance(pair.guest, "deck", "", "same bytes");
    const char *old_list = header(call(pair.account, "GET /v1/slots"), "etag");

    struct caller merged = signed_in(pair.guest, join(pair, "true"));
    ck_assert_str_eq(merged.id, pair.account.id);
    ck_assert_str_eq(slot_names(merged), "deck,pc");
    ck_assert_str_ne(header(call(merged, "GET /v1/slots"), "etag"), old_list);
    expect_body(load_file(merged, "deck", rev(first), "save"), 200, large);
    expect(put(merged, textf("deck?base=%s", rev(second)), "plays on"), 200);
    expect_json(call(merged, "GET /v1/me"), 200, "{'usage': {'slots': 2}}");
    ck_assert_int_gt(stored_bytes(merged), (long long)large.size);
    expect(call(other_device, "GET /v1/me"), 401);
    ck_assert_str_eq(
        field(sign_in(shared_server(), textf("{'device_key': '%s'}", pair.guest.device_key)),
              "player.id"),
        pair.account.id);
}

TEST(a_name_that_both_have_becomes_a_conflict)
{
    struct pair pair = account_and_guest();
    struct reply head = expect(put(pair.account, "a", "account"), 201);
    expect(put(pair.guest, "a", "guest 1"), 201);
    advance(pair.guest, "a", "", "guest 2");

    expect(join(pair, "true"), 201);
    expect_json(call(pair.account, "GET /v1/slots"), 200,
                textf("{'slots': [{'rev': '%s', 'conflicts': 1}]}", rev(head)));
    struct reply versions = list_versions(pair.account, "a");
    ck_assert_str_eq(fields(versions, "versions", "conflict"), "true,false,false");
    expect_text(load_file(pair.account, "a", field(versions, "versions.0.rev"), "save"), "guest 2");
    expect_text(load_file(pair.account, "a", field(versions, "versions.1.rev"), "save"), "guest 1");
    expect_text(load(pair.account, "a"), "account");
}

TEST(a_deleted_slot_on_one_side_does_not_hide_the_others_save)
{
    struct pair pair = account_and_guest();
    const char *names[] = {"a", "b"};
    for (size_t i = 0; i < COUNT(names); i++) {
        expect(put(pair.account, names[i], "account"), 201);
        expect(put(pair.guest, names[i], "guest"), 201);
    }
    expect(call(pair.account, "DELETE /v1/slots/a?base=1"), 204);
    expect(call(pair.guest, "DELETE /v1/slots/b?base=1"), 204);

    expect(join(pair, "true"), 201);
    ck_assert_str_eq(slot_names(pair.account), "a,b");
    const char *newest = field(list_versions(pair.account, "a"), "versions.0.rev");
    expect_text(load_file(pair.account, "a", newest, "save"), "guest");
    expect_text(load(pair.account, "b"), "account");
}

static void age_delete(struct caller player, int days)
{
    sql_about(player, textf("UPDATE slots SET deleted_at = deleted_at - interval '%d days'"
                            " WHERE owner_id = $player",
                            days));
    server_maintain(shared_server());
}

static const int days_since_the_accounts_delete[] = {29, 31};

TEST_EACH(a_slot_that_both_deleted_expires_30_days_after_the_later_delete,
          days_since_the_accounts_delete)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a", "account"), 201);
    expect(call(pair.account, "DELETE /v1/slots/a?base=1"), 204);
    age_delete(pair.account, days_since_the_accounts_delete[row]);
    expect(put(pair.guest, "a", "guest"), 201);
    expect(call(pair.guest, "DELETE /v1/slots/a?base=1"), 204);
    expect(join(pair, "true"), 201);

    age_delete(pair.account, 29);
    expect_text(load_file(pair.account, "a", "3", "save"), "guest");
    age_delete(pair.account, 2);
    expect(load_file(pair.account, "a", "3", "save"), 410);
}

TEST(packed_history_survives_a_merge_with_the_same_content_packed_the_other_way)
{
    struct pair pair = account_and_guest();
    struct bytes one = random_text(1, 64 * KIB);
    struct bytes two = random_edit(2, one, 5);
    advance(pair.account, "pc", "", one.data);
    advance(pair.account, "pc", "", two.data);
    advance(pair.guest, "deck", "", two.data);
    advance(pair.guest, "deck", "", one.data);
    server_maintain(shared_server());

    expect(join(pair, "true"), 201);
    expect(call(pair.account, "DELETE /v1/slots/pc?base=2&purge=true"), 204);
    server_maintain(shared_server());
    expect_body(load_file(pair.account, "deck", "1", "save"), 200, two);
    expect_body(load_file(pair.account, "deck", "2", "save"), 200, one);
}

TEST(a_wrong_password_merges_nothing)
{
    struct pair pair = account_and_guest();
    expect(put(pair.guest, "a", "guest"), 201);
    expect(sign_in_as(shared_server(), pair.username, "not the password",
                      textf(", 'device_key': '%s', 'merge': true", pair.guest.device_key)),
           401);
    expect_text(load(pair.guest, "a"), "guest");
    ck_assert_str_eq(slot_names(pair.account), "");
}

TEST(one_account_is_never_merged_into_another)
{
    struct pair pair = account_and_guest();
    const char *name = unique_name();
    expect(put(pair.guest, "a", "theirs"), 201);
    expect(call(pair.guest, "PUT /v1/me/credentials",
                .json = textf("{'username': '%s', 'password': '" PASSWORD "'}", name)),
           200);

    ck_assert_str_eq(slot_names(signed_in(pair.guest, join(pair, "true"))), "");
    expect_text(load(signed_in(pair.guest, sign_in_as(shared_server(), name, PASSWORD, "")), "a"),
                "theirs");
}

TEST(a_merge_may_pass_the_quota_rather_than_lose_a_save_and_can_still_be_settled)
{
    const char *game = new_game("{'limits': {'stored_bytes': 15000}}");
    const char *in_game = textf(", 'game': '%s'", game);
    const char *name = unique_name();
    struct caller guest = new_guest_of(shared_server(), game);
    struct caller account = signed_in(guest, sign_up(shared_server(), name, in_game));
    expect(put_bytes(account, "a", random_bytes(1, 10000)), 201);
    expect(put_bytes(guest, "a", random_bytes(2, 10000)), 201);

    expect(sign_in_as(shared_server(), name, PASSWORD,
                      textf("%s, 'device_key': '%s', 'merge': true", in_game, guest.device_key)),
           201);
    expect(post(account, "a", "{'base': 1, 'from': {'version': 2}, 'resolves': [2]}"), 201);
    expect_body(load(account, "a"), 200, random_bytes(2, 10000));
}

TEST(a_merge_is_no_way_back_into_a_permadeath_run)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a", "ordinary"), 201);
    advance(pair.guest, "a", "&permadeath=true", "before the trap");
    advance(pair.guest, "a", "", "nearly dead");
    expect(join(pair, "true"), 201);
    ck_assert_str_eq(history(pair.account, "a"), "3,1");
    expect_problem(post(pair.account, "a", "{'base': 1, 'from': {'version': 2}}"), 403,
                   "permadeath");
}

TEST(a_guests_dead_run_stays_dead_after_a_merge)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a", "account"), 201);
    expect(put(pair.account, "a?base=1", "account, later"), 200);
    const char *dead = rev(put(pair.guest, "a?permadeath=true", "the run"));
    expect(call(pair.guest, "DELETE /v1/slots/a?base=1"), 204);
    expect(put(pair.guest, "b", "something to merge"), 201);
    expect(join(pair, "true"), 201);
    expect_problem(put(pair.account, textf("a?base=%s&on_conflict=keep", dead), "alive"), 410,
                   "slot_purged");
    expect(put(pair.account, "a?base=1&on_conflict=keep", "the account's own version 1"), 202);
}

static const char *const merge_choices[] = {"false", "true"};

TEST_EACH(a_guests_only_run_can_be_revived_after_they_sign_in, merge_choices)
{
    struct pair pair = account_and_guest();
    expect(put(pair.guest, "a?permadeath=true", "the run"), 201);
    expect(call(pair.guest, "DELETE /v1/slots/a?base=1"), 204);
    expect(join(pair, merge_choices[row]), 201);
    struct caller owner = row ? pair.account : pair.guest;
    expect(manage("default", "POST", textf("/players/%s/slots/a/revive", owner.id), NULL), 201);
    expect_text(load(as_operator(owner), "a"), "the run");
}

static const bool is_the_guests_damaged[] = {false, true};

TEST_EACH(a_merge_keeps_the_sound_one_of_two_copies, is_the_guests_damaged)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a", "the same"), 201);
    expect(put(pair.guest, "b", "the same"), 201);
    sql_about(is_the_guests_damaged[row] ? pair.guest : pair.account,
              "UPDATE contents SET frame = 'rot', damaged = true WHERE owner_id = $player");
    expect(join(pair, "true"), 201);
    expect_text(load(pair.account, "a"), "the same");
    expect_text(load(pair.account, "b"), "the same");
}

TEST(a_merge_keeps_the_delta_whose_base_is_sound)
{
    struct pair pair = account_and_guest();
    struct bytes common = random_bytes(1, 100 * KIB), base = random_edit(2, common, 5);
    expect(put_bytes(pair.account, "a", common), 201);
    expect(put_bytes(pair.account, "a?base=1", base), 200);
    expect(put_bytes(pair.guest, "b", common), 201);
    expect(put_bytes(pair.guest, "b?base=1", random_edit(3, common, 5)), 200);
    server_maintain(shared_server());
    expect(post_held(pair.account, "copy", base), 201);
    sql_about(pair.account,
              "UPDATE contents SET frame = 'rot' WHERE owner_id = $player AND base IS NULL");
    expect_problem(load(pair.account, "copy"), 500, "content_damaged");

    expect(join(pair, "true"), 201);
    expect_body(load_file(pair.account, "b", "1", "save"), 200, common);
    expect(call(pair.account, "DELETE /v1/me"), 204);
}

TEST(a_death_spares_a_merged_guests_save)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a?permadeath=true", "the account's run"), 201);
    expect(put(pair.guest, "a?permadeath=true", "the guest's run"), 201);
    expect(join(pair, "true"), 201);
    expect(call(pair.account, "DELETE /v1/slots/a?base=1"), 204);
    expect_json(list_versions(pair.account, "a"), 200, "{'versions': [{'conflict': true}]}");
    expect_text(load_file(pair.account, "a", "2", "save"), "the guest's run");
}

TEST(a_merged_device_that_settles_the_conflict_by_playing_on_stays_in_its_own_playthrough)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a?permadeath=true", "the account's run"), 201);
    const char *own = field(put(pair.guest, "a", "guest"), "playthrough");
    struct caller merged = signed_in(pair.guest, join(pair, "true"));
    expect_json(put(merged, "a?base=1&resolves=2", "plays on"), 200,
                textf("{'playthrough': '%s', 'permadeath': false}", own));
}

TEST(a_rev_from_before_the_merge_continues_the_guests_branch)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a", "account"), 201);
    const char *former = rev(put(pair.guest, "a", "guest"));
    struct caller merged = signed_in(pair.guest, join(pair, "true"));
    expect_json(put(merged, textf("a?base=%s", former), "plays on"), 202,
                textf("{'parent': '%s'}", rev(describe(merged, "a", "2"))));
    ck_assert_str_eq(fields(list_versions(merged, "a"), "versions", "conflict"),
                     "true,false,false");
    expect_text(load(merged, "a"), "account");
}

TEST(a_rev_from_before_the_merge_continues_the_head_where_the_accounts_run_had_died)
{
    struct pair pair = account_and_guest();
    expect(put(pair.account, "a?permadeath=true", "account"), 201);
    expect(call(pair.account, "DELETE /v1/slots/a?base=1"), 204);
    const char *former = rev(put(pair.guest, "a", "guest"));
    struct caller merged = signed_in(pair.guest, join(pair, "true"));
    expect(put(merged, textf("a?base=%s", former), "plays on"), 200);
    expect_text(load(merged, "a"), "plays on");
}

TEST(a_merged_total_stops_at_64_bits)
{
    struct pair pair = account_and_guest();
    const char *update = "{'stats': [{'name': 'gold', 'scope': 'SCOPE', 'add': 9e18},"
                         " {'name': 'debt', 'add': -9e18}]}";
    expect(report(pair.account, text_replace(update, "SCOPE", "elf")), 200);
    expect(report(pair.guest, text_replace(update, "SCOPE", "wizard")), 200);
    expect(join(pair, "true"), 201);
    const char *stats = call(pair.account, "GET /v1/stats").body.data;
    assert_contains(stats, "\"gold\":{\"total\":9223372036854775807,");
    assert_contains(stats, "\"debt\":{\"total\":-9223372036854775808,");
}

static struct reply add_kills(struct caller player, const char *key)
{
    return call(player, "POST /v1/progress", .json = "{'stats': [{'name': 'kills', 'add': 3}]}",
                .headers = {textf("Idempotency-Key: %s", key)});
}

TEST(a_stream_that_both_have_used_stands_at_its_latest_key)
{
    struct pair pair = account_and_guest();
    expect(add_kills(pair.account, "device/1"), 200);
    expect(add_kills(pair.guest, "device/2"), 200);
    expect(join(pair, "true"), 201);
    expect(add_kills(pair.account, "device/2"), 200);
    expect_json(call(pair.account, "GET /v1/stats"), 200, "{'stats': {'kills': {'total': 6}}}");
}

TEST(a_merged_score_adds_up_but_never_passes_the_stat)
{
    const char *game =
        new_game("{'stats': {'level': {'max': 100, 'total': 'sum'}}, 'leaderboards': {"
                 "'level': {'stat': 'level', 'reset': 'weekly'}, 'kills': {'stat': "
                 "'kills', 'reset': 'weekly'}}}");
    struct caller account = new_guest_of(shared_server(), game),
                  guest = new_guest_of(shared_server(), game);
    const char *update = "{'stats': [{'name': 'level', 'set': 80}, {'name': 'kills', 'add': 80}]}";
    expect(report(account, update), 200);
    expect(report(guest, update), 200);
    expect(sign_in(shared_server(),
                   textf("{'game': '%s', 'device_key': '%s', 'pairing_code': '%s', 'merge': true}",
                         game, guest.device_key,
                         field(call(account, "POST /v1/pairing-codes"), "pairing_code"))),
           201);
    expect_json(call(account, "GET /v1/leaderboards/level"), 200, "{'entries': [{'value': 100}]}");
    expect_json(call(account, "GET /v1/leaderboards/kills"), 200, "{'entries': [{'value': 160}]}");
}
