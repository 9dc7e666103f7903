/* The general write: folders, multipart bodies, restoring and copying. */
#include "tests/api/steps.h"

#include <unistd.h>

#define ONE_FILE "{'files': [{'path': 'save', 'part': 'p'}]}"

TEST(curl_can_save_a_folder)
{
    struct caller player = new_guest();
    const char *folder = temp_folder();
    struct bytes map = random_bytes(1, 1500 * KIB);
    file_write(textf("%s/map.dat", folder), map);
    file_write(textf("%s/empty", folder), bytes_of(""));
    const char *manifest =
        "manifest={\"files\": [{\"path\": \"world/map #1=a.dat\", \"part\": \"f0\"},"
        " {\"path\": \"Empty\", \"part\": \"f1\"}]}";
    expect_exit(run_command(.folder = folder,
                            .argv = {"curl", "-q", "--fail-with-body", "--oauth2-bearer",
                                     player.token, "-Ff0=@map.dat", "-F", manifest, "-Ff1=@empty",
                                     textf("%s/v1/slots/a/versions", player.url)}),
                0);

    expect_json(describe(player, "a", "head"), 200,
                "{'size': 1536000, 'files': [{'path': 'Empty'}, {'path': 'world/map #1=a.dat'}]}");
    expect_body(load_file(player, "a", "1", "world/map%20%231=a.dat"), 200, map);
    expect_text(load_file(player, "a", "1", "Empty"), "");
    expect_problem(load(player, "a"), 409, "multiple_files");
}

TEST(a_plain_load_gives_the_file_named_save_or_the_only_file)
{
    struct caller player = new_guest();
    const struct part *parts = PARTS({"p", bytes_of("state")}, {"q", bytes_of("picture")});
    expect(post_parts(player, "a",
                      "{'files': [{'path': 'cover', 'part': 'q'}, {'path': 'save', 'part': 'p'}]}",
                      parts),
           201);
    expect_text(load(player, "a"), "state");
    expect(post_parts(player, "b", "{'files': [{'path': 'dir/x', 'part': 'q'}]}", parts + 1), 201);
    expect_text(load(player, "b"), "picture");
}

TEST(paths_keep_their_spelling_and_may_share_a_part)
{
    struct caller player = new_guest();
    expect(post_parts(player, "a",
                      "{'files': [{'path': 'profiles/hero.sav', 'part': 'q'},"
                      " {'path': 'Profiles/Hero.sav', 'part': 'p'}, {'path': 'é', 'part': 'p'}]}",
                      PARTS({"p", bytes_of("upper")}, {"q", bytes_of("lower")})),
           201);
    expect_text(load_file(player, "a", "1", "Profiles/Hero.sav"), "upper");
    expect_text(load_file(player, "a", "1", "profiles/hero.sav"), "lower");
    expect_text(load_file(player, "a", "1", "%C3%A9"), "upper");
}

TEST(held_content_is_named_by_its_hash_and_missing_content_is_listed)
{
    struct caller player = new_guest();
    struct bytes cover = random_bytes(1, 50 * KIB);
    const char *manifest = textf("{'files': [{'path': 'cover', 'sha256': '%s'},"
                                 " {'path': 'save', 'part': 'p'}]}",
                                 sha256_hex(cover));
    const struct part *parts = PARTS({"p", bytes_of("state")});
    expect_json(post_parts(player, "a", manifest, parts), 409,
                textf("{'code': 'missing_content', 'missing': ['%s']}", sha256_hex(cover)));
    ck_assert_int_eq(stored_bytes(player), 0);

    expect(put_bytes(player, "other", cover), 201);
    expect(post_parts(player, "a", manifest, parts), 201);
    expect(call(player, "DELETE /v1/slots/other?base=1&purge=true"), 204);
    expect_body(load_file(player, "a", "1", "cover"), 200, cover);
}

TEST(one_bad_file_stores_none_of_them)
{
    struct caller player = new_guest();
    const char *manifest = textf("{'files': [{'path': 'a', 'part': 'p'},"
                                 " {'path': 'b', 'part': 'q', 'sha256': '%s'}]}",
                                 sha256_hex(bytes_of("meant")));
    expect_problem(post_parts(player, "a", manifest,
                              PARTS({"p", random_bytes(1, 2 * MIB)}, {"q", bytes_of("sent")})),
                   422, "checksum_mismatch");
    expect_json(call(player, "GET /v1/me"), 200,
                "{'usage': {'stored_bytes': 0, 'upload_bytes': 0, 'slots': 0}}");
}

TEST(a_restore_or_a_copy_is_a_new_version_that_costs_no_content)
{
    struct caller player = new_guest();
    struct bytes good = random_bytes(1, 100 * KIB);
    expect(put_bytes(player, "a?label=Good&playtime=5", good), 201);
    advance(player, "a", "", "bad");
    long long used = stored_bytes(player);

    expect_problem(post(player, "a", "{'from': {'version': 1}}"), 428, "slot_exists");
    expect_json(post(player, "a", "{'base': 2, 'from': {'version': 1}}"), 201,
                "{'version': 3, 'label': 'Good', 'playtime': 5}");
    expect_json(post(player, "b", "{'from': {'slot': 'a', 'version': 'head'}, 'label': 'Copy'}"),
                201, "{'version': 1, 'label': 'Copy', 'playtime': 5}");
    expect_body(load(player, "a"), 200, good);
    expect_body(load(player, "b"), 200, good);
    ck_assert_int_lt(stored_bytes(player) - used, 2000);
    expect_problem(post(player, "c", "{'from': {'slot': 'a', 'version': 9}}"), 404,
                   "version_not_found");
}

static const char *const faulty_manifests[] = {
    "{}",
    "{'files': []}",
    "{'files': {}}",
    "{'files': [3]}",
    "{'files': [{'part': 'p'}]}",
    "{'files': [{'path': 'a'}]}",
    "{'files': [{'path': 'a', 'part': 'absent'}]}",
    "{'files': [{'path': 'a', 'part': 'p', 'sha256': 'xyz'}]}",
    "{'files': [{'path': 'a', 'part': 'p'}, {'path': 'a', 'part': 'p'}]}",
    "{'files':[{'path':'a','part':'p'},{'path':'a.b','part':'p'},{'path':'a/b','part':'p'}]}",
    "{'files': [{'path': '../a', 'part': 'p'}]}",
    "{'files': [{'path': '/a', 'part': 'p'}]}",
    "{'files': [{'path': 'a\\\\b', 'part': 'p'}]}",
    "{'files': [{'path': 'a', 'part': 'p'}], 'from': {'version': 1}}",
    "{'files': [{'path': 'a', 'part': 'p'}], 'template': 't'}",
    "{'files': [{'path': 'a', 'part': 'p'}], 'resolves': 3}",
    "{'files': [{'path': 'a', 'part': 'p'}], 'format': '3'}",
};

TEST_EACH(a_faulty_manifest_is_a_400, faulty_manifests)
{
    expect(post_parts(new_guest(), "a", faulty_manifests[row], PARTS({"p", bytes_of("x")})), 400);
}

#define MANIFEST_PART "Content-Disposition: form-data; name=\"manifest\"\r\n\r\n" ONE_FILE "\r\n"
#define FILE_PART "Content-Disposition: form-data; name=\"p\"\r\n\r\nsave\r\n"

static const struct {
    const char *parameters, *body;
    int status;
} bodies[] = {
    {"boundary=X; charset=utf-8", "--X\r\n" MANIFEST_PART "--X\r\n" FILE_PART "--X--\r\n", 201},
    {"charset=utf-8;BOUNDARY=\"X\"", "--X\r\n" FILE_PART "--X\r\n" MANIFEST_PART "--X--", 201},
    {"boundary=X", "preamble\r\n--X\r\n" MANIFEST_PART "--X\r\n" FILE_PART "--X--\r\nepilogue",
     201},
    {"boundary=X",
     "--X\r\n" MANIFEST_PART "--X\r\nContent-Type: text/plain\r\n"
     "content-disposition: form-data; filename=\"name=q;\"; name=p\r\n\r\nsave\r\n--X--\r\n",
     201},
    {"boundary=X", "--", 400},
    {"boundary=X", "--X\r\n" MANIFEST_PART "--X\r\n" FILE_PART, 400},
    {"boundary=X", "--X\r\n" MANIFEST_PART "--X\r\n" FILE_PART "--X", 400},
    {"boundary=X", "--X\r\n" FILE_PART "--X--\r\n", 400},
    {"boundary=X", "--X\r\n" MANIFEST_PART "--X\r\n" FILE_PART "--X\r\n" FILE_PART "--X--\r\n",
     400},
    {"charset=utf-8", "--X\r\n" MANIFEST_PART "--X\r\n" FILE_PART "--X--\r\n", 400},
};

TEST_EACH(every_ordinary_multipart_is_read_and_a_cut_or_doubled_one_refused, bodies)
{
    struct caller player = new_guest();
    const char *type = textf("Content-Type: multipart/form-data; %s", bodies[row].parameters);
    expect(call(player, "POST /v1/slots/a/versions",
                .text = text_replace(bodies[row].body, "'", "\""), .headers = {type}),
           bodies[row].status);
    if (bodies[row].status == 201)
        expect_text(load(player, "a"), "save");
}

TEST(bytes_that_look_like_a_boundary_are_kept)
{
    struct caller player = new_guest();
    struct bytes save = bytes_of("\r\n\r\n--7d93b1c5e\r\n-" BOUNDARY "\r\nx--" BOUNDARY "\r\n\r");
    expect(post_parts(player, "a", ONE_FILE, PARTS({"p", save})), 201);
    expect_body(load(player, "a"), 200, save);
}

TEST(an_upload_that_is_cut_before_its_end_publishes_nothing)
{
    struct server *node = server_start_node();
    struct caller player = new_guest();
    expect(put(player, "a", "complete"), 201);
    struct bytes body = multipart("{'base': 1, 'files': [{'path': 'save', 'part': 'p'}]}",
                                  PARTS({"p", random_bytes(1, 2 * MIB)}));
    const char *lines[] = {"POST /v1/slots/a/versions", "PUT /v1/slots/a?base=1"};
    for (size_t i = 0; i < COUNT(lines); i++) {
        int connection = wire_connect(node->port);
        wire_send(connection, bytes_of(textf("%s" MULTIPART "\r\n\r\n",
                                             request_head(player, lines[i], body.size))));
        ck_assert(wire_send(connection, bytes_slice(body, 0, body.size - 1)));
        sleep_ms(100);
        close(connection);
    }
    server_stop(node);
    ck_assert_str_eq(history(player, "a"), "1");
}

TEST(brackets_and_commas_in_paths_count_as_text)
{
    struct caller player = new_guest();
    const char *hash = field(expect(put(player, "seed", "x"), 201), "files.0.sha256");
    const char *marks = text_repeat("[{,", 40);
    char *files = textf("{'path': 'last', 'sha256': '%s'}", hash);
    for (int i = 0; i < 220; i++)
        files = textf("{'path': '%s/%s/%s%d', 'sha256': '%s'}, %s", marks, marks, marks, i, hash,
                      files);
    expect_json(post(player, "a", textf("{'files': [%s]}", files)), 201, "{'size': 221}");
}
