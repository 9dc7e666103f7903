/* Ranges, zstd and deltas on the wire. */
#include "tests/api/steps.h"

#include <zstd.h>

static struct reply load_with(struct caller player, const char *one, const char *another)
{
    return call(player, "GET /v1/slots/a", .headers = {one, another});
}

static struct reply load_as_delta(struct caller player, struct bytes held)
{
    return load_with(player, "Accept-Encoding: zstd, dcz",
                     textf("Available-Dictionary: :%s:", base64(sha256_raw(held))));
}

static struct reply put_coded(struct caller player, const char *coding, struct bytes body)
{
    return call(player, "PUT /v1/slots/a?on_conflict=overwrite", .body = body,
                .headers = {textf("Content-Encoding: %s", coding)});
}

TEST(a_range_is_served_exactly_also_across_pieces)
{
    struct caller player = new_guest();
    struct bytes save = random_text(1, 3 * MIB);
    expect(put_bytes(player, "a", save), 201);
    const struct {
        const char *range;
        size_t first, last;
    } ranges[] = {
        {"0-0", 0, 0},
        {"1048570-1048580", MIB - 6, MIB + 4},
        {"1048576-2097151", MIB, 2 * MIB - 1},
        {"5-", 5, 3 * MIB - 1},
        {"-10", 3 * MIB - 10, 3 * MIB - 1},
        {"-99999999", 0, 3 * MIB - 1},
        {"3145727-99999999999", 3 * MIB - 1, 3 * MIB - 1},
    };
    for (size_t i = 0; i < COUNT(ranges); i++) {
        size_t first = ranges[i].first, last = ranges[i].last;
        struct reply reply =
            load_with(player, textf("Range: bytes=%s", ranges[i].range), "Accept-Encoding: zstd");
        expect_body(reply, 206, bytes_slice(save, first, last - first + 1));
        ck_assert_pstr_eq(header(reply, "content-range"),
                          textf("bytes %zu-%zu/%zu", first, last, save.size));
    }
}

TEST(a_range_past_the_end_is_416_and_an_odd_or_outdated_one_is_ignored)
{
    struct caller player = new_guest();
    const char *old = textf("If-Range: \"%s\"", rev(advance(player, "a", "", "old save")));
    const char *current = textf("If-Range: \"%s\"", rev(advance(player, "a", "", "0123456789")));
    struct reply past = load_with(player, "Range: bytes=10-", NULL);
    ck_assert_pstr_eq(header(expect(past, 416), "content-range"), "bytes */10");
    expect_body(load_with(player, "Range: bytes=7-", current), 206, bytes_of("789"));
    expect_text(load_with(player, "Range: bytes=7-", old), "0123456789");
    const char *odd[] = {"bytes=5-2", "bytes=0-1,4-5", "lines=1-2", "bytes=x"};
    for (size_t i = 0; i < COUNT(odd); i++)
        expect_text(load_with(player, textf("Range: %s", odd[i]), NULL), "0123456789");
}

TEST(a_resumed_download_never_joins_two_saves_or_two_codings)
{
    struct caller player = new_guest();
    expect(put(player, "a", "old save"), 201);
    const char *old = header(load(player, "a"), "etag");
    expect(put(player, "a?base=1", "0123456789"), 200);
    const char *plain = header(load(player, "a"), "etag");
    const char *packed = header(load_with(player, "Accept-Encoding: zstd", NULL), "etag");
    const char *range = "Range: bytes=7-";

    expect_body(load_with(player, range, textf("If-Match: %s, %s", old, plain)), 206,
                bytes_of("789"));
    expect_problem(load_with(player, range, textf("If-Match: %s", old)), 412, "stale_base");
    expect_problem(load_with(player, range, textf("If-Match: %s", packed)), 412, "stale_base");
    expect_problem(load_with(player, textf("If-Match: %s", old), "If-None-Match: *"), 412,
                   "stale_base");
    const char *unsure[] = {packed, "*", "Sat, 02 Jan 2027 15:04:05 GMT"};
    for (size_t i = 0; i < COUNT(unsure); i++)
        expect_text(load_with(player, range, textf("If-Range: %s", unsure[i])), "0123456789");
    expect(load_with(player, range, textf("If-None-Match: %s", packed)), 304);
    expect(call(player, "PUT /v1/slots/a", .text = "", .headers = {textf("If-Match: %s", packed)}),
           200);
    expect_text(load_with(player, "Range: bytes=-5", NULL), "");
}

TEST(a_304_announces_no_body)
{
    struct caller player = new_guest();
    const char *condition = textf("If-None-Match: \"%s\"", rev(advance(player, "a", "", "12345")));
    const char *list = textf("If-None-Match: %s", header(call(player, "GET /v1/slots"), "etag"));
    struct reply replies[] = {load_with(player, condition, NULL),
                              call(player, "GET /v1/slots", .headers = {list})};
    for (size_t i = 0; i < COUNT(replies); i++) {
        ck_assert_ptr_null(header(expect(replies[i], 304), "content-length"));
        ck_assert_ptr_null(header(replies[i], "transfer-encoding"));
    }
}

TEST(a_read_of_json_obeys_if_match)
{
    struct caller player = new_guest();
    advance(player, "a", "", "one");
    const char *lines[] = {"GET /v1/slots", "GET /v1/slots/a/versions/head", "GET /v1/me"};
    for (size_t i = 0; i < COUNT(lines); i++) {
        const char *tag = header(call(player, lines[i]), "etag");
        expect(call(player, lines[i], .headers = {textf("If-Match: \"0\", %s", tag ? tag : "*")}),
               200);
        expect_problem(call(player, lines[i], .headers = {"If-Match: \"0\"", "If-None-Match: *"}),
                       412, "stale_base");
    }
    expect(call(player, "GET /v1/slots/b/versions/head", .headers = {"If-Match: \"0\""}), 404);
}

static bool is_one_frame(struct bytes body)
{
    return ZSTD_findFrameCompressedSize(body.data, body.size) == body.size;
}

TEST(several_frames_go_only_to_a_client_that_asks_for_them)
{
    struct caller player = new_guest();
    const char *zstd = "Accept-Encoding: zstd";
    expect(put_bytes(player, "a", random_text(1, 3 * MIB)), 201);
    ck_assert(is_one_frame(load_with(player, zstd, NULL).body));
    struct reply several = load_with(player, zstd, "Save-Frames: several");
    ck_assert(!is_one_frame(several.body));
    ck_assert(bytes_equal(zstd_unpack(several.body), random_text(1, 3 * MIB)));

    expect(put_bytes(player, "a?base=1", random_bytes(1, 3 * MIB)), 200);
    expect_body(load_with(player, zstd, NULL), 200, random_bytes(1, 3 * MIB));
}

static const size_t sizes[] = {0, 64 * KIB, 3 * MIB + 1};

TEST_EACH(zstd_works_both_ways, sizes)
{
    struct caller player = new_guest();
    struct bytes save = random_text(1, sizes[row]);
    struct bytes two_frames = bytes_join(zstd_pack(bytes_slice(save, 0, save.size / 3)),
                                         zstd_pack(bytes_of(save.data + save.size / 3)));
    expect(call(player, "PUT /v1/slots/a", .body = two_frames,
                .headers = {"Content-Encoding: zstd", textf("Save-Sha256: %s", sha256_hex(save))}),
           201);
    expect_body(load_with(player, "Accept-Encoding: gzip, zstd;q=0", NULL), 200, save);

    struct reply packed = expect(load_with(player, "Accept-Encoding: gzip, ZSTD;q=0.5", NULL), 200);
    assert_contains(header(packed, "vary"), "Accept-Encoding");
    if (save.size) {
        ck_assert_pstr_eq(header(packed, "content-encoding"), "zstd");
        ck_assert_uint_lt(packed.body.size, save.size / 3);
    }
    bool is_plain = !header(packed, "content-encoding");
    ck_assert(bytes_equal(is_plain ? packed.body : zstd_unpack(packed.body), save));
}

TEST(a_whole_manifest_or_multipart_body_may_be_zstd)
{
    struct caller player = new_guest();
    struct bytes body = multipart("{'files': [{'path': 'save', 'part': 'p'}]}",
                                  PARTS({"p", random_text(1, 2 * MIB)}));
    expect(call(player, "POST /v1/slots/a/versions", .body = zstd_pack(body),
                .headers = {MULTIPART, "Content-Encoding: zstd"}),
           201);
    expect(call(player, "POST /v1/slots/b/versions", .headers = {"Content-Encoding: zstd"},
                .body = zstd_pack(bytes_of("{\"from\": {\"slot\": \"a\", \"version\": 1}}"))),
           201);
    expect_body(load(player, "b"), 200, random_text(1, 2 * MIB));
}

TEST(an_undecodable_body_stores_nothing)
{
    struct caller player = new_guest();
    struct bytes base = random_text(1, 8 * KIB);
    struct bytes packed = zstd_pack(base);
    struct bytes delta = delta_between(base, random_edit(1, base, 9));
    expect(put_bytes(player, "base", base), 201);
    const struct part cases[] = {
        {"zstd", base},
        {"zstd", bytes_of("")},
        {"zstd", bytes_slice(packed, 0, packed.size - 1)},
        {"zstd", bytes_join(packed, bytes_of("tail"))},
        {"dcz", packed},
        {"dcz", bytes_slice(delta, 0, 40)},
        {"dcz", bytes_slice(delta, 0, delta.size - 1)},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_problem(put_coded(player, cases[i].name, cases[i].content), 400, "invalid_encoding");
    expect_problem(put_coded(player, "gzip", base), 415, "unsupported_encoding");
    ck_assert_str_eq(slot_names(player), "base");
}

static const size_t delta_sizes[] = {64 * KIB, 16 * MIB};

TEST_EACH(a_small_change_travels_as_a_small_delta_both_ways, delta_sizes)
{
    struct caller player = new_guest();
    struct bytes old = random_bytes(1, delta_sizes[row]);
    struct bytes new = random_edit(2, old, 10);
    expect(put_bytes(player, "a", old), 201);
    expect(put_coded(player, "dcz", delta_between(old, new)), 200);
    expect_body(load(player, "a"), 200, new);

    struct reply reply = expect(load_as_delta(player, old), 200);
    ck_assert_pstr_eq(header(reply, "content-encoding"), "dcz");
    assert_contains(header(reply, "vary"), "Available-Dictionary");
    ck_assert_uint_lt(reply.body.size, 4 * KIB);
    ck_assert(bytes_equal(delta_apply(old, reply.body), new));
}

TEST(a_download_falls_back_when_the_base_is_gone_or_a_delta_does_not_pay)
{
    struct caller player = new_guest();
    struct bytes unrelated = random_bytes(1, 64 * KIB);
    expect(put_bytes(player, "other", unrelated), 201);
    expect(put_bytes(player, "a", random_text(2, 64 * KIB)), 201);
    ck_assert_pstr_eq(header(load_as_delta(player, unrelated), "content-encoding"), "zstd");
    ck_assert_pstr_eq(header(load_as_delta(player, bytes_of("gone")), "content-encoding"), "zstd");
}

TEST(a_delta_on_a_base_that_is_gone_names_it)
{
    struct bytes base = bytes_of("the server never had this");
    expect_json(put_coded(new_guest(), "dcz", delta_between(base, bytes_of("next"))), 409,
                textf("{'code': 'missing_content', 'missing': ['%s']}", sha256_hex(base)));
}

static struct bytes next_record(struct bytes *rest)
{
    size_t size = 0;
    for (size_t i = 0; i < 8; i++)
        size = size << 8 | (unsigned char)bytes_slice(*rest, i, 1).data[0];
    struct bytes record = bytes_slice(*rest, 8, size);
    *rest = bytes_slice(*rest, 8 + size, rest->size - 8 - size);
    return record;
}

TEST(a_folder_goes_up_and_comes_down_in_one_request_with_a_delta_for_each_file)
{
    struct caller player = new_guest();
    struct bytes old = random_bytes(1, 200 * KIB);
    struct bytes new = random_edit(2, old, 5);
    struct bytes log = random_text(3, 2 * MIB);
    expect(put_bytes(player, "a", old), 201);
    expect(post_parts(
               player, "a",
               "{'base': 1, 'files': [{'path': 'map', 'part': 'm', 'encoding': 'dcz'},"
               " {'path': 'log', 'part': 'l', 'encoding': 'zstd'}, {'path': 'nil', 'part': 'n'}]}",
               PARTS({"m", delta_between(old, new)}, {"l", zstd_pack(log)}, {"n", bytes_of("")})),
           201);

    const char *line = "POST /v1/slots/a/versions/head/download";
    const char *wanted = textf("{'files': [{'path': 'nil'}, {'path': 'map', 'dictionary': '%s'},"
                               " {'path': 'log', 'dictionary': '%s'}]}",
                               sha256_hex(old), sha256_hex(bytes_of("unknown")));
    struct bytes rest = expect(call(player, line, .json = wanted), 200).body;
    ck_assert_uint_eq(zstd_unpack(next_record(&rest)).size, 0);
    ck_assert(bytes_equal(delta_apply(old, next_record(&rest)), new));
    ck_assert(bytes_equal(zstd_unpack(next_record(&rest)), log));
    ck_assert_uint_eq(rest.size, 0);
    expect_problem(call(player, line, .json = "{'files': [{'path': 'x'}]}"), 404, "file_not_found");
}

TEST(an_operator_downloads_a_templates_files_in_one_request)
{
    const char *game = new_guest().game;
    expect(publish(game, "island",
                   "{'files': [{'path': 'map', 'part': 'm', 'shared': true},"
                   " {'path': 'hero', 'part': 'h'}]}",
                   PARTS({"m", bytes_of("a map")}, {"h", bytes_of("a hero")})),
           201);
    struct bytes rest = expect(manage(game, "POST", "/templates/island/versions/1/download",
                                      "{'files': [{'path': 'map'}, {'path': 'hero'}]}"),
                               200)
                            .body;
    ck_assert(bytes_equal(zstd_unpack(next_record(&rest)), bytes_of("a map")));
    ck_assert(bytes_equal(zstd_unpack(next_record(&rest)), bytes_of("a hero")));
    ck_assert_uint_eq(rest.size, 0);
}
