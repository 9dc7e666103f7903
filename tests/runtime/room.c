/* Refusing writes before the storage is full. full_disk.sh does the same on a real, small disk. */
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

static const char *const bad_sizes[] = {"0", "-1G", "5 bananas", "G", "nan", "1e30"};

TEST_EACH(a_bad_size_is_refused, bad_sizes)
{
    assert_contains(expect_exit(saveslotd("routes", "--max-storage", bad_sizes[row]), 2).err.data,
                    "--max-storage");
}
