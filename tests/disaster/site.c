#include "tests/disaster/site.h"

#include "tests/faults/postmaster.h"

#include <signal.h>
#include <stdlib.h>

enum {
    PATIENCE_SECONDS = 120
};

struct bucket *bucket_create(void)
{
    struct bucket *bucket = bucket_start(MINIO_WITH_TLS);
    setenv("SAVESLOT_SHIP_TO", bucket_destination(bucket, bucket->port, "backups/"), 1);
    setenv("SAVESLOT_SHIP_PASSPHRASE", PASSPHRASE, 1);
    setenv("PGBACKREST_REPO1_STORAGE_CA_FILE", bucket->certificate, 1);
    return bucket;
}

void use_for_cold_content(const struct bucket *bucket)
{
    setenv("SAVESLOT_COLD_TO", bucket_destination(bucket, bucket->port, ""), 1);
    setenv("SAVESLOT_COLD_CA", bucket->certificate, 1);
    setenv("SAVESLOT_COLD_AFTER", "0", 1);
}

void await_shipping(const struct server *server, const char *state)
{
    for (int waited = 0;; waited++) {
        struct reply overview = call(admin(server), "GET /v1/admin/games/default/overview");
        if (strcmp(field(expect(overview, 200), "backups.log_shipping"), state) == 0)
            return;
        require(waited < 4 * PATIENCE_SECONDS, "never %s: %s\n%s", state, server_log(server),
                file_read(textf("%s/postgres.log", server->options.data)).data);
        sleep_ms(250);
    }
}

struct server *shipping_server(void)
{
    struct server *server = server_start(.data = temp_folder());
    await_shipping(server, "working");
    return server;
}

void ship_now(const struct server *server)
{
    const char *file = sql(server, "SELECT pg_walfile_name(pg_switch_wal() - 1)");
    eventually(sql_number(server, textf("SELECT count(*) FROM pg_stat_archiver"
                                        " WHERE last_archived_wal >= '%s'",
                                        file)));
}

void destroy(struct server *server)
{
    /* Frozen first, so that neither can react to the other's end. */
    kill(server->process.pid, SIGSTOP);
    postmaster_kill(postmaster_of(server));
    server_kill(server);
    eventually(run("rm", "-rf", server->options.data).status == 0);
}

void recover(struct server *server, const char *when)
{
    const char *data = server->options.data = temp_folder();
    server->database = textf("postgresql://saveslot@/saveslot?host=%s/postgres", data);
    expect_exit(run(built("saveslotd"), "recover", when, "--data", data), 0);
    expect_exit(run(built("saveslotd"), "check", "--data", data), 0);
    expect_exit(run(built("saveslotd"), "go-live", "--data", data), 0);
    server_restart(server);
}
