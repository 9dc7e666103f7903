/* A game in a container that holds nothing but an old glibc and the system's certificates. */
#include "tests/client/steps.h"

#include <stdlib.h>

static const char *new_container(const char *game)
{
    const char *root = temp_folder();
    const char *script =
        textf("mkdir lib64 && cp -L %s game && cp -L %s lib64 && cd \"$OLD_GLIBC\" &&"
              " cp -L ld-linux-x86-64.so.2 libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 %s/lib64",
              built(game), built("libsaveslot.so"), root);
    expect_exit(run_command(.argv = {"sh", "-c", script}, .folder = root), 0);
    return root;
}

static const char *play(const char *root, const char *url)
{
    return expect_exit(run("env", "-i", "unshare", "--map-root-user", "--mount", "--pid", "--fork",
                           "--root", root, "/game", url),
                       0)
        .out.data;
}

static const struct {
    const char *game, *certificates;
} systems[] = {
    {"hello", "etc/ssl/certs/ca-certificates.crt"},
    {"hello-static", "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"},
};

TEST_EACH(hello_saves_over_https_only_once_the_system_trusts_the_server, systems)
{
    const char *certificate, *url = nginx_start_tls("IP:127.0.0.1", &certificate);
    const char *root = new_container(systems[row].game);
    const char *path = textf("%s/%s", root, systems[row].certificates);
    struct bytes usual = file_read("/etc/ssl/certs/ca-certificates.crt");
    file_write(path, usual);
    ck_assert_str_eq(play(root, url), "Launch 1 is saved here.\n");
    file_write(path, bytes_of(textf("%s%s", usual.data, file_read(certificate).data)));
    ck_assert_str_eq(play(root, url), "Launch 2 is on the server.\n");
}
