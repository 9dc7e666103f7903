/* A write is reported as stored only if it is, and whatever was reported as stored is there. */
#include "tests/api/steps.h"

#include <signal.h>
#include <stdatomic.h>

enum {
    WRITERS = 4
};

struct ledger {
    struct caller player;
    pid_t server;
    atomic_int acknowledged;
    int interrupted[WRITERS]; /* the number of the write that got no answer */
};

static struct bytes save_number(size_t writer, int number)
{
    return random_bytes((uint64_t)number * WRITERS + writer, writer ? 2 * KIB : 1100 * KIB);
}

static struct reply send_save(struct caller player, size_t writer, int number)
{
    return call(player, textf("PUT /v1/slots/%zu?on_conflict=overwrite", writer),
                .body = save_number(writer, number), .may_fail = true,
                .headers = {textf("Idempotency-Key: %zu/%d", writer, number)});
}

static void write_until_killed(size_t writer, void *context)
{
    struct ledger *ledger = context;
    int number = 1;
    for (struct reply reply; (reply = send_save(ledger->player, writer, number)).status; number++) {
        expect(reply, number == 1 ? 201 : 200);
        if (++ledger->acknowledged == 40)
            kill(ledger->server, SIGKILL);
    }
    ledger->interrupted[writer] = number;
}

TEST(kill_9_in_mid_write_loses_no_acknowledged_save_and_a_retry_applies_once)
{
    struct server *node = server_start_node();
    struct ledger ledger = {.player = via(node, guest_under("{'history': {'versions': 1000}}")),
                            .server = node->process.pid};
    race(WRITERS, write_until_killed, &ledger);
    server_kill(node);
    server_restart(node);

    for (size_t writer = 0; writer < WRITERS; writer++) {
        int last = ledger.interrupted[writer];
        ck_assert_int_eq(field_number(send_save(ledger.player, writer, last), "version"), last);
        for (int number = 1; number <= last; number++)
            expect_body(load_file(ledger.player, textf("%zu", writer), textf("%d", number), "save"),
                        200, save_number(writer, number));
    }
}

TEST(a_commit_that_fails_for_a_full_disk_is_507_and_loads_go_on)
{
    struct server *server = server_start(.database = database_create());
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "stored"), 201);
    sql(server, "CREATE FUNCTION public.fail() RETURNS trigger LANGUAGE plpgsql AS"
                " 'BEGIN RAISE disk_full; END';"
                "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON versions INITIALLY DEFERRED"
                " FOR EACH ROW EXECUTE FUNCTION public.fail()");
    expect_problem(put(player, "a?base=1", "not stored"), 507, "storage_full");
    expect_problem(put_bytes(player, "a?base=1", random_bytes(1, 2 * MIB)), 507, "storage_full");
    expect_text(load(player, "a"), "stored");

    sql(server, "DROP TRIGGER at_commit ON versions");
    expect(put(player, "a?base=1", "stored again"), 200);
    audit_storage(server);
}

TEST(a_spool_that_fails_is_an_error_and_never_a_short_save)
{
    const char *spool = temp_folder();
    struct caller player = via(server_start(.flags = {"--spool", spool}), new_guest());
    expect(put_bytes(player, "a", random_bytes(1, 8 * MIB)), 201);
    folder_remove(spool);

    ck_assert_int_ge(put_bytes(player, "a?base=1", random_bytes(2, 8 * MIB)).status, 500);
    ck_assert_int_ge(load(player, "a").status, 500);
    expect(put(player, "b", "small saves go on"), 201);
    expect_body(load(via(shared_server(), player), "a"), 200, random_bytes(1, 8 * MIB));
}
