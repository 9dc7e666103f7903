/* Long downloads, which are sent while their later pieces are still being read. */
#include "tests/api/steps.h"

#include <unistd.h>

#define LONG_BYTES (17 * MIB + 5)

/* It compresses well, and every piece is different. */
static struct bytes long_save(void)
{
    struct bytes save = bytes_new(LONG_BYTES);
    for (size_t piece = 0; piece < LONG_BYTES / MIB; piece++)
        memcpy(save.data + piece * MIB + 1, random_bytes(piece, 8 * KIB).data, 8 * KIB);
    return save;
}

/* Reads the reply's headers, and leaves its body waiting. */
static int begin_download_with(struct caller player, const char *line, const char *headers,
                               size_t size)
{
    int connection = wire_connect(shared_server()->port);
    const char *head =
        textf("%s%sConnection: close\r\n\r\n", request_head(player, line, 0), headers);
    ck_assert(wire_send(connection, bytes_of(head)));
    assert_contains(wire_receive(connection, "\r\n\r\n").data, textf("Content-Length: %zu", size));
    return connection;
}

static int begin_download(struct caller player, const char *line)
{
    return begin_download_with(player, line, "", LONG_BYTES);
}

static struct bytes finish_download(int connection)
{
    struct bytes body = wire_receive(connection, NULL);
    close(connection);
    return body;
}

TEST(a_long_file_arrives_whole_as_frames_and_from_any_offset)
{
    struct caller player = new_guest();
    struct bytes save = long_save();
    expect(put_bytes(player, "a", save), 201);
    expect_body(load(player, "a"), 200, save);
    expect_body(call(player, "GET /v1/slots/a", .headers = {"Range: bytes=7-"}), 206,
                bytes_slice(save, 7, save.size - 7));
    struct reply packed = call(player, "GET /v1/slots/a",
                               .headers = {"Accept-Encoding: zstd", "Save-Frames: several"});
    ck_assert_uint_lt(packed.body.size, MIB);
    ck_assert_str_eq(header(packed, "content-length"), textf("%zu", packed.body.size));
    ck_assert(bytes_equal(zstd_unpack(packed.body), save));
}

TEST(damage_late_in_a_long_file_cuts_the_reply_short_and_the_next_load_says_why)
{
    struct caller player = new_guest();
    struct bytes save = long_save();
    expect(put_bytes(player, "a", save), 201);
    sql_about(player, "UPDATE pieces SET frame = set_bit(frame, 800, 1 - get_bit(frame, 800))"
                      " WHERE owner_id = $player AND number = 16");
    struct bytes body = finish_download(begin_download(player, "GET /v1/slots/a"));
    ck_assert_uint_le(body.size, 16 * MIB);
    ck_assert(bytes_equal(body, bytes_slice(save, 0, body.size)));
    expect_problem(load(player, "a"), 500, "content_damaged");

    expect(put_bytes(player, "a?on_conflict=overwrite", save), 200);
    expect_body(load(player, "a"), 200, save);
}

TEST(stalled_readers_hold_no_worker_and_may_go_on_after_their_file_is_packed)
{
    use_own_database();
    struct caller player = new_guest();
    struct bytes save = random_bytes(1, LONG_BYTES);
    expect(put_bytes(player, "a", save), 201);
    int readers[4];
    for (size_t i = 0; i < COUNT(readers); i++)
        readers[i] = begin_download(player, "GET /v1/slots/a");
    expect_body(load(player, "a"), 200, save);
    for (size_t i = 1; i < COUNT(readers); i++)
        close(readers[i]);

    expect(put_bytes(player, "a?base=1", random_edit(2, save, 1)), 200);
    server_maintain(shared_server());
    ck_assert_str_eq(sql_about(player, "SELECT count(base) FROM contents"), "1");
    ck_assert(bytes_equal(finish_download(readers[0]), save));
}

TEST(frames_are_cut_short_and_never_mixed_if_their_file_is_packed_between_two_statements)
{
    use_own_database();
    struct caller player = new_guest();
    struct bytes save = random_bytes(1, LONG_BYTES);
    memset(save.data, 0, 64 * KIB); /* so that frames are worth sending */
    expect(put_bytes(player, "a", save), 201);
    struct bytes frames = call(player, "GET /v1/slots/a",
                               .headers = {"Accept-Encoding: zstd", "Save-Frames: several"})
                              .body;
    int reader =
        begin_download_with(player, "GET /v1/slots/a",
                            "Accept-Encoding: zstd\r\nSave-Frames: several\r\n", frames.size);

    expect(put_bytes(player, "a?base=1", random_edit(2, save, 1)), 200);
    /* As if it had run just before the packer's commit. */
    sql(shared_server(),
        WITH_FUNCTIONS "CREATE OR REPLACE FUNCTION pieces_size(p_owner uuid, p_sha256 bytea,"
                       " p_first integer, p_last integer, OUT bytes bigint, OUT has_cold boolean)"
                       " LANGUAGE sql AS 'SELECT 1, false'");
    server_maintain(shared_server());
    ck_assert_str_eq(sql_about(player, "SELECT count(base) FROM contents"), "1");
    struct bytes body = finish_download(reader);
    ck_assert(bytes_equal(body, bytes_slice(frames, 0, body.size)));
}

/* Asks whether a body of this size may be sent, and leaves it unsent. */
static const char *offer_body(struct caller player, size_t size, int *connection)
{
    *connection = wire_connect(shared_server()->port);
    const char *head = request_head(player, "PUT /v1/slots/a", size);
    ck_assert(wire_send(*connection, bytes_of(textf("%sExpect: 100-continue\r\n\r\n", head))));
    return textf("%.3s", wire_receive(*connection, "\r\n\r\n").data + strlen("HTTP/1.1 "));
}

static const char *status_for_body(struct caller player, size_t size)
{
    int connection;
    const char *status = offer_body(player, size, &connection);
    close(connection);
    return status;
}

static const struct {
    size_t count, size;
} full_shares[] = {{2, 256 * MIB}, {8, LONG_BYTES}};

TEST_EACH(a_player_may_have_only_so_many_long_uploads_under_way, full_shares)
{
    struct caller player = new_guest();
    int connections[8] = {0};
    for (size_t i = 0; i < full_shares[row].count; i++)
        ck_assert_str_eq(offer_body(player, full_shares[row].size, &connections[i]), "100");
    ck_assert_str_eq(status_for_body(player, LONG_BYTES), "429");
    ck_assert_str_eq(status_for_body(new_guest(), LONG_BYTES), "100");
    expect(put_bytes(player, "short", random_bytes(1, 2 * MIB)), 201);

    close(connections[0]);
    eventually(strcmp(status_for_body(player, LONG_BYTES), "100") == 0);
    for (size_t i = 1; i < full_shares[row].count; i++)
        close(connections[i]);
}
