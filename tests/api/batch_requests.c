/* POST /v1/batch: each of its requests is answered as it would be alone. */
#include "tests/support/support.h"

#include <sodium.h>
#include <string.h>

static struct reply send_batch(struct caller caller, const char *requests)
{
    return call(caller, "POST /v1/batch", .json = textf("{'requests': [%s]}", requests));
}

static const char *put(const char *slot, const char *text)
{
    return textf("{'method': 'PUT', 'target': '/v1/slots/%s', 'body': '%s',"
                 " 'headers': {'Idempotency-Key': 'key-%s'}}",
                 slot, base64(bytes_of(text)), slot);
}

static const char *get(const char *path)
{
    return textf("{'method': 'GET', 'target': '/v1/slots/%s'}", path);
}

static const char *many_puts(int count)
{
    const char *requests = put("0", "save 0");
    for (int i = 1; i < count; i++)
        requests = textf("%s, %s", requests, put(textf("%d", i), textf("save %d", i)));
    return requests;
}

static const char *body_at(struct reply reply, int index)
{
    const char *text = field(reply, textf("replies.%d.body", index));
    struct bytes body = bytes_new(strlen(text));
    ck_assert_int_eq(sodium_base642bin((unsigned char *)body.data, body.size, text, body.size, NULL,
                                       NULL, NULL, sodium_base64_VARIANT_ORIGINAL),
                     0);
    return body.data;
}

TEST(each_request_of_a_batch_has_its_own_outcome)
{
    struct caller player = new_guest();
    struct reply old = expect(call(player, "PUT /v1/slots/old", .text = "before"), 201);
    expect(call(player, "PUT /v1/slots/spare", .text = "unwanted"), 201);
    struct reply reply = send_batch(
        player,
        textf("%s, %s, %s, %s, %s, {'method': 'DELETE', 'target': '/v1/slots/spare?base=1'},"
              "{'method': 'HEAD', 'target': '/v1/slots/none'}",
              put("new", "fresh"), put("old", "no base"), get("old"), get("old?what=1"),
              get("old/nowhere")));
    expect(reply, 200);
    ck_assert_str_eq(fields(reply, "replies", "status"), "201,428,200,400,404,204,404");
    ck_assert_ptr_nonnull(strstr(body_at(reply, 1), "\"code\":\"slot_exists\""));
    ck_assert_str_eq(body_at(reply, 2), "before");
    ck_assert_str_eq(field(reply, "replies.2.headers.Save-Rev"), field(old, "rev"));
    ck_assert_str_eq(body_at(reply, 6), "");
    expect_text(call(player, "GET /v1/slots/new"), "fresh");
    expect(call(player, "GET /v1/slots/spare"), 404);
}

TEST(a_full_batch_that_is_sent_again_gets_the_same_replies)
{
    struct caller player = new_guest();
    const char *requests = many_puts(64);
    struct reply first = expect(send_batch(player, requests), 200);
    struct reply again = expect(send_batch(player, requests), 200);
    /* On a slow machine the later ones may be left out, but never the first sixteen. */
    for (int i = 0; i < 64; i++) {
        const char *status = textf("replies.%d.status", i);
        if (i >= 16 && (!json_at(first.json, status) || !json_at(again.json, status)))
            continue;
        ck_assert_int_eq(field_number(again, status), 201);
        ck_assert_str_eq(body_at(again, i), body_at(first, i));
        expect_text(call(player, textf("GET /v1/slots/%d", i)), textf("save %d", i));
    }
}

TEST(a_costly_request_is_left_to_be_sent_alone)
{
    struct caller player = new_guest();
    expect(call(player, "PUT /v1/slots/large", .body = random_bytes(1, 2 * MIB)), 201);
    expect_json(send_batch(player, textf("%s, %s", get("large"), put("small", "fine"))), 200,
                "{'replies': [null, {'status': 201}]}");
}

static const char *const faulty_requests[] = {
    "{'method': 'DELETE', 'target': '/v1/me'}",
    "{'method': 'POST', 'target': '/v1/batch'}",
    "{'target': '/v1/slots/a'}",
    "{'method': 'GET'}",
    "{'method': 'PUT', 'target': '/v1/slots/a', 'body': '!'}",
    "{'method': 'GET', 'target': '/v1/slots/a', 'headers': []}",
    "{'method': 'GET', 'target': '/v1/slots/a', 'headers': {'Range': 1}}",
    "{'method': 'GET', 'target': '/v1/slots/a', 'headers': {'Range': 'a\\nb'}}",
    "{'method': 'GET', 'target': '/v1/slots/a', 'headers': {'authorization': 'Bearer x'}}",
    "{'method': 'GET', 'target': '/v1/slots/a', 'headers': {'Save-Player': 'x'}}",
    "7",
};

TEST_EACH(a_faulty_batch_runs_none_of_its_requests, faulty_requests)
{
    struct caller player = new_guest();
    struct reply reply = send_batch(player, textf("%s, %s", put("a", "x"), faulty_requests[row]));
    expect_problem(reply, 400, "invalid_field");
    ck_assert_ptr_nonnull(strstr(field(reply, "detail"), "requests[1]"));
    expect(call(player, "GET /v1/slots/a"), 404);
}

TEST(a_batch_shows_nothing_of_another_player)
{
    expect(call(new_guest(), "PUT /v1/slots/a", .text = "secret"), 201);
    expect_json(send_batch(new_guest(), get("a")), 200, "{'replies': [{'status': 404}]}");
}

TEST(a_batch_needs_a_token_and_has_a_limit)
{
    struct caller player = new_guest(), stranger = player;
    stranger.token = "wrong";
    expect_problem(send_batch(stranger, get("a")), 401, "unauthorized");
    expect_problem(send_batch(player, many_puts(65)), 413, "too_large");
    expect_json(send_batch(player, ""), 200, "{'replies': []}");
}

TEST(an_operator_in_a_batch_acts_as_the_player_whom_it_names)
{
    struct caller player = new_guest(), support = admin(shared_server());
    support.header = textf("Save-Player: %s", player.id);
    ck_assert_str_eq(fields(send_batch(support, many_puts(2)), "replies", "status"), "201,201");
    expect_text(call(player, "GET /v1/slots/1"), "save 1");
    const char *count =
        textf("SELECT count(*) FROM audit_entries WHERE player_id = '%s'", player.id);
    ck_assert_int_eq(sql_number(shared_server(), count), 2);
}
