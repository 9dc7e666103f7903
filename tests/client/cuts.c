/* Links that break, servers that restart, and callers that give up. */
#include "tests/client/steps.h"

#include <unistd.h>

TEST(a_server_that_is_down_or_silent_is_offline)
{
    int port, listener = wire_listen(&port);
    saveslot_client *client =
        open_client(.server = textf("127.0.0.1:%d", port), .stall_timeout_ms = 1000);
    expect_status(client, saveslot_load(client, "a", NULL), SAVESLOT_OFFLINE);
    close(listener);
    expect_status(client, saveslot_save(client, "a", NULL, "x", 1, NULL), SAVESLOT_OFFLINE);
    ck_assert_uint_eq(traffic_since(client).requests, 2);
}

TEST(a_timeout_ends_each_call_that_outlasts_it)
{
    int port, listener = wire_listen(&port);
    saveslot_client *client = open_client(.server = textf("127.0.0.1:%d", port));
    saveslot_set_timeout(client, 100);
    expect_status(client, saveslot_load(client, "a", NULL), SAVESLOT_TIMED_OUT);
    expect_status(client, saveslot_save(client, "a", NULL, "x", 1, NULL), SAVESLOT_TIMED_OUT);
    ck_assert_uint_eq(traffic_since(client).requests, 2);
    close(listener);
}

TEST(an_upload_continues_after_each_cut)
{
    struct relay *relay = relay_start(shared_server());
    saveslot_client *client = open_client(.server = relay->url, .token = new_guest().token);
    struct bytes bytes = random_bytes(1, 6 * MIB);
    relay->cut_up_after = MIB;
    save(client, "a", NULL, bytes);
    ck_assert_int_ge(relay->cuts, 5);
    ck_assert(bytes_equal(load(client, "a"), bytes));
}

TEST(a_write_whose_reply_is_lost_is_stored_once)
{
    struct relay *relay = relay_start(shared_server());
    saveslot_client *client = open_client(.server = relay->url, .token = new_guest().token);
    relay->cut_down_after = 20;
    relay->most_cuts = 2;
    ck_assert_int_eq(save(client, "a", NULL, bytes_of("one"))->version, 1);
    ck_assert_int_eq(relay->cuts, 2);
}

TEST(a_cut_upload_publishes_nothing_and_its_bookmark_continues_it)
{
    struct relay *relay = relay_start(shared_server());
    const char *token = new_guest().token;
    saveslot_client *first =
        open_client(.server = relay->url, .token = token, .resume_timeout_ms = -1);
    const char *base = save(first, "a", NULL, bytes_of("old"))->rev;
    struct bytes bytes = random_bytes(1, 9 * MIB);
    relay->cut_up_after = 5 * MIB;
    relay->most_cuts = 1;
    expect_status(first, saveslot_save(first, "a", base, bytes.data, bytes.size, NULL),
                  SAVESLOT_OFFLINE);
    saveslot_client *second =
        open_client(.token = token, .upload_bookmark = saveslot_upload_bookmark(first));
    ck_assert_str_eq(load(second, "a").data, "old");

    save(second, "a", base, bytes);
    ck_assert_uint_lt(saveslot_get_traffic(second).sent_bytes, 8 * MIB);
    ck_assert_ptr_null(saveslot_upload_bookmark(second));
    ck_assert(bytes_equal(load(second, "a"), bytes));
}

TEST(a_large_save_meets_its_conflict_before_it_is_sent)
{
    saveslot_client *client = guest_client();
    save(client, "a", NULL, bytes_of("old"));
    struct bytes bytes = random_bytes(1, 9 * MIB);
    expect_status(client, saveslot_save(client, "a", NULL, bytes.data, bytes.size, NULL),
                  SAVESLOT_CONFLICT);
    ck_assert_uint_lt(saveslot_get_traffic(client).sent_bytes, KIB);
}

static bool restart_half_way(void *user, saveslot_phase phase, uint64_t done, uint64_t total)
{
    struct server **node = user;
    if (*node && phase == SAVESLOT_SENDING && total > MIB && done > total / 2) {
        server_kill(*node);
        server_restart(*node);
        *node = NULL;
    }
    return true;
}

TEST(an_upload_outlives_the_server)
{
    struct server *node = server_start_node();
    saveslot_client *client = open_client(.server = node->url, .token = new_guest().token,
                                          .on_progress = restart_half_way, .user = &node);
    struct bytes bytes = random_bytes(1, 9 * MIB);
    ck_assert_str_eq(save(client, "a", NULL, bytes)->files[0].sha256, sha256_hex(bytes));
    ck_assert_ptr_null(node);
}

static const saveslot_version *save_three_files(const char *token)
{
    saveslot_upload files[] = {{.path = "a", .content = content_of(bytes_of("new"))},
                               {.path = "b", .content = content_of(random_bytes(1, 2 * MIB))},
                               {.path = "c", .content = content_of(random_text(2, 2 * MIB))}};
    return write_slot(open_client(.token = token), "a", .files = files, .file_count = 3);
}

TEST(a_download_continues_after_each_cut)
{
    const char *token = new_guest().token;
    const saveslot_version *version = save_three_files(token);
    struct relay *relay = relay_start(shared_server());
    saveslot_client *client = open_client(.server = relay->url, .token = token);
    relay->cut_down_after = 500 * KIB;
    download_all(client, version, NULL);
    ck_assert_int_ge(relay->cuts, 4);
    ck_assert_uint_lt(saveslot_get_traffic(client).received_bytes, 5 * MIB);
}

TEST(no_file_is_replaced_unless_all_arrive_sound)
{
    const char *token = new_guest().token;
    const saveslot_version *version = save_three_files(token);
    struct device device = new_device();
    saveslot_download downloads[3];
    for (size_t i = 0; i < 3; i++) {
        place(device, version->files[i].path, "old");
        downloads[i] = (saveslot_download){.file = &version->files[i],
                                           .to_file = path_in(device, version->files[i].path)};
    }
    struct relay *relay = relay_start(shared_server());
    saveslot_client *client =
        open_client(.server = relay->url, .token = token, .resume_timeout_ms = -1);
    relay->cut_down_after = MIB;
    expect_status(client, saveslot_download_files(client, version, downloads, 3), SAVESLOT_OFFLINE);
    relay->cut_down_after = 0;
    relay->flip_down_at = MIB;
    expect_status(client, saveslot_download_files(client, version, downloads, 3),
                  SAVESLOT_BAD_REPLY);
    ck_assert_str_eq(tree(device, "."), "a=old b=old c=old");
}

static bool stop_in_phase(void *user, saveslot_phase phase, uint64_t done, uint64_t total)
{
    return phase != *(saveslot_phase *)user || done < total / 2 || (total > 0 && total < MIB);
}

TEST(a_call_can_be_cancelled_in_any_phase)
{
    saveslot_phase phase = SAVESLOT_WAITING;
    saveslot_client *client =
        open_client(.token = new_guest().token, .on_progress = stop_in_phase, .user = &phase);
    expect_status(client, saveslot_get_player(client, NULL), SAVESLOT_CANCELLED);
    struct bytes bytes = random_bytes(1, 9 * MIB);
    for (phase = SAVESLOT_PREPARING; phase <= SAVESLOT_SENDING; phase++)
        expect_status(client, saveslot_save(client, "a", NULL, bytes.data, bytes.size, NULL),
                      SAVESLOT_CANCELLED);
    const saveslot_version *version = save(client, "a", NULL, bytes);
    ck_assert_int_eq(version->version, 1);
    saveslot_download download = {.file = version->files};
    expect_status(client, saveslot_download_files(client, version, &download, 1),
                  SAVESLOT_CANCELLED);
    ck_assert_ptr_null(download.data);
}
