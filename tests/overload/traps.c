/* Where a library's own behaviour would let a request do harm. */
#include "tests/overload/crowd.h"
#include "tests/overload/gauges.h"

#include <signal.h>

/* A proxy could take each for a body's length where we don't, or the other way round. */
static const char *const smugglers[] = {
    "HTTP/1.1\r\nContent-Length : 14",
    "HTTP/1.1\r\nTransfer-Encoding\t: chunked",
    "HTTP/1.1\r\nContent-: 14\r\n Length",
    "HTTP/1.1\r\nContent-Length: 1\r\n 4",
    "HTTP/1.1\r\nTransfer-Encoding:\r\n chunked",
    "HTTP/1.1\r\nX: y\rContent-Length: 14",
    "HTTP/1.1\r\nContent-Length: 0x0e",
    "HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked",
};

TEST_EACH(no_request_hides_behind_odd_framing, smugglers)
{
    struct caller player = new_guest();
    const char *requests =
        textf("PUT /v1/slots/a %s\r\nHost: test\r\nAuthorization: Bearer %s\r\n\r\n"
              "4\r\nsave\r\n0\r\n\r\n%sConnection: close\r\n\r\n",
              smugglers[row], player.token, request_head(player, "PUT /v1/slots/b", 0));
    assert_contains(wire_exchange(shared_server()->port, bytes_of(requests)).data, " 400 ");
    ck_assert_str_eq(slot_names(player), "");
}

TEST(repeated_headers_cost_no_more_than_their_size)
{
    struct server *server = server_start(MEASURABLE);
    size_t before = heap_bytes(server);
    const char *head = textf("PUT /v1/slots/a HTTP/1.1\r\nHost: test\r\nContent-Length: 1\r\n"
                             "Expect: 100-continue\r\nX-Request-Id: %s\r\n%s\r\n",
                             text_repeat("x", 8 * KIB), text_repeat("X-Request-Id: x\r\n", 200));
    struct crowd crowd = crowd_gather(server, 40, bytes_of(head));
    for (size_t i = 0; i < crowd.count; i++)
        ck_assert_int_eq(status_heard(crowd.sockets[i]), 100);
    ck_assert_uint_lt(heap_bytes(server), before + 16 * MIB);
    crowd_leave(crowd);
}

TEST(a_body_that_is_only_declared_takes_no_descriptor)
{
    struct server *server = server_start_node();
    size_t before = descriptor_count(server);
    const char *head = request_head((struct caller){.token = "none"}, "PUT /v1/slots/a", MIB);
    struct crowd crowd =
        crowd_gather(server, 200, bytes_of(textf("%sExpect: 100-continue\r\n\r\n", head)));
    for (size_t i = 0; i < crowd.count; i++)
        ck_assert_int_eq(status_heard(crowd.sockets[i]), 100);
    ck_assert_uint_le(descriptor_count(server), before + crowd.count + 2);
    crowd_leave(crowd);
}

/* libmicrohttpd takes events 128 at a time, and its own loop would then wait for another. */
TEST(exactly_128_ready_connections_are_all_answered)
{
    struct server *server = server_start_node();
    size_t before = descriptor_count(server);
    struct crowd crowd = crowd_gather(server, 128, bytes_of(""));
    eventually(descriptor_count(server) >= before + crowd.count);
    kill(server->process.pid, SIGSTOP);
    crowd_send(crowd, bytes_of("GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n"));
    kill(server->process.pid, SIGCONT);
    for (size_t i = 0; i < crowd.count; i++)
        assert_contains(wire_receive(crowd.sockets[i], "\r\n").data, " 200 ");
    crowd_leave(crowd);
}

/* jansson spends 240 bytes on each {}. */
TEST(json_that_would_swell_is_refused_unparsed)
{
    const char *many = textf("{'a': [%s0]}", text_repeat("{},", 50000));
    const char *fewer = textf("{'a': [%s0]}", text_repeat("{},", 5000));
    expect_problem(call(new_guest(), "PATCH /v1/me", .json = many), 413, "too_large");
    expect_problem(call(new_guest(), "PATCH /v1/me", .json = fewer), 400, "unknown_field");
    expect_problem(sign_in(shared_server(), fewer), 413, "too_large");
}
