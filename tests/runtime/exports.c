/* GET /v1/me/export, read back with unzip. */
#include "tests/runtime/runtime.h"

#include <unistd.h>

static const char *unpacked(struct bytes zip)
{
    const char *folder = temp_folder();
    const char *file = file_write(textf("%s/export.zip", temp_folder()), zip);
    expect_exit(
        run_command(.argv = {"unzip", "-q", file}, .env = {"LC_ALL=C.UTF-8"}, .folder = folder), 0);
    return folder;
}

static const char *export_of(struct caller player)
{
    return unpacked(expect(call(player, "GET /v1/me/export"), 200).body);
}

static struct bytes entry(const char *folder, const char *path)
{
    return file_read(textf("%s/%s", folder, path));
}

/* Starts an export, and reads no more than its headers. With HTTP/1.0, it isn't chunked. */
static int stalled_export(const struct server *server, struct caller player)
{
    int connection = wire_connect(server->port);
    wire_send(connection,
              bytes_of(textf("GET /v1/me/export HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n",
                             player.token)));
    assert_contains(wire_receive(connection, "\r\n\r\n").data, " 200 ");
    return connection;
}

TEST(an_export_has_every_version_as_files_and_the_rest_as_json_with_no_secret)
{
    struct caller anyone = anonymous(shared_server());
    struct reply account = expect(sign_up(shared_server(), unique_name(), ""), 201);
    struct caller player = signed_in(anyone, account);
    struct bytes old = random_text(1, 2 * MIB), large = random_bytes(2, 17 * MIB);
    expect(put_bytes(player, "quick?label=Dawn", old), 201);
    expect(put_bytes(player, "quick?base=1", random_edit(1, old, 5)), 200);
    expect(put_bytes(player, "large", large), 201);
    expect(put(player, "gone", ""), 201);
    expect(call(player, "DELETE /v1/slots/gone?base=1"), 204);
    expect(call(player, "POST /v1/progress", .json = "{'stats': [{'name': 'kills', 'add': 7}]}"),
           200);
    server_maintain(shared_server());

    const char *folder = export_of(player);
    ck_assert(bytes_equal(entry(folder, "saves/quick/1/save"), old));
    ck_assert(bytes_equal(entry(folder, "saves/quick/2/save"), random_edit(1, old, 5)));
    ck_assert(bytes_equal(entry(folder, "saves/large/1/save"), large));
    ck_assert_uint_eq(entry(folder, "saves/gone/1/save").size, 0);
    assert_contains(entry(folder, "saves/gone/2.json").data, "\"deleted\":true");
    assert_contains(entry(folder, "saves/quick/1.json").data, "\"label\":\"Dawn\"");
    assert_contains(entry(folder, "saves/quick/2.json").data, "\"head\":true");
    assert_contains(entry(folder, "profile.json").data, player.id);
    assert_contains(entry(folder, "sessions.json").data, field(account, "session_id"));
    assert_contains(entry(folder, "stats.json").data, "kills");
    expect_exit(run("grep", "-rqiE", "--include=*.json", "argon|hash|ssp_|recovery", folder), 1);

    char *paths = run("find", folder, "-name", "*.json").out.data;
    for (char *path; (path = strsep(&paths, "\n")) && *path;)
        require(keep(json_load_file(path, 0, NULL)), "%s is not JSON", path);
}

/* Every seventh file is empty, and every hundredth too large to be read ahead with others. */
static struct bytes numbered_file(size_t number)
{
    return random_text(number, number % 100 == 50 ? 300 * KIB : number % 7 * 400);
}

TEST(many_small_files_are_exported_whole_unless_one_is_damaged)
{
    enum {
        FILES = 600
    };
    struct caller player = new_guest();
    expect(post_folder(player, "a", FILES, numbered_file), 201);
    const char *folder = export_of(player);
    for (size_t i = 0; i < FILES; i++)
        ck_assert(bytes_equal(entry(folder, textf("saves/a/1/f%zu", i)), numbered_file(i)));

    sql(shared_server(),
        textf("UPDATE contents SET frame = 'rot' WHERE owner_id = '%s' AND sha256 = '\\x%s'",
              player.id, sha256_hex(numbered_file(1))));
    expect_problem(call(player, "GET /v1/me/export"), 500, "content_damaged");
}

TEST(names_become_safe_and_distinct_paths)
{
    static const char *const names[][2] = {
        {"..\\..\\x", ".._.._x"}, {"C:", "C_"},           {"CON.txt", "_CON.txt"},
        {"Hero", "Hero"},         {"a. ", "a._"},         {"e\xcc\x81", "e\xcc\x81"},
        {"hero", "hero~2"},       {"hero~2", "hero~2~2"}, {"\xc3\xa9", "\xc3\xa9~2"},
        {"セーブ", "セーブ"}};
    struct caller player = new_guest();
    for (size_t i = 0; i < COUNT(names); i++)
        expect(put(player, escaped(names[i][0]), names[i][0]), 201);
    expect(post_parts(player, "world",
                      "{'files': [{'path': 'A', 'part': 'a'}, {'path': 'a/B.sav', 'part': 'b'},"
                      " {'path': 'a/b.sav', 'part': 'c'}]}",
                      PARTS({"a", bytes_of("1")}, {"b", bytes_of("2")}, {"c", bytes_of("3")})),
           201);

    const char *folder = export_of(player);
    for (size_t i = 0; i < COUNT(names); i++)
        ck_assert_str_eq(entry(folder, textf("saves/%s/1/save", names[i][1])).data, names[i][0]);
    ck_assert_str_eq(entry(folder, "saves/world/1/A").data, "1");
    ck_assert_str_eq(entry(folder, "saves/world/1/a~2/B.sav").data, "2");
    ck_assert_str_eq(entry(folder, "saves/world/1/a~2/b~2.sav").data, "3");
    assert_contains(entry(folder, "saves/world/1.renamed.json").data,
                    "\"a/b.sav\": \"a~2/b~2.sav\"");
}

TEST(only_an_operator_exports_a_permadeath_history_and_that_is_audited)
{
    struct caller player = guest_under("{}");
    expect(put(player, "run?permadeath=true", "alive"), 201);
    expect(put(player, "run?base=1", "dying"), 200);
    ck_assert_str_eq(run("ls", textf("%s/saves/run", export_of(player))).out.data, "2\n2.json\n");
    ck_assert_str_eq(entry(export_of(as_operator(player)), "saves/run/1/save").data, "alive");
    expect_json(call(admin(shared_server()),
                     textf("GET /v1/admin/games/%s/audit?player=%s", player.game, player.id)),
                200, "{'entries': [{'action': 'GET /v1/me/export'}]}");
}

TEST(a_file_shared_by_a_template_is_exported_too)
{
    struct caller player = guest_under("{}");
    expect(publish(player.game, "start",
                   "{'files': [{'path': 'map', 'part': 'a', 'shared': true}, {'path': 'me', "
                   "'part': 'b'}]}",
                   PARTS({"a", bytes_of("hills")}, {"b", bytes_of("level 1")})),
           201);
    expect(post(player, "a", "{'template': 'start'}"), 201);
    const char *folder = export_of(player);
    ck_assert_str_eq(entry(folder, "saves/a/1/map").data, "hills");
    ck_assert_str_eq(entry(folder, "saves/a/1/me").data, "level 1");
}

TEST(stalled_exports_hold_up_nobody_and_one_that_fails_is_never_whole)
{
    struct server *server =
        server_start(.database = database_create(), .flags = {"--drain-timeout", "0"});
    struct caller player = new_guest_of(server, "default");
    struct bytes large = random_bytes(1, 12 * MIB);
    expect(put_bytes(player, "a", large), 201);
    expect(post_held(player, "b", large), 201);
    expect(put(player, "c", "last"), 201);
    int first = stalled_export(server, player);
    int second = stalled_export(server, player);
    expect_problem(call(player, "GET /v1/me/export"), 503, "busy");

    struct caller other = new_guest_of(server, "default");
    expect(put_bytes(other, "a", random_bytes(2, 2 * MIB)), 201);
    ck_assert(bytes_equal(entry(export_of(other), "saves/a/1/save"), random_bytes(2, 2 * MIB)));

    sql(server, "UPDATE contents SET frame = 'rot' WHERE size = 4");
    const char *cut = file_write(textf("%s/cut.zip", temp_folder()), wire_receive(first, NULL));
    ck_assert_uint_gt(file_read(cut).size, 23 * MIB);
    assert_contains(expect_exit(run("unzip", "-t", cut), 9).out.data, "signature not found");
    ck_assert_int_eq(call(player, "GET /v1/me/export", .may_fail = true).status, 0);
    assert_contains(server_log(server), "\"code\":\"content_damaged\"");
    server_stop(server);
    close(first);
    close(second);
}
