/* Behind a real nginx. Its replies are not the server's, so curl makes the requests it changes. */
#include "tests/api/steps.h"

static const char *start_nginx(void)
{
    return textf("http://127.0.0.1:%d", nginx_launch("", ""));
}

#define curl(player, ...) \
    expect_exit(run("curl", "-qsS", "--oauth2-bearer", (player).token, __VA_ARGS__), 0).out

TEST(a_tag_that_nginx_weakened_still_updates_and_still_catches_a_conflict)
{
    const char *proxy = start_nginx();
    struct caller player = new_guest();
    const char *url = textf("%s/v1/slots/a", proxy);
    struct bytes save = random_text(1, 64 * KIB);
    const char *tag = textf("W/\"%s\"", rev(put_bytes(player, "a", save)));

    const char *headers = curl(player, "-HAccept-Encoding: gzip", "-o/dev/null", "-D-", url).data;
    assert_contains(headers, "Content-Encoding: gzip");
    assert_contains(headers, tag);
    const char *condition = textf("-HIf-Match: %s", tag);
    assert_contains(curl(player, "-iXPUT", condition, "-dnext", url).data, "HTTP/1.1 200");
    assert_contains(curl(player, "-iXPUT", condition, "-dstale", url).data, "HTTP/1.1 412");
}

TEST(tus_js_client_gets_a_save_past_nginxs_body_limit)
{
    const char *proxy = start_nginx();
    struct caller player = new_guest();
    const char *url = textf("%s/v1/slots/a", proxy);
    struct bytes save = random_bytes(1, 4 * MIB);
    const char *path = file_write(textf("%s/save", temp_folder()), save);
    assert_contains(curl(player, "-iT", path, url).data, "HTTP/1.1 413");

    expect_exit(run("node", "tests/api/tus_upload.js", proxy, player.token, path), 0);
    expect(post_held(player, "a", save), 201);
    ck_assert(bytes_equal(curl(player, "--compressed", url), save));
}
