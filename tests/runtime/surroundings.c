/*
 * What operators put around the server: poolers, proxies, replication, and a database's own disk.
 */
#include "tests/runtime/runtime.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Returns the URL of the shared database through a PgBouncer with these settings. */
static const char *through_pgbouncer(const char *settings)
{
    int port;
    close(wire_listen(&port));
    const char *folder = temp_folder();
    file_write(textf("%s/pgbouncer.ini", folder),
               bytes_of(textf("[databases]\nsaveslot = host=%s/postgres user=saveslot\n"
                              "[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"
                              "unix_socket_dir =\nauth_type = any\n"
                              "ignore_startup_parameters = options\n%s\n",
                              shared_server()->options.data, port, settings)));
    /* It refuses to run as root. */
    const char *script = "PATH=$PATH:/usr/sbin exec $0 pgbouncer pgbouncer.ini";
    struct process pooler = process_start(
        &(struct command){.argv = {"sh", "-c", script,
                                   geteuid() ? "env" : "setpriv --reuid=postgres --pdeathsig=KILL"},
                          .folder = folder});
    while (!strstr(file_read(pooler.err_path).data, "process up")) {
        require(process_is_running(pooler), "pgbouncer: %s", file_read(pooler.err_path).data);
        sleep_ms(5);
    }
    return textf("postgresql://saveslot@127.0.0.1:%d/saveslot", port);
}

static const char *const sharing_pools[] = {
    "pool_mode = transaction",
    "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3",
    "pool_mode = statement",
};

TEST_EACH(a_pooler_that_shares_sessions_is_refused_by_name, sharing_pools)
{
    const char *url = through_pgbouncer(sharing_pools[row]);
    assert_contains(
        expect_exit(saveslotd("--database", url, "--listen", "127.0.0.1:0"), 1).err.data,
        "set PgBouncer's pool_mode to session");
}

static void save_promptly(size_t index, void *context)
{
    time_t start = time(NULL);
    struct reply reply = put(*(struct caller *)context, textf("%zu", index), "saved");
    if (reply.status != 201)
        expect_problem(reply, 503, "unavailable");
    ck_assert_int_lt(time(NULL) - start, 10);
}

TEST(a_session_pool_serves_and_a_full_one_gives_a_prompt_503_and_says_why)
{
    const char *url = through_pgbouncer("pool_mode = session\ndefault_pool_size = 2");
    struct server *server = server_start(.database = url, .flags = {"--jobs", "off"});
    struct pg_conn *held[] = {sql_hold(server, "SELECT"), sql_hold(server, "SELECT")};
    struct caller player = via(server, new_guest());
    race(20, save_promptly, &player);
    expect_problem(put(player, "a", "saved"), 503, "unavailable");
    assert_contains(server_log(server), "the pool must hold every connection");

    sql_release(held[0]);
    sql_release(held[1]);
    eventually(put(player, "a", "saved").status == 201);
}

TEST(every_table_can_be_published_for_logical_replication)
{
    ck_assert_str_eq(
        sql(shared_server(),
            "SELECT relname FROM pg_class c WHERE relnamespace = 'saveslot'::regnamespace"
            " AND relkind = 'r' AND relpersistence = 'p' AND relreplident = 'd'"
            " AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)"),
        "");
    struct server *server = server_start(.database = database_create());
    sql(server, "SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES");
    struct bytes document = file_read("docs/dungeon.json");
    for (int i = 0; i < 2; i++)
        expect(call(admin(server), "PUT /v1/admin/games/default", .body = document), 200);
}

TEST(the_log_suggests_that_an_address_at_its_sign_up_limit_may_be_a_proxy)
{
    struct server *server = server_start(.database = database_create(), .rate_limit = true,
                                         .flags = {"--log-requests", "off"});
    expect(call(admin(server), "PUT /v1/admin/games/default",
                .json = "{'limits': {'signups_per_hour': 1}}"),
           200);
    for (int i = 0; i < 3; i++)
        expect(sign_in(server, textf("{'device_key': '%032d'}", i)), i ? 429 : 201);
    const char *hint = "until --trusted-proxy names it\",\"address\":\"127.0.0.1\"";
    eventually(strstr(server_log(server), hint));
    assert_lacks(strstr(server_log(server), hint) + 1, hint);
}

TEST(the_disk_of_a_database_of_your_own_can_be_watched)
{
    struct server *server =
        server_start(.flags = {"--database-disk", temp_folder(), "--min-free=100000T"});
    expect_problem(put(via(server, new_guest()), "a", "refused"), 507, "storage_full");
    struct outcome typo = saveslotd("--database", server->database, "--listen", "127.0.0.1:0",
                                    "--database-disk", "/no/such/disk");
    assert_contains(expect_exit(typo, 1).err.data, "/no/such/disk");
}
