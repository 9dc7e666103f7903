#include "tests/overload/floods.h"

#include "tests/overload/crowd.h"
#include "tests/overload/gauges.h"

static void wait_out(const struct flood_test *flood_test)
{
    while (flood_test_goes_on(flood_test))
        sleep_ms(20);
}

static void expect_all_dismissed(struct crowd crowd)
{
    if (is_full_size())
        eventually(crowd_remaining(crowd) == 0);
    crowd_leave(crowd);
}

/* Each has made a request, after which a connection's whole buffer is resident. */
void flood_idle(struct flood_test *flood_test)
{
    struct crowd crowd = crowd_gather(flood_test->server, sized(200, 10000),
                                      bytes_of("GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n"));
    for (size_t i = 0; i < crowd.count; i++)
        flood_test_note(flood_test, status_heard(crowd.sockets[i]), 200);
    publish_figures("  %zu idle connections were kept", crowd_remaining(crowd));
    wait_out(flood_test);
    expect_all_dismissed(crowd);
}

void flood_trickles(struct flood_test *flood_test)
{
    size_t half = sized(20, 500);
    struct crowd headers =
        crowd_gather(flood_test->server, half, bytes_of("PUT /v1/slots/a HTTP/1.1\r\nX: "));
    struct crowd bodies = crowd_gather(
        flood_test->server, half, opening_of(flood_test_guest(flood_test), "PUT /v1/slots/a", MIB));
    for (; flood_test_goes_on(flood_test); sleep_ms((int)sized(20, 1000))) {
        crowd_send(headers, bytes_of("a"));
        crowd_send(bodies, bytes_of("a"));
    }
    crowd_turn_abrupt(headers);
    expect_all_dismissed(headers);
    expect_all_dismissed(bodies);
}

/* At full size, most guesses come from a new address, so that no rate limit spares the hashing. */
static void guess(size_t index, void *context)
{
    struct flood_test *flood_test = context;
    uint64_t seed = index;
    do {
        uint64_t address = is_full_size() && index % 8 ? random_below(&seed, 1 << 16) : 0;
        struct reply reply = call(
            anonymous(flood_test->server), "POST /v1/sessions", .may_fail = true,
            .json = textf("{'game': '%s', 'username': 'a', 'password': 'guess'}", flood_test->game),
            .headers = {
                textf("X-Forwarded-For: 10.0.%d.%d", (int)(address >> 8), (int)(address & 255))});
        if (!flood_test_note(flood_test, reply.status, 401))
            sleep_ms((int)sized(20, 200));
    } while (flood_test_goes_on(flood_test));
}

void flood_passwords(struct flood_test *flood_test)
{
    race(sized(16, 256), guess, flood_test);
    ck_assert_uint_gt(flood_test->statuses[429], 0);
}

struct cargo {
    struct flood_test *flood_test;
    struct bytes body;
    const char *sha256;
};

/* Tries again after a refusal, as a client does. */
static void upload(size_t index, void *context)
{
    (void)index;
    const struct cargo *cargo = context;
    struct caller player = flood_test_guest(cargo->flood_test);
    struct reply reply;
    do
        reply = call(player, "PUT /v1/slots/a", .body = cargo->body, .may_fail = true);
    while (!flood_test_note(cargo->flood_test, reply.status, 201) && (sleep_ms(5000), true));
    ck_assert_str_eq(field(reply, "files.0.sha256"), cargo->sha256);
}

void flood_large_uploads(struct flood_test *flood_test)
{
    struct bytes save = random_bytes(1, sized(2, setting("UPLOAD_MIB", 256)) * MIB);
    race(sized(4, 50), upload, &(struct cargo){flood_test, save, sha256_hex(save)});
}

/* Bodies of this size are read before their tokens are checked. Each stops a byte short. */
void flood_hoarded_bodies(struct flood_test *flood_test)
{
    struct bytes head = opening_of((struct caller){.token = "none"}, "PUT /v1/slots/a", MIB);
    struct crowd crowd =
        crowd_gather(flood_test->server, sized(10, 1000), bytes_join(head, bytes_new(MIB - 1)));
    wait_out(flood_test);
    crowd_send(crowd, bytes_of("!"));
    for (size_t i = 0; i < crowd.count; i++)
        flood_test_note(flood_test, status_heard(crowd.sockets[i]), 401);
    crowd_leave(crowd);
}

static struct crowd start_downloads(struct flood_test *flood_test, size_t count, size_t size)
{
    struct caller player = flood_test_guest(flood_test);
    expect(put_bytes(player, "a", random_bytes(1, size)), 201);
    struct crowd crowd =
        crowd_gather(flood_test->server, count, opening_of(player, "GET /v1/slots/a", 0));
    for (size_t i = 0; i < crowd.count; i++)
        flood_test_note(flood_test, status_heard(crowd.sockets[i]), 200);
    return crowd;
}

void flood_unread_downloads(struct flood_test *flood_test)
{
    struct crowd small = start_downloads(flood_test, sized(10, 1000), MIB);
    struct crowd large = start_downloads(flood_test, sized(2, 20), sized(2, 32) * MIB);
    wait_out(flood_test);
    crowd_leave(small);
    crowd_leave(large);
}

static void send_json(size_t index, void *context)
{
    (void)index;
    const struct cargo *cargo = context;
    struct caller player = flood_test_guest(cargo->flood_test);
    do {
        struct reply reply = call(player, "PATCH /v1/me", .body = cargo->body,
                                  .headers = {"Content-Encoding: zstd"}, .may_fail = true);
        flood_test_note(cargo->flood_test, reply.status, 400);
    } while (flood_test_goes_on(cargo->flood_test));
}

/* A hundred bytes that parse into some 20 MiB, which is as much as a small body may. */
void flood_swelling_json(struct flood_test *flood_test)
{
    const char *json =
        textf("{\"display_name\": [%s%s0]}", text_repeat("{},", 49000), text_repeat("0,", 180000));
    race(sized(2, 64), send_json, &(struct cargo){flood_test, zstd_pack(bytes_of(json)), NULL});
}

TEST(saves_flow_past_every_flood_at_once)
{
    flood_test_run(&(struct flood_test){"Every flood at once", PAST_THE_TIMEOUT_SECONDS,
                                        .floods = {flood_idle, flood_trickles, flood_passwords,
                                                   flood_hoarded_bodies, flood_unread_downloads,
                                                   flood_swelling_json, flood_large_uploads}});
}
