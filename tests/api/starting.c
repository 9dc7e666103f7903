/* Starting and stopping: flags, the private PostgreSQL, and several servers on one database. */
#include "tests/api/steps.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *announcement(const struct server *server)
{
    return file_read(server->process.out_path).data;
}

static pid_t postmaster(const char *data)
{
    return (pid_t)strtol(file_read(textf("%s/postgres/postmaster.pid", data)).data, NULL, 10);
}

TEST(ctrl_c_stops_everything_and_the_saves_are_there_on_the_next_start)
{
    const char *data = temp_folder();
    struct server *server = server_start(.data = data);
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "level 3"), 201);
    pid_t postgres = postmaster(data);

    expect_exit(server_end(server, SIGINT), 0);
    ck_assert_int_eq(kill(postgres, 0), -1);
    server_restart(server);
    expect_text(load(player, "a"), "level 3");
}

TEST(every_version_survives_kill_9_with_a_long_data_path_under_a_private_folder)
{
    const char *private = temp_folder();
    ck_assert_int_eq(chmod(private, 0700), 0);
    struct server *server =
        server_start(.data = textf("%s/my saves/%s", private, text_repeat("long", 40)));
    struct caller player = new_guest_of(server, "default");
    for (uint64_t i = 1; i <= 5; i++)
        advance(player, "a", "", random_text(i, 300 * KIB).data);

    server_kill(server);
    server_restart(server);
    for (uint64_t i = 1; i <= 5; i++)
        expect_body(load_file(player, "a", textf("%d", (int)i), "save"), 200,
                    random_text(i, 300 * KIB));
    expect_exit(run(built("saveslotd"), "maintain", "--data", server->options.data), 0);
    expect(load(player, "a"), 200);

    struct stat status;
    ck_assert_int_eq(stat(private, &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0700);
}

TEST(the_private_postgresql_is_durable_checksummed_and_off_the_network)
{
    ck_assert_str_eq(sql(shared_server(),
                         "SELECT current_setting('fsync'), current_setting('synchronous_commit'),"
                         " current_setting('full_page_writes'), current_setting('data_checksums'),"
                         " current_setting('listen_addresses')"),
                     "on|on|on|on|");
    struct stat status;
    ck_assert_int_eq(stat(textf("%s/postgres", shared_server()->options.data), &status), 0);
    ck_assert_uint_eq(status.st_mode & 0077, 0);
}

TEST(a_second_server_on_the_same_data_folder_leaves_the_first_alone)
{
    struct caller player = new_guest();
    const char *data = shared_server()->options.data;
    struct outcome second = run(built("saveslotd"), "--listen", "127.0.0.1:0", "--data", data);
    assert_contains(expect_exit(second, 1).err.data, data);
    expect(put(player, "a", "still here"), 201);
}

TEST(a_revoked_configured_token_stays_revoked_until_the_setting_changes)
{
    struct server *server = server_start(.database = database_create());
    const char *id = field(call(admin(server), "GET /v1/admin/keys"), "keys.0.id");
    struct caller spare = anonymous(server);
    spare.token =
        field(call(admin(server), "POST /v1/admin/keys", .json = "{'name': 'spare'}"), "token");
    expect(call(spare, textf("DELETE /v1/admin/keys/%s", id)), 204);

    server_stop(server);
    server_restart(server);
    expect(call(admin(server), "GET /v1/admin/keys"), 401);
    assert_contains(server_log(server), "has been revoked");

    struct caller renewed = anonymous(
        server_start(.database = server->database, .flags = {"--admin-token", ADMIN_TOKEN "2"}));
    renewed.token = ADMIN_TOKEN "2";
    expect(call(renewed, "GET /v1/admin/keys"), 200);
}

TEST(the_admin_token_is_shown_once_and_keeps_working)
{
    struct server *server = server_start(.database = database_create(), .no_admin_token = true);
    eventually(strstr(announcement(server), "curl"));
    assert_contains(announcement(server), "Admin token (shown once): ssa_");
    const char *token = strstr(announcement(server), "ssa_");
    struct caller operator= {.url = server->url,
                             .token = textf("%.*s", (int)strcspn(token, "\n"), token)};
    assert_lacks(server_log(server), operator.token);

    server_stop(server);
    server_restart(server);
    expect(call(operator, "GET /v1/admin/games/default"), 200);
    assert_lacks(server_end(server, SIGTERM).out.data, "ssa_");
}

TEST(servers_may_start_at_once_on_an_empty_database)
{
    struct server_options options = {.database = database_create(), .no_admin_token = true};
    enum {
        SERVERS = 4
    };
    struct server *servers[SERVERS];
    for (size_t i = 0; i < SERVERS; i++)
        servers[i] = server_launch(options);
    struct caller player = new_guest_of(server_await(servers[0]), "default");
    expect(put(player, "a", "shared"), 201);

    int tokens_shown = 0;
    for (size_t i = 0; i < SERVERS; i++) {
        expect_text(load(via(server_await(servers[i]), player), "a"), "shared");
        tokens_shown += strstr(server_end(servers[i], SIGTERM).out.data, "ssa_") != NULL;
    }
    ck_assert_int_eq(tokens_shown, 1);
}

TEST(a_newer_schema_is_refused)
{
    struct server *server = server_start(.database = database_create());
    server_stop(server);
    sql(server, "INSERT INTO schema_version (version) VALUES (9999)");
    struct outcome refusal =
        run(built("saveslotd"), "--listen", "127.0.0.1:0", "--database", server->database);
    assert_contains(expect_exit(refusal, 1).err.data, "newer");
}

TEST(flags_come_from_the_environment_and_secrets_from_files)
{
    const char *folder = temp_folder();
    const char *token = textf("ssa_%s", unique_name());
    file_write(textf("%s/database", folder), bytes_of(textf("%s\n", shared_server()->database)));
    file_write(textf("%s/token", folder), bytes_of(textf("\xef\xbb\xbf%s\r\n", token)));
    int port;
    close(wire_listen(&port));
    struct process process = process_start(&(struct command){
        .argv = {built("saveslotd")},
        .env = {textf("SAVESLOT_LISTEN=127.0.0.1:%d", port),
                textf("SAVESLOT_DATABASE_FILE=%s/database", folder),
                textf("SAVESLOT_ADMIN_TOKEN_FILE=%s/token", folder)},
    });
    eventually(strstr(file_read(process.out_path).data, "listening") ||
               !process_is_running(process));

    struct caller operator= {.url = textf("http://127.0.0.1:%d", port), .token = token};
    expect(call(operator, "GET /v1/admin/games/default"), 200);
    struct outcome end = expect_exit(process_end(process, SIGTERM), 0);
    assert_lacks(end.out.data, token);
}

TEST(a_first_start_that_was_interrupted_begins_again)
{
    const char *data = temp_folder();
    file_write(textf("%s/postgres.new/base/1", data), bytes_of("half written"));
    expect(put(new_guest_of(server_start(.data = data), "default"), "a", "one"), 201);
    ck_assert(!file_exists(textf("%s/postgres.new", data)));
}

static const struct {
    const char *flag, *value, *named;
} bad_flags[] = {
    {"--lisen", "127.0.0.1:0", "--lisen"},
    {"--listen", "127.0.0.1:99999", "listen"},
    {"--rate-limit", "maybe", "rate-limit"},
    {"--workers", "0", "workers"},
    {"--trusted-proxy", "127.0.0.1/99", "trusted-proxy"},
    {"--data", "/dev/null/data", "--database"},
    {"--workers", NULL, "needs a value"},
    {"--min-free", "1G", "--database-disk"},
    {"--tls-cert", "/dev/null", "--tls-key"},
    {"frobnicate", NULL, "frobnicate"},
};

TEST_EACH(a_bad_flag_is_named, bad_flags)
{
    struct outcome outcome =
        run_command(.argv = {built("saveslotd"), "--database", shared_server()->database,
                             bad_flags[row].flag, bad_flags[row].value},
                    .env = {"SAVESLOT_LISTEN=127.0.0.1:0"});
    assert_contains(expect_exit(outcome, 2).err.data, bad_flags[row].named);
}

TEST(help_and_version_need_no_database)
{
    assert_contains(expect_exit(run(built("saveslotd"), "--help"), 0).out.data, "--trusted-proxy");
    assert_contains(expect_exit(run(built("saveslotd"), "--version"), 0).out.data,
                    SAVESLOT_VERSION);
}

TEST(a_port_in_use_is_named)
{
    const char *address = textf("127.0.0.1:%d", shared_server()->port);
    struct outcome outcome =
        run(built("saveslotd"), "--listen", address, "--database", shared_server()->database);
    assert_contains(expect_exit(outcome, 1).err.data, strchr(address, ':') + 1);
}

TEST(health_follows_the_process_and_readiness_the_database)
{
    struct server *server = server_start(.database = database_create());
    const char *name = sql(server, "SELECT current_database()");
    const char *address = textf("127.0.0.1:%d", server->port);
    struct caller player = new_guest_of(server, "default");
    expect(call(anonymous(server), "GET /readyz"), 200);
    expect_exit(run(built("saveslotd"), "health", "--listen", address), 0);

    sql(shared_server(), textf("ALTER DATABASE %s ALLOW_CONNECTIONS false", name));
    sql(shared_server(), textf("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
                               " WHERE datname = '%s'",
                               name));
    expect(call(anonymous(server), "GET /healthz"), 200);
    expect_problem(call(anonymous(server), "GET /readyz"), 503, "unavailable");
    expect_problem(put(player, "a", "not kept"), 503, "unavailable");
    expect_exit(run(built("saveslotd"), "health", "--listen", address), 1);

    sql(shared_server(), textf("ALTER DATABASE %s ALLOW_CONNECTIONS true", name));
    eventually(call(anonymous(server), "GET /readyz").status == 200);
    expect(put(player, "a", "kept"), 201);
}

TEST(the_console_is_served_under_a_strict_policy)
{
    struct caller browser = anonymous(shared_server());
    ck_assert_str_eq(header(expect(call(browser, "GET /"), 308), "location"), "console/");
    expect(call(browser, "GET /console"), 308);
    struct reply page = expect(call(browser, "GET /console/"), 200);
    assert_contains(header(page, "content-security-policy"), "default-src 'none'");
    expect_body(call(browser, "GET /console/index.html"), 200, page.body);
    ck_assert_int_ge(call(browser, "GET /console/../openapi.yaml").status, 400);
}

TEST(stopping_lets_a_save_in_flight_finish)
{
    struct server *node = server_start_node();
    struct caller player = new_guest();
    int connection = wire_connect(node->port);
    wire_send(connection, bytes_of(textf("%sExpect: 100-continue\r\n\r\n",
                                         request_head(player, "PUT /v1/slots/a", 4))));
    assert_contains(wire_receive(connection, "\r\n\r\n").data, " 100 ");
    kill(node->process.pid, SIGTERM);
    sleep_ms(100);
    wire_send(connection, bytes_of("late"));
    assert_contains(wire_receive(connection, "\r\n").data, " 201 ");
    close(connection);
    expect_exit(server_end(node, 0), 0);
    expect_text(load(player, "a"), "late");
}
