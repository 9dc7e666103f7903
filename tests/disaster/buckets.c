#include "tests/disaster/buckets.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *program(const char *name)
{
    require(getenv("S3_SERVERS"), "run this by make, which installs MinIO and Garage");
    return textf("%s/%s", getenv("S3_SERVERS"), name);
}

static int free_port(void)
{
    int port;
    close(wire_listen(&port));
    return port;
}

static const char *scheme(const struct bucket *bucket)
{
    return bucket->certificate ? "https" : "http";
}

const char *bucket_url(const struct bucket *bucket, const char *name)
{
    return textf("%s://127.0.0.1:%d/saves%s%s", scheme(bucket), bucket->port, *name ? "/" : "",
                 name);
}

const char *bucket_destination(const struct bucket *bucket, int port, const char *path)
{
    return textf("%s://%s:%s@localhost:%d/saves/%s?region=" BUCKET_REGION, scheme(bucket),
                 bucket->key, bucket->secret, port, path);
}

static struct outcome call_bucket(const struct bucket *bucket, const char *method,
                                  const char *query)
{
    return run("curl", "-fsS", "-X", method, "--aws-sigv4", BUCKET_SIGNING, "--user",
               textf("%s:%s", bucket->key, bucket->secret), "-H",
               "x-amz-content-sha256: UNSIGNED-PAYLOAD",
               textf("%s%s", bucket_url(bucket, ""), query),
               bucket->certificate ? "--cacert" : NULL, bucket->certificate);
}

const char *bucket_listing(const struct bucket *bucket)
{
    return expect_exit(call_bucket(bucket, "GET", "?list-type=2"), 0).out.data;
}

static void launch(struct bucket *bucket)
{
    struct command minio = {
        .argv = {program("minio"), "server", "--address", textf("127.0.0.1:%d", bucket->port),
                 "--certs-dir", "certs", "objects"},
        .env = {"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
                textf("MINIO_SITE_REGION=%s", BUCKET_REGION),
                textf("MINIO_ROOT_USER=%s", bucket->key),
                textf("MINIO_ROOT_PASSWORD=%s", bucket->secret)},
        .folder = bucket->folder};
    struct command garage = {.argv = {program("garage"), "-c", "garage.toml", "server"},
                             .folder = bucket->folder};
    bucket->server = process_start(bucket->kind == GARAGE ? &garage : &minio);
}

static void keep_waiting(const struct bucket *bucket, int *tries)
{
    require(process_is_running(bucket->server) && ++*tries < 600, "the bucket's server: %s",
            file_read(bucket->server.err_path).data);
    sleep_ms(100);
}

void bucket_restart(struct bucket *bucket)
{
    launch(bucket);
    for (int tries = 0; call_bucket(bucket, "GET", "?list-type=2").status != 0;)
        keep_waiting(bucket, &tries);
}

void bucket_stop(struct bucket *bucket)
{
    process_end(bucket->server, SIGKILL);
}

static void start_garage(struct bucket *bucket)
{
    bucket->key = "GK0123456789abcdef01234567";
    bucket->secret = text_repeat("5e", 32);
    int peer_port = free_port();
    file_write(textf("%s/garage.toml", bucket->folder),
               bytes_of(textf("metadata_dir = 'meta'\ndata_dir = 'data'\ndb_engine = 'sqlite'\n"
                              "replication_factor = 1\nrpc_bind_addr = '127.0.0.1:%d'\n"
                              "rpc_public_addr = '127.0.0.1:%d'\nrpc_secret = '%s'\n[s3_api]\n"
                              "s3_region = '" BUCKET_REGION "'\napi_bind_addr = '127.0.0.1:%d'\n",
                              peer_port, peer_port, bucket->secret, bucket->port)));
    launch(bucket);
    struct command status = {.argv = {program("garage"), "-c", "garage.toml", "status"},
                             .folder = bucket->folder};
    for (int tries = 0; process_wait(process_start(&status)).status != 0;)
        keep_waiting(bucket, &tries);
    const char *script = "set -e; garage() { \"$0\" -c garage.toml \"$@\"; }\n"
                         "garage layout assign -z here -c 10G $(garage node id -q | cut -d@ -f1)\n"
                         "garage layout apply --version 1\n"
                         "garage key import --yes -n test $1 $2\n"
                         "garage key allow --create-bucket $1\n";
    expect_exit(
        run_command(.argv = {"sh", "-c", script, program("garage"), bucket->key, bucket->secret},
                    .folder = bucket->folder),
        0);
}

static void start_minio(struct bucket *bucket)
{
    bucket->key = "only-for-tests";
    bucket->secret = "with/slashes+and:more@0123";
    const char *script =
        "mkdir certs && openssl req -x509 -newkey ec -nodes -subj /CN=localhost"
        " -pkeyopt ec_paramgen_curve:P-256 -addext subjectAltName=DNS:localhost,IP:127.0.0.1"
        " -keyout certs/private.key -out certs/public.crt";
    if (bucket->kind == MINIO_WITH_TLS) {
        expect_exit(run_command(.argv = {"sh", "-c", script}, .folder = bucket->folder), 0);
        bucket->certificate = textf("%s/certs/public.crt", bucket->folder);
    }
    launch(bucket);
}

struct bucket *bucket_start(enum bucket_kind kind)
{
    struct bucket *bucket = keep(calloc(1, sizeof *bucket));
    *bucket = (struct bucket){kind, temp_folder(), .port = free_port()};
    (kind == GARAGE ? start_garage : start_minio)(bucket);
    for (int tries = 0; call_bucket(bucket, "PUT", "").status != 0;)
        keep_waiting(bucket, &tries);
    return bucket;
}
