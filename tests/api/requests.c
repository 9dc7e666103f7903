/* What holds for every request: problems, JSON bodies, names, CORS, and strict HTTP parsing. */
#include "tests/api/steps.h"

#include <unistd.h>

TEST(an_unknown_path_or_method_is_a_problem)
{
    struct caller player = new_guest();
    expect_problem(call(player, "GET /v1/slot"), 404, "not_found");
    struct reply reply = expect_problem(call(player, "POST /v1/me"), 405, "method_not_allowed");
    assert_contains(header(reply, "allow"), "PATCH");
}

static const struct {
    const char *line, *json, *named;
} misspellings[] = {
    {"PUT /v1/slots/a?lable=x", "save", "lable"},
    {"GET /v1/slots?delted=true", NULL, "delted"},
    {"GET /v1/me?x", NULL, "x"},
    {"PATCH /v1/me", "{'displayname': 'x'}", "displayname"},
    {"POST /v1/sessions", "{'devicekey': 'x'}", "devicekey"},
    {"POST /v1/slots/a/versions", "{'template': 't', 'bsae': '1'}", "bsae"},
    {"POST /v1/slots/a/versions", "{'from': {'version': 1, 'slto': 'b'}}", "slto"},
    {"POST /v1/slots/a/versions", "{'files': [{'path': 'a', 'sha': 'x'}]}", "sha"},
};

TEST_EACH(an_unknown_field_or_parameter_is_named, misspellings)
{
    struct reply reply = call(new_guest(), misspellings[row].line, .json = misspellings[row].json);
    expect_problem(reply, 400, "unknown_field");
    assert_contains(field(reply, "detail"), misspellings[row].named);
}

static const char *const bad_values[] = {
    "format=-1",
    "format=1.5",
    "format=2147483648",
    "format=x",
    "format=",
    "playtime=-1",
    "playtime=nan",
    "progress=1e400",
    "on_conflict=win",
    "permadeath=yeah",
    "meta=[1]",
    "played_at=yesterday",
    "played_at=2027-02-30T00:00:00Z",
    "played_at=2027-01-01T10:00:61Z",
    "played_at=2027-01-01T10:00:00-24:00",
    "label=a%00b",
    "label=%ff",
    "label=a&label=b",
    "resolves=1,,x",
    "base=%00",
    "meta={",
    "meta={\"a\":1,\"a\":2}",
};

TEST_EACH(a_bad_value_is_named_and_stores_nothing, bad_values)
{
    struct caller player = new_guest();
    const char *query = bad_values[row];
    struct reply reply = expect(put(player, textf("a?%s", query), "save"), 400);
    assert_contains(field(reply, "detail"), textf("%.*s", (int)strcspn(query, "="), query));
    ck_assert_str_eq(slot_names(player), "");
}

static const struct {
    const char *sent, *shown;
} times[] = {
    {"2027-01-02T03:04:05-23:59", "2027-01-03T03:03:05.000Z"},
    {"2027-01-02t03:04:05.25%2B16:00", "2027-01-01T11:04:05.250Z"},
    {"2016-12-31T23:59:60.5Z", "2017-01-01T00:00:00.500Z"},
    {"1969-12-31T23:59:59Z", "1969-12-31T23:59:59.000Z"},
    {"0002-01-01T00:00:00%2B01:00", "0001-12-31T23:00:00.000Z"},
};

TEST_EACH(any_rfc_3339_time_is_taken, times)
{
    struct reply reply = put(new_guest(), textf("a?played_at=%s", times[row].sent), "save");
    ck_assert_str_eq(field(expect(reply, 201), "played_at"), times[row].shown);
}

TEST(a_nul_byte_after_a_number_is_not_json)
{
    static const char body[] = "{\"stats\": [{\"name\": \"a\", \"add\": 1\0}]}";
    expect_problem(
        call(new_guest(), "POST /v1/progress", .body = bytes_copy(body, sizeof body - 1)), 400,
        "invalid_json");
}

static const char *const bad_json[] = {
    "",
    "{",
    "[]",
    "{'display_name': 'a',}",
    "{'display_name': 'a', 'display_name': 'b'}",
    "{'display_name': '\xff'}",
    "{'display_name': 'a\\u0000b'}",
    "{'display_name': 3}",
    "{} {}",
};

TEST_EACH(faulty_json_is_a_400, bad_json)
{
    expect(call(new_guest(), "PATCH /v1/me", .json = bad_json[row]), 400);
}

static const char *const extreme_numbers[] = {"1e99999", "1e-16000", "0E+99999", "-0.0e-999999999"};

TEST_EACH(a_number_with_a_huge_exponent_is_refused, extreme_numbers)
{
    struct caller player = new_guest();
    const char *object = textf("{\"n\": %s}", extreme_numbers[row]);
    expect_problem(call(player, "PATCH /v1/settings", .json = object), 400, "invalid_json");
    expect_problem(put(player, textf("a?meta=%s", escaped(object)), "save"), 400, "invalid_json");
    expect_problem(
        report(player, textf("{'stats': [{'name': 's', 'add': %s}]}", extreme_numbers[row])), 400,
        "invalid_json");
    expect(call(player, "PATCH /v1/settings", .json = textf("{'n': '%s'}", extreme_numbers[row])),
           200);
}

TEST(deep_or_huge_json_is_refused)
{
    struct caller player = new_guest();
    expect(call(player, "PATCH /v1/me", .text = text_repeat("[", 10000)), 400);
    /* The answer comes before the body, which could be reset in mid-send. */
    const char *head = textf("%s\r\n", request_head(player, "PATCH /v1/me", 20 * MIB));
    assert_contains(wire_exchange(shared_server()->port, bytes_of(head)).data, "\"too_large\"");
}

static const char *const content_types[] = {"Content-Type:", "Content-Type: text/plain",
                                            "Content-Type: application/json; charset=UTF-8"};

TEST_EACH(json_is_read_whatever_its_type_and_with_a_bom, content_types)
{
    expect_json(call(new_guest(), "PATCH /v1/me",
                     .text = "\xef\xbb\xbf {\"display_name\": \"Wiz\"}\r\n",
                     .headers = {content_types[row]}),
                200, "{'display_name': 'Wiz'}");
}

TEST(three_point_zero_is_three)
{
    struct caller player = new_guest();
    expect_json(put(player, "a?format=3.0", "one"), 201, "{'format': 3}");
    expect_json(post(player, "b", "{'from': {'slot': 'a', 'version': 1.0}, 'format': 4.0}"), 201,
                "{'format': 4}");
}

static const char *const good_names[] = {
    "セーブ 🎮",
    "caf\u00e9",
    "cafe\u0301",
    " a ",
    "a+b",
    "a%2Fb",
    "a#b?c=d&e",
    "...",
    "a\\b",
    "<b id=\"x\">",
    "'; DROP TABLE slots; --",
    "head",
};

TEST_EACH(a_slots_name_and_label_are_kept_byte_for_byte, good_names)
{
    struct caller player = new_guest();
    const char *name = escaped(good_names[row]);
    struct reply saved = expect(put(player, textf("%s?label=%s", name, name), "save"), 201);
    ck_assert_str_eq(field(saved, "label"), good_names[row]);
    ck_assert_str_eq(slot_names(player), good_names[row]);
    expect_text(load(player, name), "save");
}

TEST(names_that_differ_in_case_or_accent_form_are_different_slots)
{
    struct caller player = new_guest();
    const char *names[] = {"Hero", "hero", "%C3%A9", "e%CC%81"};
    for (size_t i = 0; i < COUNT(names); i++)
        expect(put(player, names[i], names[i]), 201);
    for (size_t i = 0; i < COUNT(names); i++)
        expect_text(load(player, names[i]), names[i]);
}

TEST(a_plus_is_itself_in_a_path_and_a_space_in_a_query)
{
    expect_json(put(new_guest(), "a+b?label=c+d%2Be", ""), 201,
                "{'slot': 'a+b', 'label': 'c d+e'}");
}

static const char *const bad_names[] = {".",   "..",  "%2E%2E", "a%2Fb", "a%00b", "a%0Ab",
                                        "%7F", "%C3", "%C0%AF", "a%",    "a%zz"};

TEST_EACH(a_bad_name_or_escape_is_refused, bad_names)
{
    struct caller player = new_guest();
    expect(put(player, bad_names[row], "save"), 400);
    ck_assert_str_eq(slot_names(player), "");
}

TEST(lengths_are_counted_in_bytes_and_nothing_is_cut)
{
    struct caller player = new_guest();
    const char *name = text_repeat("%C3%A9", 64);
    const char *label = text_repeat("%C3%A9", 256);
    expect(put(player, textf("%s?label=%s", name, label), ""), 201);
    expect_problem(put(player, textf("a%s", name), ""), 400, "invalid_name");
    expect_problem(put(player, textf("a?label=a%s", label), ""), 400, "invalid_field");
    expect_problem(put(player, textf("a?build=a%s", name), ""), 400, "invalid_field");
}

static const char *const bad_pages[] = {"/v1/slots?limit=0", "/v1/slots?limit=x",
                                        "/v1/slots?cursor=%ff", "/v1/slots/a/versions?cursor=x",
                                        "/v1/sessions?cursor=x"};

TEST_EACH(a_bad_limit_or_cursor_is_a_400, bad_pages)
{
    struct caller player = new_guest();
    expect(put(player, "a", ""), 201);
    expect(call(player, textf("GET %s", bad_pages[row])), 400);
}

TEST(a_browser_on_another_origin_may_save_and_read_the_headers)
{
    const char *origin = "Origin: https://game.example";
    struct reply preflight =
        expect(call(anonymous(shared_server()), "OPTIONS /v1/slots/a",
                    .headers = {origin, "Access-Control-Request-Method: PUT",
                                "Access-Control-Request-Headers: authorization,if-match"}),
               204);
    ck_assert_pstr_eq(header(preflight, "access-control-allow-origin"), "*");
    assert_contains(header(preflight, "access-control-allow-methods"), "PUT");
    /* A wildcard doesn't cover Authorization. */
    ck_assert(strcasestr(header(preflight, "access-control-allow-headers"), "authorization"));

    struct reply refusal = expect(call(new_guest(), "GET /v1/slots/a", .headers = {origin}), 404);
    ck_assert_pstr_eq(header(refusal, "access-control-allow-origin"), "*");
    const char *exposed = header(refusal, "access-control-expose-headers");
    ck_assert(strcmp(exposed, "*") == 0 || strstr(exposed, "Save-Rev"));
}

static const char *const ambiguous_headers[] = {
    "Content-Length: 2",
    "Content-Length: 14",
    "Transfer-Encoding: chunked",
    "Transfer-Encoding: gzip, chunked",
    "Authorization: Bearer another",
    "If-Match: \"1-00000000\"\r\nIf-Match: *",
};

TEST_EACH(an_ambiguous_request_is_refused_and_its_connection_closed, ambiguous_headers)
{
    struct caller player = new_guest();
    const char *request =
        textf("%s%s\r\n\r\n4\r\nsave\r\n0\r\n\r\n", request_head(player, "PUT /v1/slots/a", 14),
              ambiguous_headers[row]);
    assert_contains(wire_exchange(shared_server()->port, bytes_of(request)).data, "HTTP/1.1 400 ");
    ck_assert_str_eq(slot_names(player), "");
}

TEST(a_chunked_body_is_a_save_like_any_other)
{
    struct caller player = new_guest();
    struct bytes save = random_text(1, 3 * MIB);
    expect(call(player, "PUT /v1/slots/a", .body = save, .headers = {"Transfer-Encoding: chunked"}),
           201);
    expect_body(load(player, "a"), 200, save);
}

TEST(case_and_spaces_around_header_values_do_not_matter)
{
    struct caller player = new_guest();
    struct reply first = expect(put(player, "a", "one"), 201);
    expect(call(anonymous(shared_server()), "PUT /v1/slots/a", .body = zstd_pack(bytes_of("two")),
                .headers = {textf("authorization: bearer  %s  ", player.token),
                            textf("if-match:  \"%s\" \t", rev(first)), "content-encoding: ZSTD "}),
           200);
    expect_text(load(player, "a"), "two");
}

TEST(a_connection_serves_many_requests_also_after_a_refusal)
{
    struct caller player = new_guest();
    const char *requests = textf(
        "%s\r\n%s\r\nsave%sConnection: close\r\n\r\n", request_head(player, "GET /v1/slots/a", 0),
        request_head(player, "PUT /v1/slots/a", 4), request_head(player, "GET /v1/slots/a", 0));
    const char *answers = wire_exchange(shared_server()->port, bytes_of(requests)).data;
    assert_contains(answers, "HTTP/1.1 404 ");
    assert_contains(answers, "HTTP/1.1 201 ");
    assert_contains(answers, "\r\n\r\nsave");
}

static const char *first_answer(struct caller player, size_t content_length)
{
    int connection = wire_connect(shared_server()->port);
    wire_send(connection, bytes_of(textf("%sExpect: 100-continue\r\n\r\n",
                                         request_head(player, "PUT /v1/slots/a", content_length))));
    const char *answer = wire_receive(connection, "\r\n").data;
    close(connection);
    return answer;
}

TEST(a_large_body_is_refused_before_it_is_sent)
{
    struct caller player = new_guest();
    assert_contains(first_answer(player, 8 * MIB), " 100 ");
    assert_contains(first_answer(player, 256 * MIB + 1), " 413 ");
    expect(call(player, "DELETE /v1/me"), 204);
    assert_contains(first_answer(player, 8 * MIB), " 401 ");
}

TEST(a_sender_that_does_not_wait_still_hears_the_refusal)
{
    struct caller stranger = {.token = "unknown"};
    int connection = wire_connect(shared_server()->port);
    wire_send(connection,
              bytes_of(textf("%s\r\n", request_head(stranger, "PUT /v1/slots/a", 8 * MIB))));
    ck_assert(wire_send(connection, bytes_new(8 * MIB)));
    assert_contains(wire_receive(connection, "\r\n").data, " 401 ");
    close(connection);
}
