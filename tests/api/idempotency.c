/* Idempotency-Key: a write whose reply was lost can be sent again. */
#include "tests/api/steps.h"

static struct reply keyed(struct caller player, const char *key, const char *line, const char *json)
{
    return call(player, line, .json = json, .headers = {textf("Idempotency-Key: %s", key)});
}

TEST(each_kind_of_write_repeats_its_first_reply_after_the_slot_has_moved_on)
{
    struct caller player = new_guest();
    const struct {
        const char *line, *body;
        int status;
    } writes[] = {
        {"PUT /v1/slots/a", "one", 201},
        {"PUT /v1/slots/a?base=1", "two", 200},
        {"PUT /v1/slots/a?base=1&on_conflict=keep", "rival", 202},
        {"POST /v1/slots/a/versions", "{'base': 2, 'from': {'version': 1}, 'resolves': [3]}", 201},
        {"PATCH /v1/slots/a/versions/head", "{'pinned': true}", 200},
        {"DELETE /v1/slots/a?base=4", NULL, 204},
    };
    struct reply first[COUNT(writes)];
    for (size_t i = 0; i < COUNT(writes); i++)
        first[i] = expect(keyed(player, textf("k%zu", i), writes[i].line, writes[i].body),
                          writes[i].status);
    expect(put(player, "a", "new game"), 201);

    player = via(server_start_node(), player);
    for (size_t i = 0; i < COUNT(writes); i++) {
        struct reply again = keyed(player, textf("\"k%zu\"", i), writes[i].line, writes[i].body);
        expect_body(again, first[i].status, first[i].body);
        ck_assert_pstr_eq(header(again, "save-rev"), header(first[i], "save-rev"));
    }
    ck_assert_str_eq(history(player, "a"), "6,4,3,2,1");
}

TEST(a_key_is_refused_on_another_request_and_is_the_players_own)
{
    struct caller player = new_guest();
    expect(keyed(player, "k", "PUT /v1/slots/a", "one"), 201);
    expect_problem(keyed(player, "k", "PUT /v1/slots/a", "two"), 422, "key_reused");
    expect_problem(keyed(player, "k", "PUT /v1/slots/b", "one"), 422, "key_reused");
    expect_problem(keyed(player, "k", "PUT /v1/slots/a?label=x", "one"), 422, "key_reused");
    expect_problem(keyed(player, "k", "DELETE /v1/slots/a?base=1", NULL), 422, "key_reused");
    expect(keyed(new_guest(), "k", "PUT /v1/slots/a", "two"), 201);
}

TEST(a_refused_write_does_not_use_up_its_key)
{
    struct caller player = new_guest();
    expect(keyed(player, "k", "PUT /v1/slots/a?base=1", "one"), 412);
    expect(keyed(player, "k", "PUT /v1/slots/a", "one"), 201);
}

TEST(a_request_is_the_same_in_another_encoding_boundary_or_order)
{
    struct caller player = new_guest();
    struct bytes save = random_text(1, 4 * KIB);
    const char *key = "Idempotency-Key: k";
    const char *line = "POST /v1/slots/a/versions";
    struct reply first =
        call(player, line, .headers = {key, MULTIPART},
             .body = multipart("{'meta': {'a': 1, 'b': 2}, 'files': [{'path': 'x', 'part': 'p'},"
                               " {'path': 'y', 'part': 'q'}]}",
                               PARTS({"p", save}, {"q", bytes_of("y")})));
    advance(player, "a", "", "moved on");

    struct bytes recoded =
        multipart("{'files': [{'path': 'y', 'part': 'f0'}, {'path': 'x', 'part': 'f1',"
                  " 'encoding': 'zstd'}], 'meta': {'b':2,'a':1}}",
                  PARTS({"f1", zstd_pack(save)}, {"f0", bytes_of("y")}));
    for (char *at; (at = memmem(recoded.data, recoded.size, BOUNDARY, strlen(BOUNDARY)));)
        *at = 'z';
    expect_body(
        call(player, line, .body = recoded,
             .headers = {key, text_replace(MULTIPART, BOUNDARY, textf("z%s", &BOUNDARY[1]))}),
        201, first.body);
    expect_body(keyed(player, "k", line,
                      textf("{'meta': {'a': 1, 'b': 2}, 'files': [{'path': 'x', 'sha256': '%s'},"
                            " {'path': 'y', 'sha256': '%s'}]}",
                            sha256_hex(save), sha256_hex(bytes_of("y")))),
                201, first.body);
}

static void send_the_same(size_t index, void *context)
{
    (void)index;
    expect_json(keyed(*(struct caller *)context, "k", "PUT /v1/slots/a", "one"), 201,
                "{'version': 1}");
}

TEST(repeats_that_race_apply_once)
{
    struct caller player = new_guest();
    race(16, send_the_same, &player);
    ck_assert_str_eq(history(player, "a"), "1");
}

TEST(a_stream_remembers_its_latest_write_and_refuses_earlier_ones)
{
    struct caller player = new_guest();
    expect(keyed(player, "deck/9", "PUT /v1/slots/a", "one"), 201);
    struct reply latest = expect(keyed(player, "deck/10", "PUT /v1/slots/a?base=1", "two"), 200);
    expect(keyed(player, "pc/1", "PUT /v1/slots/a?base=2", "three"), 200);
    expect_body(keyed(player, "deck/10", "PUT /v1/slots/a?base=1", "two"), 200, latest.body);
    expect_problem(keyed(player, "deck/10", "PUT /v1/slots/a?base=3", "x"), 422, "key_reused");
    expect_problem(keyed(player, "deck/9", "PUT /v1/slots/a", "one"), 409, "stale_key");
}

static void pass_days(struct caller player, int days)
{
    sql_about(player,
              textf("UPDATE idempotency_keys SET used_at = used_at - interval '%d days',"
                    " expires_at = expires_at - interval '%d days' WHERE owner_id = $player",
                    days, days));
    server_maintain(shared_server());
}

TEST(a_key_lasts_30_days_and_the_100_latest_streams_for_ever)
{
    struct caller player = new_guest();
    expect(keyed(player, "plain", "PUT /v1/slots/a", "one"), 201);
    for (int i = 0; i < 100; i++)
        expect(keyed(player, textf("s%d/1", i), "PUT /v1/slots/a", "one"), 200);
    pass_days(player, 29);
    expect(keyed(player, "plain", "PUT /v1/slots/b", "other"), 422);
    pass_days(player, 400);
    expect(keyed(player, "plain", "PUT /v1/slots/b", "other"), 201);

    expect(keyed(player, "s0/1", "PUT /v1/slots/c", "other"), 422);
    expect(keyed(player, "s100/1", "PUT /v1/slots/a", "one"), 200);
    expect(keyed(player, "s1/1", "PUT /v1/slots/c", "other"), 422);
    expect(keyed(player, "s0/1", "PUT /v1/slots/c", "other"), 201);
}

static struct reply copy_and_count(struct caller player, int number)
{
    return keyed(player, textf("k%d", number), textf("POST /v1/slots/%d/versions", number),
                 "{'from': {'slot': 'a', 'version': 1},"
                 " 'updates': {'stats': [{'name': 'copies', 'add': 1}]}}");
}

TEST(only_the_latest_16_long_replies_are_repeated_and_no_older_write_applies_again)
{
    struct caller player = new_guest();
    const char *files = "{'path': 'save', 'part': 'p'}";
    for (int i = 0; i < 150; i++)
        files = textf("%s, {'path': '%0128d', 'part': 'p'}", files, i);
    expect(post_parts(player, "a", textf("{'files': [%s]}", files), PARTS({"p", bytes_of("x")})),
           201);
    struct reply short_one = expect(keyed(player, "short", "PUT /v1/slots/b", "save"), 201);
    struct reply long_ones[17];
    for (int i = 0; i < 17; i++)
        long_ones[i] = expect(copy_and_count(player, i), 201);
    ck_assert_uint_gt(long_ones[0].body.size, 32 * KIB);

    expect_problem(copy_and_count(player, 0), 409, "stale_key");
    for (int i = 1; i < 17; i++)
        expect_body(copy_and_count(player, i), 201, long_ones[i].body);
    expect_body(keyed(player, "short", "PUT /v1/slots/b", "save"), 201, short_one.body);
    expect_json(call(player, "GET /v1/stats"), 200, "{'stats': {'copies': {'total': 17}}}");
}
