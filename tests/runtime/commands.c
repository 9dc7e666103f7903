/* `saveslotd check`, `new-token`, and the manual's list of commands and options. */
#include "tests/runtime/runtime.h"

#include <stdatomic.h>

static const struct {
    const char *damage;
    const char *named;
} faults[] = {
    {"UPDATE pieces SET frame = set_byte(frame, 999, get_byte(frame, 999) # 1) WHERE number = 1",
     "slot \"large\" version 1 file \"save\": content"},
    {"UPDATE pieces SET number = number + 10 WHERE number < 2;"
     "UPDATE pieces SET number = 11 - number WHERE number > 9",
     "doesn't match its SHA-256"},
    {"DELETE FROM pieces", "wrong number of pieces"},
    {"DELETE FROM contents WHERE size = 3", "slot \"small\" version 1 file \"save\": content"},
    {"UPDATE contents SET refs = 2 WHERE size = 3", "counts 2 versions"},
    {"UPDATE versions SET sizes = '{4}' WHERE slot = 'small'", "wrong size"},
    {"DELETE FROM versions WHERE slot = 'small'", "slot \"small\" version 1: the head is missing"},
    {"DELETE FROM slots WHERE name = 'small'", "slot \"small\" version 1: its slot is missing"},
    {"UPDATE slots SET conflicts = 1", "counts 1 conflicts, but has 0"},
    {"UPDATE vaults SET used_bytes = 1 WHERE used_bytes > 0", "usage counts 1 bytes"},
};

TEST(check_names_the_place_of_each_kind_of_fault)
{
    struct server *server = server_start(.database = database_create());
    for (size_t i = 0; i < COUNT(faults); i++) {
        struct caller player = new_guest_of(server, "default");
        expect(put_bytes(player, "large", random_bytes(1, 2 * MIB + 1)), 201);
        expect(put(player, "small", "one"), 201);
        assert_contains(expect_exit(saveslotd("check", "--database", server->database), 0).out.data,
                        "Checked 2 stored files");
        sql(server, faults[i].damage);
        const char *report =
            expect_exit(saveslotd("check", "--database", server->database), 1).out.data;
        assert_contains(report, textf("player %s", player.id));
        assert_contains(report, faults[i].named);
        expect(call(player, "DELETE /v1/me"), 204);
    }
}

TEST(check_reads_past_its_first_page)
{
    struct server *server = server_start(.database = database_create());
    struct caller player = new_guest_of(server, "default");
    for (int i = 0; i < 300; i++)
        expect(put(player, textf("%d", i), textf("%03d", i)), 201);
    assert_contains(expect_exit(saveslotd("check", "--database", server->database), 0).out.data,
                    "Checked 300 stored files of 900 bytes");
}

struct busy_server {
    struct server *server;
    atomic_bool is_checked;
};

static void write_or_check(size_t index, void *context)
{
    struct busy_server *busy = context;
    for (int round = 0; index == 0 && round < 6; round++) {
        expect_exit(saveslotd("check", "--database", busy->server->database), 0);
        server_maintain(busy->server);
    }
    if (index == 0)
        busy->is_checked = true;
    for (uint64_t round = 0; !busy->is_checked; round++) {
        struct caller player = new_guest_of(busy->server, "default");
        struct bytes save = random_text(round, index == 1 ? 1100 * KIB : KIB);
        for (uint64_t i = 0; i < (index == 1 ? 3 : 20); i++)
            advance(player, "a", "", random_edit(i, save, 3).data);
        if (round % 4)
            expect(call(player, "DELETE /v1/me"), 204);
    }
}

TEST(check_finds_no_fault_in_live_writes_packing_and_erasure)
{
    race(3, write_or_check,
         &(struct busy_server){.server = server_start(.database = database_create())});
}

TEST(a_new_token_replaces_the_lost_one_at_once)
{
    struct server *server = server_start(.database = database_create(), .no_admin_token = true);
    eventually(strstr(file_read(server->process.out_path).data, "curl"));
    const char *lost = strstr(file_read(server->process.out_path).data, "ssa_");
    struct outcome drawn = expect_exit(saveslotd("new-token", "--database", server->database), 0);
    struct caller owner = {server->url, .token = text_replace(drawn.out.data, "\n", "")};
    expect_json(call(owner, "GET /v1/admin/audit"), 200, "{'entries': [{'action': 'new-token'}]}");
    owner.token = textf("%.*s", (int)strcspn(lost, "\n"), lost);
    expect(call(owner, "GET /v1/admin/audit"), 401);
}

TEST(the_manual_lists_exactly_the_commands_and_options_of_the_help)
{
    const char *in_help = run_command(.argv = {"sed", "-nE", "s/^  ([a-z-]+).*/\\1/p"},
                                      .input = saveslotd("--help").out)
                              .out.data;
    const char *in_manual =
        run("sed", "-nE", "/^## Logs/q; s/^\\| `([a-z-]+)[ `].*/\\1/p", "docs/server.md").out.data;
    assert_contains(in_help, "--max-storage");
    ck_assert_str_eq(in_manual, in_help);
}
