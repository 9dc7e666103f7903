/* Stalled connections are closed, and those that make progress, however slowly, are not. */
#include "tests/overload/crowd.h"
#include "tests/overload/gauges.h"

#include <sys/socket.h>
#include <unistd.h>

struct stage {
    struct server *impatient; /* its timeout is two seconds */
    struct server *small[2];  /* they take 16 connections */
    struct caller player;
    struct bytes save; /* in the slot "held" */
};

/* Sends a byte every few milliseconds, which keeps a mere timer of silence from ever firing. */
static void expect_trickle_cut(const struct stage *stage, struct bytes opening)
{
    struct crowd crowd = crowd_gather(stage->impatient, 2, opening);
    eventually((crowd_send(crowd, bytes_of("a")), crowd_remaining(crowd) == 0));
}

static void trickle_a_first_line(const struct stage *stage)
{
    expect_trickle_cut(stage, bytes_of("GET /"));
}

static void trickle_headers(const struct stage *stage)
{
    expect_trickle_cut(stage, bytes_of("GET /healthz HTTP/1.1\r\nX: "));
}

static void trickle_a_body(const struct stage *stage)
{
    expect_trickle_cut(stage, opening_of(stage->player, "PUT /v1/slots/trickled", 2 * MIB));
    expect(load(stage->player, "trickled"), 404);
}

static void read_nothing(const struct stage *stage)
{
    struct crowd crowd =
        crowd_gather(stage->impatient, 1, opening_of(stage->player, "GET /v1/slots/held", 0));
    eventually(crowd_remaining(crowd) == 0);
}

static void upload_slowly(const struct stage *stage)
{
    struct bytes save = bytes_slice(stage->save, 0, 512 * KIB);
    ck_assert_int_eq(save_slowly(stage->impatient, stage->player, "slow", save, 8 * KIB, 3000),
                     201);
    expect_body(load(stage->player, "slow"), 200, save);
}

static void download_slowly(const struct stage *stage)
{
    int socket = wire_connect(stage->impatient->port);
    wire_send(socket, opening_of(stage->player, "GET /v1/slots/held", 0));
    assert_contains(wire_receive(socket, "\r\n\r\n").data, " 200 ");
    struct bytes received = bytes_new(stage->save.size);
    for (size_t at = 0; at < received.size; at += 32 * KIB, sleep_ms(45))
        ck_assert_int_eq(recv(socket, received.data + at, 32 * KIB, MSG_WAITALL), 32 * KIB);
    ck_assert(bytes_equal(received, stage->save));
}

static void wait_for_a_worker(const struct stage *stage)
{
    struct caller player = new_guest();
    struct pg_conn *lock =
        sql_hold(shared_server(),
                 textf("SELECT pg_advisory_xact_lock(uuid_hash_extended('%s', 0))", player.id));
    struct crowd one = crowd_gather(stage->impatient, 1, opening_of(player, "PUT /v1/slots/a", 0));
    sleep_ms(2500);
    sql_release(lock);
    ck_assert_int_eq(status_heard(one.sockets[0]), 201);
}

/* The upload is the connection that has gone longest without a stride, and yet it stays. */
static void fill_up_with_the_idle(const struct stage *stage)
{
    struct server *server = stage->small[0];
    struct crowd upload = crowd_gather(server, 1, opening_of(stage->player, "PUT /v1/slots/b", 1));
    struct crowd idle = crowd_gather(server, 24, bytes_of(""));
    expect(put(via(server, stage->player), "c", "newcomer"), 201);
    ck_assert_uint_lt(crowd_remaining(idle), 16);
    crowd_send(upload, bytes_of("!"));
    ck_assert_int_eq(status_heard(upload.sockets[0]), 201);
    crowd_leave(idle);
}

static void fill_up_with_bodies(const struct stage *stage)
{
    struct server *server = stage->small[1];
    struct crowd crowd = crowd_gather(server, 18, opening_of(stage->player, "PUT /v1/slots/d", 9));
    struct crowd newcomer =
        crowd_gather(server, 1, opening_of(stage->player, "PUT /v1/slots/e", 0));
    assert_contains(wire_receive(newcomer.sockets[0], "\r\n").data, " 201 ");
    crowd_leave(crowd);
}

static void (*const scenes[])(const struct stage *) = {
    trickle_a_first_line, trickle_headers,       trickle_a_body,
    read_nothing,         upload_slowly,         download_slowly,
    wait_for_a_worker,    fill_up_with_the_idle, fill_up_with_bodies,
};

static void play(size_t index, void *stage)
{
    scenes[index](stage);
}

/* Each scene is mostly waiting, so they run at once. */
TEST(stalled_connections_make_way_and_slow_ones_finish)
{
    struct stage stage = {
        server_start(.flags = {"--idle-timeout", "2"}),
        {server_start(.flags = {"--max-connections", "16"}),
         server_start(.flags = {"--max-connections", "16"})},
        new_guest(),
        random_bytes(1, 2 * MIB),
    };
    expect(put_bytes(stage.player, "held", stage.save), 201);
    race(COUNT(scenes), play, &stage);
}

TEST(a_players_uploads_may_come_to_512_mib_at_once)
{
    struct caller player = new_guest();
    const char *asking =
        textf("%sExpect: 100-continue\r\n\r\n", request_head(player, "PUT /v1/slots/a", 256 * MIB));
    struct crowd crowd = crowd_gather(shared_server(), 2, bytes_of(asking));
    for (size_t i = 0; i < crowd.count; i++)
        ck_assert_int_eq(status_heard(crowd.sockets[i]), 100);
    assert_contains(wire_exchange(shared_server()->port, bytes_of(asking)).data, " 429 ");
    expect(put_bytes(player, "short", bytes_new(2 * MIB)), 201);
    crowd_leave(crowd);
    eventually(put_bytes(player, "long", bytes_new(17 * MIB)).status == 201);
}

TEST(a_player_has_eight_heavy_transfers_at_once_and_others_have_their_own)
{
    struct caller player = new_guest();
    struct bytes save = bytes_new(17 * MIB);
    expect(put_bytes(player, "a", save), 201);
    const char *asking =
        textf("%sExpect: 100-continue\r\n\r\n", request_head(player, "PUT /v1/slots/b", save.size));
    struct crowd crowd = crowd_gather(shared_server(), 8, bytes_of(asking));
    for (size_t i = 0; i < crowd.count; i++)
        ck_assert_int_eq(status_heard(crowd.sockets[i]), 100);

    expect_problem(load(player, "a"), 429, "rate_limited");
    assert_contains(wire_exchange(shared_server()->port, bytes_of(asking)).data, " 429 ");
    expect_problem(
        call(player, "PUT /v1/slots/b", .body = save, .headers = {"Transfer-Encoding: chunked"}),
        429, "rate_limited");
    expect(put(player, "small", "still saves"), 201);
    expect(put_bytes(new_guest(), "a", save), 201);
    crowd_leave(crowd);
    eventually(load(player, "a").status == 200);
}

static const char *const cut_bodies[] = {"Content-Length: 4194304\r\n\r\n",
                                         "Transfer-Encoding: chunked\r\n\r\n400000\r\n"};

TEST_EACH(a_large_body_that_is_cut_frees_its_spool_at_once, cut_bodies)
{
    struct caller player = new_guest();
    const char *head =
        textf("PUT /v1/slots/a HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\n%s",
              player.token, cut_bodies[row]);
    /* It all waits in the socket while the token is checked, so the end arrives with the data. */
    crowd_leave(crowd_gather(shared_server(), 1, bytes_join(bytes_of(head), bytes_new(20 * KIB))));
    const char *count = "route=\"/v1/slots/{slot}\",status=\"499\"} ";
    eventually(strstr(call(admin(shared_server()), "GET /metrics").body.data,
                      "\nsaveslot_open_requests 1\n") &&
               strstr(call(admin(shared_server()), "GET /metrics").body.data, count));
    expect(load(player, "a"), 404);
}
