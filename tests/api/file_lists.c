/* Long file lists, which versions share; lists of changes; and what is kept beside each file. */
#include "tests/api/steps.h"

enum {
    FILES = 600
};

static struct bytes small_file(size_t number)
{
    return bytes_of(textf("file %zu", number));
}

static struct caller with_folder(const char *document)
{
    struct caller player = guest_under(document);
    expect(post_folder(player, "a", FILES, small_file), 201);
    return player;
}

/* Writes the changes on the head. The part "x" has `text`. */
static struct reply change(struct caller player, const char *changes, const char *text)
{
    return post_parts(player, "a", textf("{'base': 'head', 'since': 'head', %s}", changes),
                      text ? PARTS({"x", bytes_of(text)}) : NULL);
}

static const char *paths(struct reply version)
{
    return fields(version, "files", "path");
}

TEST(a_restore_a_copy_or_one_changed_file_costs_a_small_part_of_the_list)
{
    struct caller player = with_folder("{}");
    long long whole = stored_bytes(player);
    expect(change(player, "'files': [{'path': 'f300', 'part': 'x'}]", "changed"), 201);
    ck_assert_int_lt(stored_bytes(player) - whole, 10000);
    long long before = stored_bytes(player);
    expect(post(player, "a", "{'base': 2, 'from': {'version': 1}}"), 201);
    expect(post(player, "b", "{'from': {'slot': 'a', 'version': 2}}"), 201);
    ck_assert_int_lt(stored_bytes(player) - before, 2000);

    expect(call(player, "DELETE /v1/slots/a?base=3&purge=true"), 204);
    ck_assert_int_lt(stored_bytes(player), whole + 1000);
    for (size_t i = 0; i < FILES; i += 7)
        expect_body(load_file(player, "b", "head", textf("f%zu", i)), 200, small_file(i));
    expect_text(load_file(player, "b", "head", "f300"), "changed");
    expect_problem(load_file(player, "b", "head", "a"), 404, "file_not_found");
    expect_problem(load(player, "b"), 409, "multiple_files");
    expect(call(player, "DELETE /v1/slots/b?base=1&purge=true"), 204);
    ck_assert_int_eq(stored_bytes(player), 0);
}

TEST(the_same_long_list_is_no_new_version_and_no_second_conflict)
{
    struct caller player = with_folder("{}");
    expect_json(post_folder(player, "a", FILES, small_file), 200, "{'version': 1}");
    expect_json(change(player, "'files': []", NULL), 200, "{'version': 1}");
    for (int i = 0; i < 2; i++)
        expect_json(post(player, "a",
                         "{'on_conflict': 'keep', 'since': 1, 'files': [], 'removed': ['f1']}"),
                    202, "{'version': 2}");
}

TEST(a_manifest_and_its_reply_name_only_what_differs)
{
    struct caller player = with_folder("{}");
    struct reply first = describe(player, "a", "1");
    const char *expected = textf("{'since': '%s', 'removed': ['f10', 'f599'], 'files':"
                                 " [{'path': 'f2', 'size': 1}, {'path': 'new/é', 'size': 1}]}",
                                 rev(first));
    expect_json(
        post_parts(player, "a",
                   "{'base': 1, 'since': 1, 'removed': ['f599', 'f10', 'never there'],"
                   " 'files': [{'path': 'new/é', 'part': 'x'}, {'path': 'f2', 'part': 'x'}]}",
                   PARTS({"x", bytes_of("x")})),
        201, expected);
    expect_json(describe(player, "a", "head?since=1"), 200, expected);

    const char *all = text_replace(text_replace(paths(first), ",f10,", ","), ",f599,", ",");
    ck_assert_str_eq(paths(describe(player, "a", "head")), textf("%s,new/é", all));
    ck_assert_str_eq(paths(describe(player, "a", "head?since=9")), textf("%s,new/é", all));
    expect_text(load_file(player, "a", "head", "f2"), "x");
}

TEST(a_reply_lists_what_differs_from_the_head_that_the_write_replaced)
{
    struct caller player = with_folder("{}");
    const char *expected = textf("{'since': '%s', 'removed': ['f1'], 'files': [{'path': 'f2'}]}",
                                 rev(describe(player, "a", "1")));
    expect_json(change(player, "'files': [{'path': 'f2', 'part': 'x'}], 'removed': ['f1']", "x"),
                201, expected);

    /* By the time of a repeat, "head" is another version, so the reply lists every file. */
    const struct request removal = {
        "POST /v1/slots/a/versions", .headers = {"Idempotency-Key: k"},
        .json = "{'base': 2, 'since': 'head', 'files': [], 'removed': ['f3']}"};
    expect_json(http_call(player, &removal), 201, "{'removed': ['f3'], 'files': []}");
    ck_assert_str_eq(paths(http_call(player, &removal)), paths(describe(player, "a", "3")));
}

TEST(a_list_is_cut_into_the_same_pages_under_any_plan)
{
    struct caller player = with_folder("{}");
    ck_assert_str_eq(
        sql_about(player, WITH_FUNCTIONS
                  "SET LOCAL enable_hashagg = off; SELECT s.pages = v.pages AND s.added_bytes = 0"
                  " FROM versions v, pages_store(version_unpaged(v)) s WHERE owner_id = $player"),
        "t");
}

TEST(changes_that_leave_no_valid_version_are_refused)
{
    struct caller player = with_folder("{'limits': {'files': 601}}");
    expect_problem(change(player, "'files': [{'path': 'f1/in', 'part': 'x'}]", "x"), 400,
                   "invalid_field");
    expect(change(player, "'files': [{'path': 'f1/in', 'part': 'x'}], 'removed': ['f1']", "x"),
           201);
    expect_problem(change(player, "'files': [{'path': 'f1', 'part': 'x'}]", "x"), 400,
                   "invalid_field");
    expect_problem(
        change(player, "'files': [{'path': 'y', 'part': 'x'}, {'path': 'z', 'part': 'x'}]", "x"),
        413, "too_large");
    expect_problem(post(player, "a", "{'base': 2, 'since': 7, 'files': []}"), 404,
                   "version_not_found");
    expect(put(player, "b", "one file"), 201);
    expect_problem(post(player, "b", "{'base': 1, 'since': 1, 'files': [], 'removed': ['save']}"),
                   400, "invalid_field");
}

TEST(a_repeat_gets_a_long_reply_that_was_not_stored)
{
    struct caller player = with_folder("{}");
    const struct request copy = {"POST /v1/slots/b/versions", .headers = {"Idempotency-Key: k"},
                                 .json = "{'from': {'slot': 'a', 'version': 1}}"};
    struct reply first = expect(http_call(player, &copy), 201);
    ck_assert_str_eq(paths(first), paths(describe(player, "a", "1")));
    expect_body(http_call(player, &copy), 201, first.body);
    ck_assert_str_eq(sql_about(player, "SELECT max(length(body)) < 1000 FROM idempotency_keys"
                                       " WHERE owner_id = $player"),
                     "t");
}

TEST(a_large_purge_is_whole_at_once_and_frees_its_space_in_steps)
{
    struct server *server = server_start(.database = database_create(), .flags = {"--jobs", "off"});
    struct caller player = new_guest_of(server, "default");
    expect(post_folder(player, "a", FILES, small_file), 201);
    for (int i = 2; i <= 40; i++) {
        expect(change(player, "'files': [{'path': 'f1', 'part': 'x'}]", textf("%d", i)), 201);
        expect(call(player, "PATCH /v1/slots/a/versions/head", .json = "{'pinned': true}"), 200);
    }
    expect(call(player, "DELETE /v1/slots/a?base=head&purge=true"), 204);
    ck_assert_str_eq(history(player, "a"), "");
    expect_problem(describe(player, "a", "40"), 410, "version_gone");
    ck_assert_int_gt(stored_bytes(player), 0);
    audit_storage(server);
    server_maintain(server);
    ck_assert_int_eq(stored_bytes(player), 0);
    ck_assert_int_eq(sql_number(server, "SELECT count(*) FROM versions"), 1);
    audit_storage(server);
}

TEST(one_step_releases_many_versions_that_have_their_files_in_common)
{
    struct server *server = server_start(.database = database_create(), .flags = {"--jobs", "off"});
    struct caller player = new_guest_of(server, "default");
    expect(post_folder(player, "a", FILES, small_file), 201);
    /* 120 more versions like it, each with its own arrays, as schema 1 has them. */
    sql(server, WITH_FUNCTIONS
        "WITH copies AS (INSERT INTO versions SELECT copy.* FROM versions v,"
        " version_unpaged(v) u, generate_series(2, 121) n, jsonb_populate_record(u,"
        " jsonb_build_object('version', n, 'rev', new_rev(n), 'row_bytes', 30000)) copy"
        " RETURNING row_bytes)"
        " UPDATE vaults SET used_bytes = used_bytes + (SELECT sum(row_bytes) FROM copies) WHERE "
        "saves > 0;"
        " UPDATE contents SET refs = refs + 120;"
        " UPDATE slots SET last_version = 121");
    expect(call(player, "DELETE /v1/slots/a?base=head&purge=true"), 204);
    ck_assert_int_gt(stored_bytes(player), 0);
    sql(server, WITH_FUNCTIONS "SELECT discards_step()");
    ck_assert_int_eq(stored_bytes(player), 0);
    audit_storage(server);
}

TEST(a_merge_joins_the_lists_that_both_players_have)
{
    use_own_database();
    struct caller account = with_folder("{}");
    struct caller guest = new_guest_of(shared_server(), account.game);
    expect(post_folder(guest, "b", FILES + 1, small_file), 201);
    const char *code = field(call(account, "POST /v1/pairing-codes"), "pairing_code");
    expect(sign_in(shared_server(), textf("{'game': '%s', 'device_key': '%s', 'merge': true,"
                                          " 'pairing_code': '%s'}",
                                          account.game, guest.device_key, code)),
           201);
    audit_storage(shared_server());
    expect(call(account, "DELETE /v1/slots/a?base=1&purge=true"), 204);
    expect_body(load_file(account, "b", "head", "f5"), 200, small_file(5));
}

static const size_t file_counts[] = {2, FILES};

#define RUN_SH "'path': 'f1', 'name': 'r%FF \\\"n', 'executable': true, 'read_only': true"

static struct caller with_attributes(size_t count)
{
    struct caller player = new_guest();
    expect(post_folder(player, "a", count, small_file), 201);
    expect(change(player,
                  "'empty_folders': ['shots'], 'files': [{'path': 'f0', 'part': 'x',"
                  " 'modified_us': -5}, {" RUN_SH ", 'part': 'x', 'modified_us': 7}]",
                  "x"),
           201);
    return player;
}

static void expect_attributes(struct reply version, const char *first_time)
{
    ck_assert_str_eq(field(version, "empty_folders.0"), "shots");
    ck_assert_str_eq(field(version, "files.0.modified_us"), first_time);
    ck_assert_str_eq(field(version, "files.1.name"), "r%FF \"n");
    ck_assert_str_eq(field(version, "files.1.executable"), "true");
    ck_assert_str_eq(field(version, "files.1.read_only"), "true");
}

TEST_EACH(attributes_come_back_and_only_times_make_no_version, file_counts)
{
    struct caller player = with_attributes(file_counts[row]);
    const char *later = "'files': [{'path': 'f0', 'part': 'x', 'modified_us': 9}]";
    expect(change(player, textf("'empty_folders': ['shots'], %s", later), "x"), 200);
    expect_attributes(describe(player, "a", "head"), "-5");
    expect_attributes(post(player, "b", "{'from': {'slot': 'a', 'version': 2}}"), "-5");

    expect(change(player, later, "x"), 201);
    assert_lacks(describe(player, "a", "head").body.data, "empty_folders");
    expect(change(player, "'files': [{'path': 'f0', 'part': 'x', 'read_only': true}]", "x"), 201);
}

static struct bytes file_after_change(size_t number)
{
    return number < 2 ? bytes_of("x") : small_file(number);
}

TEST_EACH(a_writer_that_knows_no_attributes_keeps_its_bases, file_counts)
{
    struct caller player = with_attributes(file_counts[row]);
    expect_json(post_folder(player, "a", file_counts[row], file_after_change), 200,
                "{'version': 2}");
    expect(change(player,
                  "'played_at': '1970-01-01T00:00:01Z', 'files': [{'path': 'f0', 'part': 'x'}]",
                  "played on"),
           201);
    expect_attributes(describe(player, "a", "head"), "1000000");
}

static const struct {
    size_t count;
    const char *line, *json; /* what takes the file f1 off the head */
} losses[] = {
    {2, "POST /v1/slots/a/versions", "{'base': 2, 'since': 2, 'files': [], 'removed': ['f1']}"},
    {FILES, "POST /v1/slots/a/versions", "{'base': 2, 'since': 2, 'files': [], 'removed': ['f1']}"},
    {2, "DELETE /v1/slots/a?base=2", NULL},
};

TEST_EACH(a_file_that_the_base_lacks_gets_its_attributes_from_history, losses)
{
    struct caller player = with_attributes(losses[row].count);
    ck_assert_int_lt(call(player, losses[row].line, .json = losses[row].json).status, 300);
    const char *again = "{'base': 3, 'on_conflict': 'keep', 'files': [{'path': 'f0', 'part': 'x'},"
                        " {'path': 'f1', 'part': 'x'}]}";
    expect(post_parts(player, "a", again, PARTS({"x", bytes_of("x")})), 201);
    expect_json(post_parts(player, "a", again, PARTS({"x", bytes_of("x")})), 200, "{'version': 4}");
    struct reply head = describe(player, "a", "head");
    ck_assert_str_eq(field(head, "files.1.name"), "r%FF \"n");
    ck_assert_str_eq(field(head, "files.1.executable"), "true");
    ck_assert_str_eq(field(head, "files.1.modified_us"), "7");
}

TEST(a_side_that_is_chosen_by_its_bytes_keeps_its_attributes)
{
    struct caller player = new_guest();
    const char *files = "'files': [{'path': 'f0', 'part': 'x'}, {'path': 'f1', 'part': 'x'}]";
    expect(post_parts(player, "a", textf("{%s}", files), PARTS({"x", bytes_of("the head")})), 201);
    expect(post_parts(pair_device(player, "Tool"), "a",
                      "{'on_conflict': 'keep', 'empty_folders': ['shots'], 'files': [{'path': 'f0',"
                      " 'part': 'x', 'modified_us': -5}, {" RUN_SH ", 'part': 'x'}]}",
                      PARTS({"x", bytes_of("x")})),
           202);
    expect(post_parts(player, "a", textf("{'base': 1, 'resolves': [2], %s}", files),
                      PARTS({"x", bytes_of("x")})),
           201);
    expect_attributes(describe(player, "a", "head"), "-5");
}

TEST_EACH(changes_to_another_version_than_the_base_keep_its_attributes, file_counts)
{
    struct caller player = with_attributes(file_counts[row]);
    expect(post(player, "a", "{'base': 2, 'from': {'version': 1}}"), 201);
    expect(post_parts(player, "a",
                      "{'base': 3, 'since': 2, 'played_at': '1970-01-01T00:00:01Z',"
                      " 'files': [{'path': 'f0', 'part': 'x'}]}",
                      PARTS({"x", bytes_of("played on")})),
           201);
    expect_attributes(describe(player, "a", "head"), "1000000");
}
