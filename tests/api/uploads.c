/* Resumable uploads by tus. */
#include "tests/api/steps.h"

#include <stdlib.h>
#include <unistd.h>

static struct reply ask(struct caller player, const char *method, const char *upload)
{
    return call(player, textf("%s %s", method, upload), .headers = {TUS});
}

static size_t offset_of(struct caller player, const char *upload)
{
    return strtoul(header(expect(ask(player, "HEAD", upload), 200), "upload-offset"), NULL, 10);
}

static struct reply begin(struct caller player, const char *length)
{
    return call(player, "POST /v1/uploads", .headers = {TUS, textf("Upload-Length: %s", length)});
}

static const char *metadata(struct bytes plain, const char *encoding)
{
    return textf("filename,sha256 %s, encoding %s", base64(bytes_of(sha256_hex(plain))),
                 base64(bytes_of(encoding)));
}

TEST(the_server_says_which_tus_it_speaks)
{
    struct reply reply = expect(call(anonymous(shared_server()), "OPTIONS /v1/uploads"), 204);
    ck_assert_pstr_eq(header(reply, "tus-extension"), "creation,expiration,termination");
    expect_problem(call(new_guest(), "POST /v1/uploads",
                        .headers = {"Tus-Resumable: 0.2.2", "Upload-Length: 1"}),
                   412, "tus_version");
}

TEST(metadata_is_not_cut_short_at_a_nul)
{
    const char *encoding = base64(bytes_join(bytes_of("zstd"), bytes_new(1)));
    expect_problem(
        call(new_guest(), "POST /v1/uploads",
             .headers = {TUS, "Upload-Length: 1", textf("Upload-Metadata: encoding %s", encoding)}),
        400, "bad_request");
}

TEST(an_upload_continues_after_a_cut_a_restart_and_a_change_of_node)
{
    struct server *node = server_start_node();
    struct caller player = via(node, new_guest());
    struct bytes save = random_bytes(1, 5 * MIB);
    const char *upload = upload_begin(player, save.size, metadata(save, "identity"));

    int connection = wire_connect(node->port);
    wire_send(connection,
              bytes_of(textf("%s" TUS "\r\nUpload-Offset: 0\r\n"
                             "Content-Type: application/offset+octet-stream\r\n\r\n",
                             request_head(player, textf("PATCH %s", upload), save.size))));
    size_t sent = 1500 * KIB;
    wire_send(connection, bytes_slice(save, 0, sent));
    close(connection);
    eventually(offset_of(player, upload) > 0);

    server_kill(node);
    server_restart(node);
    size_t offset = offset_of(player, upload);
    ck_assert_uint_le(offset, sent);
    expect(upload_send(player, upload, offset, bytes_slice(save, offset, 4 * MIB - offset)), 204);
    expect_problem(post_held(player, "a", save), 409, "missing_content");

    player = via(shared_server(), player);
    struct reply last = upload_send(player, upload, 4 * MIB, bytes_slice(save, 4 * MIB, MIB));
    ck_assert_pstr_eq(header(expect(last, 204), "save-sha256"), sha256_hex(save));
    ck_assert_pstr_eq(header(ask(player, "HEAD", upload), "save-sha256"), sha256_hex(save));
    ck_assert_pstr_eq(header(ask(player, "HEAD", upload), "cache-control"), "no-store");
    expect(post_held(player, "a", save), 201);
    expect_body(load(player, "a"), 200, save);
    expect_json(call(player, "GET /v1/me"), 200, "{'usage': {'upload_bytes': 0}}");
}

TEST(an_upload_may_be_zstd_a_delta_or_empty)
{
    struct caller player = new_guest();
    struct bytes one = random_text(1, 2 * MIB);
    struct bytes two = random_edit(2, one, 10);
    const struct {
        const char *encoding;
        struct bytes plain, coded;
    } cases[] = {{"zstd", one, zstd_pack(one)}, {"dcz", two, delta_between(one, two)}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *upload =
            upload_begin(player, cases[i].coded.size, metadata(cases[i].plain, cases[i].encoding));
        expect(upload_send(player, upload, 0, cases[i].coded), 204);
        expect(post_held(player, cases[i].encoding, cases[i].plain), 201);
        expect_body(load(player, cases[i].encoding), 200, cases[i].plain);
    }
    upload_begin(player, 0, NULL);
    expect(post_held(player, "empty", bytes_of("")), 201);
}

TEST(a_finished_upload_can_stand_in_for_a_manifests_body)
{
    struct caller player = new_guest();
    struct bytes save = random_bytes(1, 2 * MIB);
    struct bytes body = multipart("{'files': [{'path': 'save', 'part': 'p'}]}", PARTS({"p", save}));
    const char *line = "POST /v1/slots/a/versions";
    const char *named = textf("Save-Upload: %s", sha256_hex(body));
    expect(upload_send(player, upload_begin(player, body.size, NULL), 0, body), 204);

    expect_problem(call(new_guest(), line, .text = "", .headers = {MULTIPART, named}), 409,
                   "missing_content");
    expect(call(player, line, .text = "a body too", .headers = {MULTIPART, named}), 400);
    for (int attempt = 0; attempt < 2; attempt++)
        expect_json(
            call(player, line, .text = "", .headers = {MULTIPART, named, "Idempotency-Key: k"}),
            201, "{'version': 1}");
    expect_body(load(player, "a"), 200, save);
}

TEST(a_wrong_offset_type_or_length_changes_nothing)
{
    struct caller player = new_guest();
    const char *upload = upload_begin(player, 8, NULL);
    expect(upload_send(player, upload, 0, bytes_of("half")), 204);
    expect_problem(upload_send(player, upload, 0, bytes_of("half")), 409, "offset_mismatch");
    expect_problem(upload_send(player, upload, 5, bytes_of("gap")), 409, "offset_mismatch");
    expect_problem(upload_send(player, upload, 4, bytes_of("too long")), 413, "too_large");
    expect_problem(call(player, textf("PATCH %s", upload), .text = "rest",
                        .headers = {TUS, "Upload-Offset: 4"}),
                   415, "unsupported_media_type");
    ck_assert_uint_eq(offset_of(player, upload), 4);
    expect(begin(player, "-1"), 400);
    expect(begin(player, ""), 400);
}

TEST(an_upload_that_fails_its_checksum_never_looks_finished)
{
    struct caller player = new_guest();
    const char *upload = upload_begin(player, 4, metadata(bytes_of("good"), "identity"));
    expect_problem(upload_send(player, upload, 0, bytes_of("evil")), 422, "checksum_mismatch");
    ck_assert_pstr_ne(header(ask(player, "HEAD", upload), "upload-offset"), "4");
    expect(post_held(player, "a", bytes_of("good")), 409);
    expect(post_held(player, "a", bytes_of("evil")), 409);
}

TEST(an_upload_is_its_players_alone)
{
    struct caller owner = new_guest();
    struct caller stranger = new_guest();
    const char *upload = upload_begin(owner, 4, NULL);
    expect(ask(stranger, "HEAD", upload), 404);
    expect_problem(ask(stranger, "DELETE", upload), 404, "upload_not_found");
    expect_problem(upload_send(stranger, upload, 0, bytes_of("evil")), 404, "upload_not_found");
    expect_problem(ask(owner, "DELETE", "/v1/uploads/nonsense"), 404, "upload_not_found");
    ck_assert_uint_eq(offset_of(owner, upload), 0);
}

TEST(uploads_have_an_allowance_which_ending_them_gives_back)
{
    struct caller player = guest_under("{'limits': {'upload_bytes': 1000}}");
    const char *first = upload_begin(player, 600, NULL);
    expect_problem(begin(player, "600"), 413, "quota_exceeded");
    expect(put_bytes(player, "a", random_bytes(1, 2 * MIB)), 201);
    expect(ask(player, "DELETE", first), 204);
    expect(ask(player, "HEAD", first), 404);

    const char *second = upload_begin(player, 600, NULL);
    expect(upload_send(player, second, 0, bytes_new(600)), 204);
    sql_about(player, "UPDATE uploads SET expires_at = expires_at - interval '25 hours'"
                      " WHERE owner_id = $player");
    server_maintain(shared_server());
    expect(ask(player, "HEAD", second), 404);
    expect(post_held(player, "b", bytes_new(600)), 409);
    expect(begin(player, "1000"), 201);
}

TEST(uploads_are_no_way_around_the_file_limit_or_the_quota)
{
    struct caller player = guest_under("{'limits': {'stored_bytes': 5000, 'file_bytes': 100000}}");
    expect_problem(begin(player, "100001"), 413, "too_large");
    expect(upload_send(player, upload_begin(player, 3000, NULL), 0, random_bytes(1, 3000)), 204);
    expect_problem(upload_send(player, upload_begin(player, 3000, NULL), 0, random_bytes(2, 3000)),
                   413, "quota_exceeded");
}

TEST(an_upload_of_stored_content_counts_once_and_still_does_when_that_is_purged)
{
    struct caller player = guest_under("{'limits': {'stored_bytes': 5000}}");
    expect(put_bytes(player, "a", random_bytes(1, 3000)), 201);
    expect(upload_send(player, upload_begin(player, 3000, NULL), 0, random_bytes(1, 3000)), 204);
    expect(call(player, "DELETE /v1/slots/a?base=1&purge=true"), 204);
    expect(put_bytes(player, "b", random_bytes(2, 3000)), 201);
    expect_problem(upload_send(player, upload_begin(player, 3000, NULL), 0, random_bytes(2, 3000)),
                   413, "quota_exceeded");
}

TEST(a_player_has_at_most_1000_uploads)
{
    struct caller player = new_guest();
    for (int i = 0; i < 1000; i++)
        upload_begin(player, 1, NULL);
    expect(begin(player, "1"), 413);
    expect(call(player, "DELETE /v1/me"), 204);
}

TEST(tus_repeats_its_metadata_and_version_and_keeps_a_proxys_prefix)
{
    struct caller player = new_guest();
    const char *metadata = "filename c2F2ZQ==,empty";
    const char *upload = upload_begin(player, 5, metadata);
    ck_assert_pstr_eq(
        header(call(player, textf("HEAD %s", upload), .headers = {TUS}), "upload-metadata"),
        metadata);
    struct reply refused = call(anonymous(shared_server()), textf("PATCH %s", upload));
    ck_assert_pstr_eq(header(expect(refused, 401), "tus-resumable"), "1.0.0");
    struct reply proxied = call(player, "POST /v1/uploads",
                                .headers = {TUS, "Upload-Length: 5", "X-Forwarded-Prefix: /saves"});
    ck_assert_int_eq(strncmp(header(proxied, "location"), "uploads/", 8), 0);
}

TEST(only_tus_takes_a_method_override)
{
    struct caller player = new_guest();
    expect(put(player, "a", "save"), 201);
    expect(call(player, "POST /v1/slots/a?base=1", .headers = {"X-HTTP-Method-Override: DELETE"}),
           405);
}

TEST(a_long_piece_that_is_cut_keeps_every_byte_that_arrived)
{
    struct caller player = new_guest();
    struct bytes save = random_bytes(1, 10 * MIB);
    const char *upload = upload_begin(player, save.size, metadata(save, "identity"));
    int connection = wire_connect(shared_server()->port);
    wire_send(connection,
              bytes_of(textf("%s" TUS "\r\nUpload-Offset: 0\r\n"
                             "Content-Type: application/offset+octet-stream\r\n\r\n",
                             request_head(player, textf("PATCH %s", upload), save.size))));
    size_t sent = 9 * MIB + 12345;
    wire_send(connection, bytes_slice(save, 0, sent));
    close(connection);
    eventually(offset_of(player, upload) == sent);
    expect(upload_send(player, upload, sent, bytes_slice(save, sent, save.size - sent)), 204);
    expect(post_held(player, "a", save), 201);
}

static const bool is_cancelled[] = {false, true};

TEST_EACH(a_long_upload_that_has_ended_leaves_no_chunks_once_the_jobs_have_run, is_cancelled)
{
    use_own_database();
    struct caller player = new_guest();
    struct bytes save = bytes_new(21 * MIB);
    const char *upload = upload_begin(player, save.size, NULL);
    expect(upload_send(player, upload, 0, bytes_slice(save, 0, save.size - 1)), 204);
    if (is_cancelled[row]) {
        expect(call(player, textf("DELETE %s", upload), .headers = {TUS}), 204);
        expect(call(player, textf("HEAD %s", upload), .headers = {TUS}), 404);
    } else {
        expect(upload_send(player, upload, save.size - 1, bytes_new(1)), 204);
        expect(post_held(player, "a", save), 201);
    }
    server_maintain(shared_server());
    ck_assert_int_eq(sql_number(shared_server(), "SELECT count(*) FROM upload_chunks"), 0);
    ck_assert_int_eq(sql_number(shared_server(), "SELECT count(*) FROM uploads"), 0);
    audit_storage(shared_server());
}
