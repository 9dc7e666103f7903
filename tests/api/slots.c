/* Saving, loading and listing. */
#include "tests/api/steps.h"

TEST(a_save_comes_back_with_its_fields)
{
    struct caller deck = pair_device(new_guest(), "Deck");
    expect_problem(load(deck, "quick"), 404, "slot_not_found");
    struct reply saved = put(deck,
                             "quick?label=Hong+Kong&format=3&build=1.4.2&playtime=5400&progress=0.1"
                             "&meta={\"hp\":7}&played_at=1970-01-01T01:00:00%2B01:00",
                             "level 3");
    expect_json(saved, 201,
                textf("{'slot': 'quick', 'version': 1, 'parent': null, 'device': 'Deck',"
                      " 'label': 'Hong Kong', 'format': 3, 'build': '1.4.2', 'playtime': 5400,"
                      " 'progress': 0.1, 'meta': {'hp': 7}, 'size': 7, 'pinned': false,"
                      " 'files': [{'path': 'save', 'size': 7, 'sha256': '%s'}]}",
                      sha256_hex(bytes_of("level 3"))));
    assert_contains(field(saved, "played_at"), "1970-01-01T00:00:00");
    expect_body(describe(deck, "quick", "head"), 200, saved.body);

    struct reply loaded = expect_text(load(deck, "quick"), "level 3");
    ck_assert_pstr_eq(header(loaded, "etag"), textf("\"%s\"", rev(saved)));
    ck_assert_pstr_eq(header(loaded, "save-rev"), rev(saved));
    ck_assert_pstr_eq(header(loaded, "save-format"), "3");
    ck_assert_pstr_eq(header(loaded, "save-sha256"), field(saved, "files.0.sha256"));
}

static const size_t sizes[] = {0, 1, MIB - 1, MIB, MIB + 1, 3 * MIB};

TEST_EACH(any_bytes_come_back_exactly, sizes)
{
    struct caller player = new_guest();
    struct bytes save = random_bytes(1, sizes[row]);
    expect(put_bytes(player, "a", save), 201);
    expect_body(load(player, "a"), 200, save);
    struct reply head = expect(call(player, "HEAD /v1/slots/a"), 200);
    ck_assert_pstr_eq(header(head, "content-length"), textf("%zu", save.size));
    ck_assert_pstr_eq(header(head, "save-sha256"), sha256_hex(save));
}

TEST(a_version_is_named_by_its_number_its_rev_or_head)
{
    struct caller player = new_guest();
    struct reply first = advance(player, "a", "", "one");
    expect_json(advance(player, "a", "", "two"), 200,
                textf("{'version': 2, 'parent': '%s', 'format': 0, 'meta': {}}", rev(first)));
    expect_text(load_file(player, "a", "1", "save"), "one");
    expect_text(load_file(player, "a", rev(first), "save"), "one");
    expect_text(load_file(player, "a", "head", "save"), "two");

    expect_problem(describe(player, "a", "3"), 404, "version_not_found");
    expect_problem(describe(player, "a", "1-00000000"), 404, "version_not_found");
    expect_problem(describe(player, "a", "99999999999999999999"), 404, "version_not_found");
    expect_problem(describe(player, "b", "1"), 404, "slot_not_found");
    expect_problem(load_file(player, "a", "1", "other"), 404, "file_not_found");
}

TEST(a_form_is_not_taken_for_a_save)
{
    struct caller player = new_guest();
    struct bytes form = multipart("{}", PARTS({"file", bytes_of("level 1")}));
    expect_problem(call(player, "PUT /v1/slots/a", .body = form, .headers = {MULTIPART}), 400,
                   "bad_request");
    expect(call(player, "PUT /v1/slots/a", .text = "level 1", .headers = {MULTIPART}), 201);
    expect(put_bytes(player, "b", form), 201);
}

static const char *const exact_metas[] = {
    "{\"seed\":18446744073709551615}",
    "{\"n\":0.1}",
    "{\"n\":1.50}",
    "{\"n\":1e2}",
    "{\"n\":-0}",
    "{\"n\":[9007199254740993]}",
    "{\"b\":1,\"a\":{\"meta\":\"}\\\"\"}}",
};

TEST_EACH(metas_numbers_come_back_unchanged, exact_metas)
{
    struct caller player = new_guest();
    const char *meta = exact_metas[row];
    expect(put(player, textf("a?meta=%s", escaped(meta)), ""), 201);
    assert_contains(describe(player, "a", "head").body.data, meta);
    expect(post(player, "b", textf("{'meta': %s, 'from': {'slot': 'a', 'version': 1}}", meta)),
           201);
    assert_contains(describe(player, "b", "head").body.data, meta);
}

static const char *const awkward_metas[] = {"{\"a\":\"\\u0000\"}", "{\"n\":1e-999999}",
                                            "{\"n\":1e999999}"};

TEST_EACH(a_meta_that_cannot_be_kept_is_a_400_and_never_a_500, awkward_metas)
{
    struct caller player = new_guest();
    expect(put(player, "a", ""), 201);
    struct reply reply =
        call(player, textf("PUT /v1/slots/a?base=1&meta=%s", escaped(awkward_metas[row])),
             .text = "", .headers = {"Idempotency-Key: k"});
    expect(reply, reply.status == 200 ? 200 : 400);
}

TEST(a_meta_is_refused_before_it_makes_a_reply_too_deep_to_read)
{
    struct caller player = new_guest();
    expect(put(player, "a", ""), 201);
    const char *manifest = "{'from': {'slot': 'a', 'version': 1}, 'meta': {'k': ARRAYS}}";
    for (size_t depth = 2010; depth < 2050; depth++) {
        const char *arrays = textf("%s%s", text_repeat("[", depth), text_repeat("]", depth));
        expect(post(player, textf("%zu", depth), text_replace(manifest, "ARRAYS", arrays)),
               depth <= 2014 ? 201 : 400);
    }
    expect_json(call(player, "GET /v1/slots"), 200, "{}");
}

TEST(meta_holds_16_kib)
{
    struct caller player = new_guest();
    expect(put(player, "a", ""), 201);
    const char *manifest = "{'from': {'slot': 'a', 'version': 1}, 'meta': {'k':'TEXT'}}";
    expect(post(player, "b", text_replace(manifest, "TEXT", text_repeat("x", 16 * KIB - 8))), 201);
    expect(post(player, "c", text_replace(manifest, "TEXT", text_repeat("x", 16 * KIB - 7))), 400);
}

TEST(a_wrong_checksum_stores_nothing)
{
    struct caller player = new_guest();
    const size_t small_and_large[] = {10, 2 * MIB};
    for (size_t i = 0; i < COUNT(small_and_large); i++) {
        struct bytes save = random_bytes(1, small_and_large[i]);
        const char *line = textf("PUT /v1/slots/%zu", i);
        const char *checksum = textf("Save-Sha256: %s", sha256_hex(save));
        expect_problem(call(player, line, .body = random_edit(1, save, 1), .headers = {checksum}),
                       422, "checksum_mismatch");
        expect(call(player, line, .body = save, .headers = {"Save-Sha256: abc"}), 400);
        expect(call(player, line, .body = save, .headers = {checksum}), 201);
    }
}

static const char *all_pages(struct caller player, const char *path, const char *list,
                             const char *name)
{
    const char *seen = "";
    for (const char *cursor = "";;) {
        struct reply page = call(player, textf("GET %s?limit=2%s", path, cursor));
        seen = textf("%s[%s]", seen, fields(page, list, name));
        if (json_is_null(json_at(page.json, "next_cursor")))
            return seen;
        cursor = textf("&cursor=%s", escaped(field(page, "next_cursor")));
    }
}

TEST(slots_and_versions_are_listed_in_pages)
{
    struct caller player = new_guest();
    const char *names[] = {"b", "%C3%A9%26", "a", "C", "%C3%A9%26x"};
    for (size_t i = 0; i < COUNT(names); i++)
        expect(put(player, names[i], ""), 201);
    for (int i = 2; i <= 4; i++)
        advance(player, "a", "", textf("%d", i));
    ck_assert_str_eq(all_pages(player, "/v1/slots", "slots", "slot"), "[C,a][b,é&][é&x]");
    ck_assert_str_eq(all_pages(player, "/v1/slots/a/versions", "versions", "version"),
                     "[4,3][2,1]");
}

static int list_status_since(struct caller player, const char **etag)
{
    struct reply list =
        call(player, "GET /v1/slots?deleted=true", .headers = {textf("If-None-Match: %s", *etag)});
    *etag = header(list, "etag");
    return list.status;
}

TEST(the_list_is_304_until_something_in_it_changes)
{
    struct caller player = new_guest();
    const char *etag = "\"none\"";
    const struct request changes[] = {
        {"GET /v1/me", .text = NULL},
        {"PUT /v1/slots/a", .text = "one"},
        {"PUT /v1/slots/a?base=1", .text = "two"},
        {"PUT /v1/slots/a?base=1&on_conflict=keep", .text = "rival"},
        {"PUT /v1/slots/a?base=2&resolves=3", .text = "two"},
        {"PATCH /v1/slots/a/versions/head", .json = "{'pinned': true}"},
        {"DELETE /v1/slots/a?base=2", .text = NULL},
    };
    for (size_t i = 0; i < COUNT(changes); i++) {
        ck_assert_int_lt(http_call(player, &changes[i]).status, 300);
        ck_assert_int_eq(list_status_since(player, &etag), 200);
        expect(put(player, "a?base=9", "refused"), 412);
        ck_assert_int_eq(list_status_since(player, &etag), 304);
    }
    ck_assert_int_eq(list_status_since(new_guest(), &etag), 200);
}

TEST(after_a_restore_from_backup_no_rev_or_etag_repeats_and_a_lost_save_can_be_sent_again)
{
    struct server *before = server_start(.database = database_create());
    struct caller player = new_guest_of(before, "default");
    advance(player, "a", "", "in the backup");
    const char *backup = database_copy(before);
    struct reply lost = advance(player, "a", "", "lost");
    const char *etag = header(call(player, "GET /v1/slots?deleted=true"), "etag");

    player = via(server_start(.database = backup), player);
    struct reply other = expect_json(advance(player, "a", "", "lost"), 200, "{'version': 2}");
    ck_assert_str_ne(rev(other), rev(lost));
    ck_assert_int_eq(list_status_since(player, &etag), 200);
    expect_problem(describe(player, "a", rev(lost)), 404, "version_not_found");
    expect(put(player, textf("a?base=%s", rev(lost)), "played on"), 412);
    expect_json(put(player, textf("a?base=%s&on_conflict=keep", rev(lost)), "played on"), 202,
                "{'conflict': true, 'ancestor': null}");
}
