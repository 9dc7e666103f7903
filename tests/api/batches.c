/*
 * Reads that wait together share one statement, and each gets the very reply that it would alone.
 */
#include "tests/api/jam.h"

#include <stdlib.h>

struct read {
    struct caller caller;
    const char *line;
    const char *headers;
    int status;
};

/* Blanks the headers that differ between any two replies. */
static struct bytes comparable(struct bytes reply)
{
    static const char *const names[] = {"\r\nDate: ", "\r\nX-Request-Id: "};
    for (size_t i = 0; i < COUNT(names); i++) {
        char *value = strstr(reply.data, names[i]) + strlen(names[i]);
        memset(value, '-', strcspn(value, "\r"));
    }
    return reply;
}

static int send_read(const struct server *server, const struct read *read)
{
    return send_request(server, read->caller, read->line, read->headers, "");
}

static void expect_same_as_alone(const struct read *reads, size_t count)
{
    struct jam jam = jam_start();
    int *connections = keep(calloc(count, sizeof *connections));
    for (size_t i = 0; i < count; i++)
        connections[i] = send_read(jam.server, &reads[i]);
    jam_end(jam);

    for (size_t i = 0; i < count; i++) {
        struct bytes together = comparable(reply_on(connections[i]));
        struct bytes alone = comparable(reply_on(send_read(shared_server(), &reads[i])));
        assert_contains(together.data, textf("HTTP/1.1 %d ", reads[i].status));
        require(together.size == alone.size && memcmp(together.data, alone.data, alone.size) == 0,
                "read %zu was\n%.2000s\nand alone\n%.2000s", i, together.data, alone.data);
    }
}

static struct caller saver(const char *game, const char *text)
{
    struct caller player = new_guest_of(shared_server(), game);
    expect(put(player, "a?format=3&label=%22x%22", text), 201);
    return player;
}

/* Each has a save that no batch may show. */
struct outsiders {
    struct caller signed_out, banned, expired, forger;
};

static struct outsiders outsiders_of(const char *game, struct caller victim)
{
    struct outsiders outsiders = {saver(game, "out"), saver(game, "banned"), saver(game, "expired"),
                                  saver(game, "forger")};
    expect(call(outsiders.signed_out, "DELETE /v1/sessions/current?abandon=true"), 204);
    expect(manage(game, "PATCH", textf("/players/%s", outsiders.banned.id), "{'banned': true}"),
           200);
    sql_about(outsiders.expired,
              "UPDATE tokens SET renew_at = now() - interval '2 days',"
              " expires_at = now() - interval '1 day' WHERE player_id = $player");
    outsiders.forger.token =
        textf("ssp_%s%s", victim.id, outsiders.forger.token + strlen("ssp_") + strlen(victim.id));
    return outsiders;
}

TEST(loads_in_a_batch_get_the_replies_that_they_would_alone)
{
    const char *game = new_game("{}");
    struct caller one = saver(game, "one");
    struct caller other = saver(game, "other");
    struct caller idle = saver(game, "idle");
    struct caller damaged = saver(game, "damaged");
    struct outsiders outsiders = outsiders_of(game, one);
    expect(put(one, "empty", ""), 201);
    expect(put_bytes(one, "long", random_bytes(1, 2 * MIB)), 201);
    expect(put(one, "gone", "gone"), 201);
    expect(call(one, "DELETE /v1/slots/gone?base=1"), 204);
    const struct part *parts = PARTS({"x", bytes_of("ex")}, {"y", bytes_of("why")});
    expect(post_parts(one, "two",
                      "{'files': [{'path': 'x', 'part': 'x'}, {'path': 'y', 'part': 'y'}]}", parts),
           201);
    expect(
        publish(
            game, "start",
            "{'files': [{'path': 'x', 'part': 'x', 'shared': true}, {'path': 'y', 'part': 'y'}]}",
            parts),
        201);
    expect(post(one, "linked", "{'template': 'start'}"), 201);
    sql_about(idle,
              "UPDATE tokens SET renew_at = now() - interval '1 day' WHERE player_id = $player");
    sql_about(damaged, "UPDATE contents SET frame = 'noise' WHERE owner_id = $player");

    const struct read reads[] = {
        {one, "GET /v1/slots/a", "", 200},
        {other, "GET /v1/slots/a", "", 200},
        {outsiders.signed_out, "GET /v1/slots/a", "", 401},
        {outsiders.banned, "GET /v1/slots/a", "", 403},
        {outsiders.expired, "GET /v1/slots/a", "", 401},
        {outsiders.forger, "GET /v1/slots/a", "", 401},
        {idle, "GET /v1/slots/a", "", 200},
        {damaged, "GET /v1/slots/a", "", 500},
        {as_operator(other), "GET /v1/slots/a", textf("Save-Player: %s\r\n", other.id), 200},
        {one, "GET /v1/slots/a", "Accept-Encoding: zstd\r\n", 200},
        {one, "GET /v1/slots/a", "Range: bytes=1-\r\n", 206},
        {one, "GET /v1/slots/empty", "", 200},
        {one, "GET /v1/slots/long", "", 200},
        {one, "GET /v1/slots/gone", "", 404},
        {other, "GET /v1/slots/empty", "", 404},
        {one, "GET /v1/slots/two", "", 409},
        {one, "GET /v1/slots/two/versions/head/files/y", "", 200},
        {one, "GET /v1/slots/two/versions/head/files/z", "", 404},
        {one, "GET /v1/slots/linked/versions/head/files/x", "", 200},
        {one, "GET /v1/slots/linked/versions/head/files/y", "", 200},
        {one, "GET /v1/slots", "", 200},
    };
    expect_same_as_alone(reads, COUNT(reads));
    expect(call(damaged, "DELETE /v1/me"), 204);
}

TEST(lists_in_a_batch_get_the_replies_that_they_would_alone)
{
    const char *game = new_game("{}");
    struct caller one = saver(game, "one");
    struct caller other = saver(game, "other");
    struct outsiders outsiders = outsiders_of(game, one);
    expect(put(one, "b", "b"), 201);
    expect(put(one, "gone", "gone"), 201);
    expect(call(one, "DELETE /v1/slots/gone?base=1"), 204);
    const char *known = textf("If-None-Match: %s\r\n", header(call(one, "GET /v1/slots"), "etag"));
    const char *cursor = field(call(one, "GET /v1/slots?limit=1"), "next_cursor");

    const struct read reads[] = {
        {one, "GET /v1/slots", "", 200},
        {other, "GET /v1/slots", "", 200},
        {new_guest(), "GET /v1/slots", "", 200},
        {outsiders.signed_out, "GET /v1/slots", "", 401},
        {outsiders.banned, "GET /v1/slots", "", 403},
        {outsiders.expired, "GET /v1/slots", "", 401},
        {outsiders.forger, "GET /v1/slots", "", 401},
        {one, "GET /v1/slots", known, 304},
        {other, "GET /v1/slots", known, 200},
        {one, "GET /v1/slots?deleted=true", known, 200},
        {one, "GET /v1/slots", textf("If-None-Match: \"0\"\r\n%s", known), 304},
        {one, "GET /v1/slots?limit=1", "", 200},
        {one, textf("GET /v1/slots?cursor=%s", cursor), "", 200},
        {one, "GET /v1/slots?limit=0", "", 400},
        {one, "GET /v1/slots/a", "", 200},
    };
    expect_same_as_alone(reads, COUNT(reads));
}

/* Each needs a further call, to find its dictionary. The plain load's batch comes just before. */
TEST(deltas_that_waited_behind_a_batch_are_against_their_dictionaries)
{
    struct bytes old = random_bytes(1, 4 * KIB), head = random_edit(2, old, 3);
    const char *headers =
        textf("Accept-Encoding: dcz\r\nAvailable-Dictionary: :%s:\r\n", base64(sha256_raw(old)));
    struct read reads[] = {{saver("default", "one"), "GET /v1/slots/a", "", 200},
                           {new_guest(), "GET /v1/slots/a", headers, 200},
                           {new_guest(), "GET /v1/slots/a", headers, 200}};
    for (size_t i = 1; i < COUNT(reads); i++) {
        expect(put_bytes(reads[i].caller, "a", old), 201);
        expect(put_bytes(reads[i].caller, "a?base=1", head), 200);
    }

    struct jam jam = jam_start();
    int connections[2 * COUNT(reads)];
    /* Twice, since the first group also prepares its statements. */
    for (size_t i = 0; i < COUNT(connections); i++)
        connections[i] = send_read(jam.server, &reads[i % COUNT(reads)]);
    jam_end(jam);
    for (size_t i = 0; i < COUNT(connections); i++) {
        struct bytes reply = reply_on(connections[i]);
        size_t start = (size_t)(strstr(reply.data, "\r\n\r\n") + 4 - reply.data);
        struct bytes body = bytes_slice(reply, start, reply.size - start);
        ck_assert(i % COUNT(reads) ? bytes_equal(delta_apply(old, body), head)
                                   : bytes_equal(body, bytes_of("one")));
    }
}

static const char *const usual_reads[][2] = {{"GET /v1/slots/a", "file_locate_batch"},
                                             {"GET /v1/slots", "slot_list_batch"}};

TEST_EACH(usual_reads_need_no_call_after_their_batch, usual_reads)
{
    struct caller player = saver("default", "one");
    struct caller other = saver("default", "other");
    struct jam jam = jam_start();
    int first = send_request(jam.server, player, usual_reads[row][0], "", "");
    int second = send_request(jam.server, other, usual_reads[row][0], "", "");
    const char *start = sql(shared_server(), "SELECT now()");
    jam_end(jam);
    ck_assert_int_eq(status_on(first), 200);
    ck_assert_int_eq(status_on(second), 200);
    /* An idle connection shows its last statement. */
    ck_assert_int_eq(
        sql_number(shared_server(),
                   textf("SELECT count(*) FROM pg_stat_activity WHERE query_start > '%s'"
                         " AND starts_with(query, 'SELECT * FROM %s(')",
                         start, usual_reads[row][1])),
        1);
}

TEST(saves_that_waited_among_loads_each_get_their_own_reply)
{
    struct caller reader = saver("default", "one");
    struct caller writers[] = {new_guest(), new_guest()};
    struct jam jam = jam_start();
    int loading = send_request(jam.server, reader, "GET /v1/slots/a", "", "");
    int saving[COUNT(writers)];
    for (size_t i = 0; i < COUNT(writers); i++)
        saving[i] = send_request(jam.server, writers[i], "PUT /v1/slots/a", "", writers[i].id);
    jam_end(jam);
    ck_assert_int_eq(status_on(loading), 200);
    for (size_t i = 0; i < COUNT(writers); i++)
        assert_contains(reply_on(saving[i]).data, sha256_hex(bytes_of(writers[i].id)));
}
