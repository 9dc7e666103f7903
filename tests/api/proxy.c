/* Behind a real nginx. Its replies are not the server's, so curl makes the requests it changes. */
#include "tests/api/steps.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct proxy {
    const char *url;
    struct process process;
};

static struct proxy start_nginx(void)
{
    int port;
    close(wire_listen(&port));
    const char *folder = temp_folder();
    const char *settings = file_read("tests/api/nginx.conf").data;
    settings = text_replace(settings, "PROXY_PORT", textf("%d", port));
    settings = text_replace(settings, "SERVER_URL", shared_server()->url);
    file_write(textf("%s/nginx.conf", folder), bytes_of(settings));
    struct process nginx = process_start(&(struct command){
        .argv = {"nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"},
        .env = {textf("PATH=%s:/usr/sbin", getenv("PATH"))},
    });
    while (!file_exists(textf("%s/nginx.pid", folder))) {
        require(process_is_running(nginx), "nginx: %s", file_read(nginx.err_path).data);
        sleep_ms(5);
    }
    return (struct proxy){textf("http://127.0.0.1:%d", port), nginx};
}

#define curl(player, ...) \
    expect_exit(run("curl", "-qsS", "--oauth2-bearer", (player).token, __VA_ARGS__), 0).out

TEST(a_tag_that_nginx_weakened_still_updates_and_still_catches_a_conflict)
{
    struct proxy proxy = start_nginx();
    struct caller player = new_guest();
    const char *url = textf("%s/v1/slots/a", proxy.url);
    struct bytes save = random_text(1, 64 * KIB);
    const char *tag = textf("W/\"%s\"", rev(put_bytes(player, "a", save)));

    const char *headers = curl(player, "-HAccept-Encoding: gzip", "-o/dev/null", "-D-", url).data;
    assert_contains(headers, "Content-Encoding: gzip");
    assert_contains(headers, tag);
    const char *condition = textf("-HIf-Match: %s", tag);
    assert_contains(curl(player, "-iXPUT", condition, "-dnext", url).data, "HTTP/1.1 200");
    assert_contains(curl(player, "-iXPUT", condition, "-dstale", url).data, "HTTP/1.1 412");
    process_end(proxy.process, SIGTERM);
}

TEST(tus_js_client_gets_a_save_past_nginxs_body_limit)
{
    struct proxy proxy = start_nginx();
    struct caller player = new_guest();
    const char *url = textf("%s/v1/slots/a", proxy.url);
    struct bytes save = random_bytes(1, 4 * MIB);
    const char *path = file_write(textf("%s/save", temp_folder()), save);
    assert_contains(curl(player, "-iT", path, url).data, "HTTP/1.1 413");

    expect_exit(run("node", "tests/api/tus_upload.js", proxy.url, player.token, path), 0);
    expect(post_held(player, "a", save), 201);
    ck_assert(bytes_equal(curl(player, "--compressed", url), save));
    process_end(proxy.process, SIGTERM);
}
