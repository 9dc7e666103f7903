/* Refusing writes before the storage is full. tests/faults/slow does so on real, small disks. */
#include "tests/runtime/runtime.h"

TEST(max_storage_refuses_writes_until_a_purge_makes_room)
{
    struct server *server =
        server_start(.database = database_create(), .flags = {"--max-storage", "5m"});
    struct caller player = new_guest_of(server, "default");
    expect(put_bytes(player, "a", random_bytes(1, 3 * MIB)), 201);
    expect_problem(put_bytes(player, "b", random_bytes(2, 3 * MIB)), 507, "storage_full");
    expect_json(call(player, "GET /v1/sessions"), 200,
                "{'sessions': [{'last_refused': {'code': 'storage_full'}}]}");
    expect(call(player, "DELETE /v1/slots/a?base=1&purge=true"), 204);
    eventually(put_bytes(player, "b", random_bytes(2, 3 * MIB)).status == 201);
}

TEST(a_short_disk_refuses_writes_while_loads_sign_ins_deletes_and_operators_go_on)
{
    struct server *server = server_start(.data = temp_folder());
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "kept"), 201);
    server_stop(server);
    server->options.flags[0] = "--min-free=100000T";
    server_restart(server);

    expect_problem(put(player, "b", "refused"), 507, "storage_full");
    const char *copy = "{'from': {'slot': 'a', 'version': 1}}";
    expect(call(admin(server), "POST /v1/slots/c/versions", .json = copy,
                .headers = {textf("Save-Player: %s", player.id)}),
           201);
    expect(post(player, "b", "{'from': {'slot': 'a', 'version': 1}}"), 507);
    expect(call(player, "POST /v1/uploads", .headers = {TUS, "Upload-Length: 5"}), 507);
    expect(call(player, "POST /v1/progress", .json = "{'stats': [{'name': 'a', 'add': 1}]}"), 507);
    expect(call(player, "PATCH /v1/settings", .json = "{'music': false}"), 507);
    expect(sign_up(server, unique_name(), ""), 507);

    expect_text(load(player, "a"), "kept");
    expect(call(player, "GET /v1/me/export"), 200);
    expect_json(sign_in(server, textf("{'device_key': '%s'}", player.device_key)), 201,
                "{'created': false}");
    expect(call(player, "DELETE /v1/slots/a?base=1"), 204);
    expect(call(admin(server), "PUT /v1/admin/games/default", .json = "{}"), 200);
    assert_contains(call(admin(server), "GET /metrics").body.data, "\nsaveslot_storage_full 1\n");
}

static struct reply keyed(struct caller player, struct request request, int number)
{
    request.headers[0] = textf("Idempotency-Key: %s/%d", request.line, number);
    return http_call(player, &request);
}

TEST(with_no_room_a_repeated_write_still_gets_its_first_reply_and_stores_nothing)
{
    struct caller player = new_guest();
    struct caller refused = via(server_start(.flags = {"--max-storage", "1"}), player);
    const struct request writes[] = {
        {"PUT /v1/slots/small", .text = "small"},
        {"PUT /v1/slots/large", .body = random_bytes(1, 2 * MIB)},
        {"POST /v1/slots/copy/versions", .json = "{'from': {'slot': 'small', 'version': 1}}"},
        {"POST /v1/progress", .json = "{'stats': [{'name': 'a', 'add': 1}]}"},
        {"PATCH /v1/settings", .json = "{'music': false}"},
    };
    for (size_t i = 0; i < COUNT(writes); i++) {
        expect_problem(keyed(refused, writes[i], 5), 507, "storage_full");
        struct reply first = keyed(player, writes[i], 5);
        ck_assert_int_eq(first.status / 100, 2);
        expect_body(keyed(refused, writes[i], 5), first.status, first.body);
        expect_problem(keyed(refused, writes[i], 4), 409, "stale_key");
        expect_problem(keyed(refused, writes[i], 6), 507, "storage_full");
    }

    /* A used key is no way past the limit. */
    struct pg_conn *no_new_pieces = sql_hold(shared_server(), "LOCK pieces IN SHARE MODE");
    struct request other = {writes[1].line, .body = random_bytes(2, 2 * MIB)};
    expect_problem(keyed(refused, other, 5), 422, "key_reused");
    sql_release(no_new_pieces);
}

static const char *const bad_sizes[] = {"0", "-1G", "5 bananas", "G", "nan", "1e30"};

TEST_EACH(a_bad_size_is_refused, bad_sizes)
{
    assert_contains(expect_exit(saveslotd("routes", "--max-storage", bad_sizes[row]), 2).err.data,
                    "--max-storage");
}
