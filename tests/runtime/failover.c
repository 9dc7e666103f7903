/* Following a multi-host URL past hosts that hang. A read-only copy stands in for a standby. */
#include "tests/faults/postmaster.h"
#include "tests/runtime/runtime.h"

TEST(saves_move_from_a_frozen_primary_to_the_promoted_standby)
{
    struct server *primary = server_start(.data = temp_folder());
    struct caller player = new_guest_of(primary, "default");
    struct server standby = {.database = database_copy(primary)};
    const char *read_only = "ALTER DATABASE %s SET default_transaction_read_only = ";
    const char *name = sql(&standby, "SELECT current_database()");
    sql(primary, textf("CREATE DATABASE %s", name));
    const char *original = text_replace(primary->database, "/saveslot?", textf("/%s?", name));
    expect_exit(run_command(.argv = {"psql", "-X", original},
                            .input = run("pg_dump", standby.database).out),
                0);
    sql(shared_server(), textf("%son", text_replace(read_only, "%s", name)));

    struct server *server =
        server_start(.database = textf("%s,%s/postgres", original, shared_server()->options.data));
    player = via(server, player);
    for (int i = 0; i < 16; i++)
        advance(player, "a", "", textf("%d", i));

    struct process waker = postmaster_freeze(postmaster_of(primary));
    sql(shared_server(), textf("%soff", text_replace(read_only, "%s", name)));
    int statuses[9];
    for (size_t i = 0; i < COUNT(statuses); i++)
        statuses[i] = put(player, textf("after%zu", i), "moved").status;
    postmaster_thaw(waker);

    /* Only the request that met the silence may fail: the other workers learn from it. */
    for (size_t i = 1; i < COUNT(statuses); i++)
        ck_assert_int_eq(statuses[i], 201);
    ck_assert_int_ge(sql_number(&standby, "SELECT count(*) FROM slots"), 8);
    assert_lacks(server_log(server), "too long");
}
