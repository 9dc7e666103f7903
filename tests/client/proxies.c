/* Proxies that limit, rewrite, or answer in the server's place. */
#include "tests/client/steps.h"

static const char *const tag_rewrites[] = {
    "proxy_hide_header ETag; add_header ETag W/$upstream_http_etag;",
    "proxy_hide_header ETag; add_header ETag '\"$upstream_http_save_rev-gzip\"';",
    "proxy_hide_header ETag;",
};

TEST_EACH(a_rewritten_etag_changes_no_outcome, tag_rewrites)
{
    saveslot_client *client =
        open_client(.server = nginx_start(tag_rewrites[row]), .token = new_guest().token);
    save(client, "a", NULL, random_text(1, 10 * KIB));
    saveslot_loaded *loaded;
    saveslot_versions *slots;
    expect_ok(client, saveslot_load(client, "a", &loaded));
    expect_ok(client, saveslot_list_slots(client, false, NULL, &slots));
    save(client, "a", loaded->rev, bytes_of("two"));
    expect_status(client, saveslot_save(client, "a", loaded->rev, "x", 1, NULL), SAVESLOT_CONFLICT);
    expect_ok(client, saveslot_list_slots(client, false, slots->etag, NULL));
    ck_assert_uint_eq(traffic_since(client).requests, 6);
    saveslot_free(loaded);
    saveslot_free(slots);
}

static const char *const limits[] = {"", "client_max_body_size 1000000;",
                                     "client_max_body_size 100k;"};

TEST_EACH(a_save_over_a_proxys_limit_goes_in_parts, limits)
{
    saveslot_client *client =
        open_client(.server = nginx_start(limits[row]), .token = new_guest().token);
    saveslot_upload files[40] = {{.content = content_of(random_bytes(99, 4000000))}};
    for (size_t i = 1; i < COUNT(files); i++)
        files[i] = (saveslot_upload){.path = textf("%zu", i),
                                     .content = content_of(random_bytes(i, i * 2 * KIB))};
    download_all(client, write_slot(client, "a", .files = files, .file_count = COUNT(files)), NULL);
}

TEST(a_proxy_that_lets_nothing_through_says_too_large)
{
    saveslot_client *client =
        open_client(.server = nginx_start("client_max_body_size 1k;"), .token = new_guest().token);
    const char *base = save(client, "a", NULL, bytes_of("old"))->rev;
    struct bytes large = random_bytes(1, 2 * MIB);
    expect_refusal(client, saveslot_save(client, "a", base, large.data, large.size, NULL),
                   SAVESLOT_REFUSED, "too_large");
    ck_assert_uint_lt(traffic_since(client).requests, 20);
    ck_assert_str_eq(load(client, "a").data, "old");
    save(client, "b", NULL, bytes_of("other"));
}

TEST(the_games_limit_is_exact)
{
    const char *game = new_game("{'limits': {'file_bytes': 2000000}}");
    const char *token = new_guest_of(shared_server(), game).token;
    struct bytes over = random_bytes(1, 2000001), limit = bytes_slice(over, 0, 2000000);
    const char *servers[] = {shared_server()->url, nginx_start("")};
    for (size_t i = 0; i < COUNT(servers); i++) {
        saveslot_client *client = open_client(.server = servers[i], .token = token);
        const char *slot = textf("%zu", i), *base = save(client, slot, NULL, limit)->rev;
        expect_refusal(client, saveslot_save(client, slot, base, over.data, over.size, NULL),
                       SAVESLOT_REFUSED, "too_large");
        ck_assert(bytes_equal(load(client, slot), limit));
    }
}

static const char *const impostors[] = {
    "return 200 '';",
    "return 204;",
    "default_type text/html; return 200 '<h1>Sign in to the hotel network</h1>';",
    "default_type application/json; return 200 '{\"ok\": true}';",
    "return 404;",
    "default_type application/json; return 401 '{\"code\": \"unauthorized\", \"detail\": \"\"}';",
    "return 302 http://127.0.0.1:1/portal;",
    "return 304;",
};

TEST_EACH(a_reply_that_is_not_the_servers_is_an_error_and_touches_nothing, impostors)
{
    const saveslot_version *version = save(guest_client(), "a", NULL, bytes_of(""));
    saveslot_client *client = open_client(.server = nginx_start(impostors[row]), .token = "token");
    struct device device = new_device();
    place(device, "save", "precious");
    saveslot_download downloads[] = {{.file = version->files, .to_file = path_in(device, "save")},
                                     {.file = version->files}};

    expect_status(client, saveslot_load(client, "a", NULL), SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_download_files(client, version, downloads, 1),
                  SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_download_files(client, version, downloads, 2),
                  SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_get_version(client, "a", NULL, NULL), SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_list_slots(client, false, NULL, NULL), SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_save(client, "a", NULL, "x", 1, NULL), SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_get_stats(client, NULL), SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_update_progress(client, &(saveslot_updates){0}, NULL, NULL),
                  SAVESLOT_BAD_REPLY);
    expect_status(client, saveslot_sign_in(client, &(saveslot_credentials){0}, NULL),
                  SAVESLOT_BAD_REPLY);
    ck_assert_str_eq(tree(device, "."), "save=precious");
}

TEST(a_busy_proxy_is_worth_retrying_when_it_says)
{
    saveslot_client *client =
        open_client(.server = nginx_start("add_header Retry-After 7 always; return 503;"));
    saveslot_status status = saveslot_save(client, "a", NULL, "x", 1, NULL);
    ck_assert_int_eq(expect_status(client, status, SAVESLOT_RETRY_LATER)->retry_after_seconds, 7);
}

TEST(a_version_whose_path_leaves_the_save_is_not_believed)
{
    const char *mock =
        textf("return 200 '{\"slot\": \"a\", \"rev\": \"1-a\", \"files\": [{\"path\": \"../x\", "
              "\"size\": 0, \"sha256\": \"%s\"}]}';",
              sha256_hex(bytes_of("")));
    saveslot_client *client = open_client(.server = nginx_start(mock));
    expect_status(client, saveslot_get_version(client, "a", NULL, NULL), SAVESLOT_BAD_REPLY);
    client = open_client(.server = nginx_start(text_replace(mock, "../x", "x")));
    expect_ok(client, saveslot_get_version(client, "a", NULL, NULL));
}
