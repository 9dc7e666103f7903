/* Metrics, logs, draining and HTTPS. */
#include "tests/runtime/runtime.h"

#include <signal.h>
#include <unistd.h>

TEST(metrics_pass_promtool_and_hold_no_text_of_a_request)
{
    struct server *server =
        server_start(.data = temp_folder(), .flags = {"--max-storage", "1.5 GiB"});
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "private", "1"), 201);
    expect(put(player, "private", "2"), 428);
    expect(call(player, "GET /private"), 404);
    expect(call(player, "PRIVATE /healthz"), 405);
    expect(call(player, "GET /metrics"), 403);
    expect(call(anonymous(server), "GET /metrics"), 401);

    struct reply key =
        call(admin(server), "POST /v1/admin/keys", .json = "{'name': 'm', 'kind': 'metrics'}");
    struct caller scraper = {server->url, .token = field(key, "token")};
    struct bytes metrics = expect(call(scraper, "GET /metrics"), 200).body;
    expect_exit(run_command(.argv = {"promtool", "check", "metrics"}, .input = metrics), 0);
    assert_contains(metrics.data,
                    "_total{method=\"PUT\",route=\"/v1/slots/{slot}\",status=\"428\"} 1\n");
    assert_contains(metrics.data, "_count{method=\"PUT\",route=\"/v1/slots/{slot}\"} 2\n");
    assert_contains(metrics.data, "_count{method=\"other\",route=\"other\"} 2\n");
    assert_contains(metrics.data, "\nsaveslot_open_requests 1\n");
    assert_contains(metrics.data, "\nsaveslot_max_stored_bytes 1610612736\n");
    ck_assert_ptr_null(strcasestr(metrics.data, "\"private"));
    ck_assert_ptr_null(strstr(metrics.data, "/private"));

    const char *manual = file_read("docs/server.md").data;
    for (const char *name = metrics.data; (name = strstr(name, "# TYPE ")); name++)
        assert_contains(manual, textf("`%.*s`", (int)strcspn(name + 7, " "), name + 7));
}

/* The last line that is about a request. Every line must be JSON. */
static struct reply logged(const struct server *server, struct reply reply)
{
    const char *id = header(reply, "x-request-id");
    eventually(strstr(server_log(server), textf("\"request\",\"request_id\":\"%s\"", id)));
    char *lines = bytes_of(server_log(server)).data;
    for (char *line; (line = strsep(&lines, "\n")) && *line;) {
        json_t *entry = keep(json_loads(line, JSON_DECODE_INT_AS_REAL, NULL));
        require(entry, "not JSON: %s", line);
        if (strstr(line, id))
            reply.json = entry;
    }
    return reply;
}

TEST(the_log_is_json_that_a_replys_id_leads_to_and_holds_no_secret)
{
    struct server *server = server_start(.flags = {"--log-requests", "all"});
    struct reply account = expect(sign_up(server, unique_name(), ""), 201);
    struct caller player = signed_in(anonymous(server), account);
    expect_json(
        logged(server, put(player, "a", "1")), 201,
        textf("{'level': 'info', 'method': 'PUT', 'route': '/v1/slots/{slot}', 'status': 201,"
              " 'address': '127.0.0.1', 'player': '%s'}",
              player.id));
    struct reply refused = call(player, textf("GET /v1/slots?token=%s", player.token),
                                .headers = {textf("X-Request-Id: %s", player.token)});
    expect_json(logged(server, refused), 400, "{'level': 'warning', 'code': 'unknown_field'}");
    struct reply proxied =
        call(admin(server), "GET /metrics", .headers = {"X-Request-Id: 12ab-34cd"});
    ck_assert_str_eq(field(logged(server, proxied), "request_id"), "12ab-34cd");

    const char *const secrets[] = {player.token + 41, PASSWORD, ADMIN_TOKEN,
                                   field(account, "recovery_codes.0")};
    for (size_t i = 0; i < COUNT(secrets); i++)
        assert_lacks(server_log(server), secrets[i]);
}

TEST(by_default_only_failures_are_logged_and_their_cause_has_the_same_id)
{
    struct server *server = server_start(.database = database_create());
    struct caller player = new_guest_of(server, "default");
    expect(load(player, "a"), 404);
    sql(server, "ALTER TABLE slots RENAME TO hidden");
    struct reply failure = expect(put(player, "a", "1"), 500);
    expect_json(logged(server, failure), 500, "{'level': 'error', 'code': 'internal_error'}");
    const char *first = textf("%.*s", (int)strcspn(server_log(server), "\n"), server_log(server));
    assert_contains(first, "does not exist");
    assert_contains(first, header(failure, "x-request-id"));
}

TEST(a_draining_server_is_not_ready_but_serves_on_until_a_second_signal)
{
    struct server *node = server_start(.flags = {"--drain-delay", "600"});
    kill(node->process.pid, SIGTERM);
    eventually(call(anonymous(node), "GET /readyz").status == 503);
    expect(call(anonymous(node), "GET /healthz"), 200);
    expect(put(via(node, new_guest()), "a", "late"), 201);
    server_stop(node);
}

static const char *make_certificate(void)
{
    const char *folder = temp_folder();
    expect_exit(run_command(.argv = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                                     "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=localhost",
                                     "-keyout", "key", "-out", "cert"},
                            .folder = folder),
                0);
    return folder;
}

TEST(https_carries_large_saves_the_greeting_and_the_health_check)
{
    const char *folder = make_certificate();
    const char *cert = textf("%s/cert", folder), *key = textf("%s/key", folder);
    struct server *server =
        server_launch((struct server_options){.flags = {"--tls-cert", cert, "--tls-key", key}});
    eventually(strstr(file_read(server->process.out_path).data, "curl"));
    const char *greeting = file_read(server->process.out_path).data;
    const char *port = strstr(greeting, "https://127.0.0.1:") + strlen("https://127.0.0.1:");
    const char *address = textf("localhost:%.*s", (int)strcspn(port, "\n"), port);
    assert_contains(run("sh", "-c", strstr(greeting, "KEY=")).out.data, "level 3");
    expect_exit(saveslotd("health", "--tls-cert", cert, "--tls-key", key, "--listen",
                          text_replace(address, "localhost", "127.0.0.1")),
                0);

    const char *token = textf("Authorization: Bearer %s", new_guest().token);
    const char *slot = textf("https://%s/v1/slots/a", address);
    struct bytes save = random_bytes(1, 5 * MIB);
    expect_exit(run_command(.argv = {"curl", "-fsS", "--cacert", cert, "-H", token, "-T-", slot},
                            .input = save),
                0);
    ck_assert(bytes_equal(run("curl", "-fsS", "--cacert", cert, "-H", token, slot).out, save));
    const char *export_url = textf("https://%s/v1/me/export", address);
    ck_assert_uint_gt(
        expect_exit(run("curl", "-fsS", "--cacert", cert, "-H", token, export_url), 0).out.size,
        save.size);

    expect_exit(run("openssl", "s_client", "-cipher", "ALL:@SECLEVEL=0", "-tls1_2", address), 0);
    expect_exit(run("openssl", "s_client", "-cipher", "ALL:@SECLEVEL=0", "-tls1_1", address), 1);
}

TEST(a_certificate_that_cannot_serve_is_named)
{
    const char *cert = textf("%s/cert", make_certificate());
    const char *const keys[] = {textf("%s/key", make_certificate()),
                                textf("%s/none", temp_folder())};
    for (size_t i = 0; i < COUNT(keys); i++) {
        struct outcome outcome = saveslotd("--database", shared_server()->database, "--listen",
                                           "127.0.0.1:0", "--tls-cert", cert, "--tls-key", keys[i]);
        assert_contains(expect_exit(outcome, 1).err.data, keys[i]);
    }
    expect_exit(saveslotd("health", "--tls-cert", cert), 2);
}
