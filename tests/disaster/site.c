#include "tests/disaster/site.h"

#include "tests/faults/postmaster.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define KEY "only-for-tests"
#define SECRET "with/slashes+and:more@0123"

enum {
    PATIENCE_SECONDS = 120
};

static struct outcome call_minio(const struct bucket *bucket, const char *method, const char *path)
{
    return run("curl", "-fsS", "--cacert", textf("%s/certs/public.crt", bucket->folder), "-X",
               method, "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", textf("%s:%s", KEY, SECRET),
               "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD",
               textf("https://localhost:%d/%s", bucket->port, path));
}

void bucket_restart(struct bucket *bucket)
{
    require(getenv("MINIO"), "run this by make test-disaster");
    bucket->minio = process_start(&(struct command){
        .argv = {getenv("MINIO"), "server", "--address", textf("127.0.0.1:%d", bucket->port),
                 "--certs-dir", "certs", "objects"},
        .env = {"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
                "MINIO_ROOT_USER=" KEY, "MINIO_ROOT_PASSWORD=" SECRET},
        .folder = bucket->folder});
    while (call_minio(bucket, "GET", "").status != 0) {
        require(process_is_running(bucket->minio), "MinIO: %s",
                file_read(bucket->minio.err_path).data);
        sleep_ms(200);
    }
}

void bucket_stop(struct bucket *bucket)
{
    process_end(bucket->minio, SIGKILL);
}

const char *bucket_listing(const struct bucket *bucket)
{
    return expect_exit(call_minio(bucket, "GET", "backups?list-type=2"), 0).out.data;
}

struct bucket *bucket_create(void)
{
    struct bucket *bucket = keep(calloc(1, sizeof *bucket));
    bucket->folder = temp_folder();
    close(wire_listen(&bucket->port));
    const char *script =
        "mkdir certs objects && openssl req -x509 -newkey ec -nodes -subj /CN=localhost"
        " -pkeyopt ec_paramgen_curve:P-256 -addext subjectAltName=DNS:localhost"
        " -keyout certs/private.key -out certs/public.crt";
    expect_exit(run_command(.argv = {"sh", "-c", script}, .folder = bucket->folder), 0);
    bucket_restart(bucket);
    expect_exit(call_minio(bucket, "PUT", "backups"), 0);

    setenv("SAVESLOT_SHIP_TO",
           textf("https://%s:%s@localhost:%d/backups/saves/", KEY, SECRET, bucket->port), 1);
    setenv("SAVESLOT_SHIP_PASSPHRASE", PASSPHRASE, 1);
    setenv("PGBACKREST_REPO1_STORAGE_CA_FILE", textf("%s/certs/public.crt", bucket->folder), 1);
    return bucket;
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
