/* Only what changed crosses the network, and a wrong guess about that costs only bytes. */
#include "tests/client/steps.h"

#include <stdlib.h>

static const size_t sizes[] = {8 * KIB, 600 * KIB, 5 * MIB, 17 * MIB};

TEST_EACH(a_small_change_costs_few_bytes_both_ways, sizes)
{
    saveslot_client *client = guest_client();
    struct bytes old = random_bytes(1, sizes[row]);
    struct bytes new = bytes_join(bytes_of("shifted"), random_edit(2, old, 5));
    saveslot_upload file = {.content = content_of(new), .previous = content_of(old)};
    const char *base = save(client, "a", NULL, old)->rev;
    traffic_since(client);

    const saveslot_version *version =
        write_slot(client, "a", .files = &file, .file_count = 1, .base = base);
    ck_assert_uint_lt(traffic_since(client).sent_bytes, 1500);
    download_all(client, version, &file.previous);
    ck_assert_uint_lt(traffic_since(client).received_bytes, 1500);
    ck_assert(bytes_equal(load(client, "a"), new));
}

TEST(unchanged_renamed_and_repeated_files_are_not_sent)
{
    saveslot_client *client = guest_client();
    struct bytes kept = random_bytes(1, 50 * KIB), added = random_bytes(2, 50 * KIB);
    const char *base = save(client, "a", NULL, kept)->rev;
    saveslot_upload files[] = {
        {.path = "moved", .content = content_of(kept)},
        {.path = "new", .content = content_of(added)},
        {.path = "save", .content = content_of(added), .previous.sha256 = sha256_hex(kept)},
    };
    traffic_since(client);
    const saveslot_version *version =
        write_slot(client, "a", .files = files, .file_count = 3, .base = base);
    ck_assert_uint_lt(traffic_since(client).sent_bytes, 51 * KIB);
    ck_assert_str_eq(version->files[0].sha256, sha256_hex(kept));
    download_all(client, version, NULL);
}

/* Small files go beside the manifest, and large ones through tus. */
static const size_t fallback_sizes[] = {20 * KIB, 600 * KIB};

TEST_EACH(what_the_server_turns_out_to_lack_is_sent_whole, fallback_sizes)
{
    saveslot_client *client = open_client(.server = nginx_start(""), .token = new_guest().token);
    struct bytes same = random_bytes(1, fallback_sizes[row]);
    saveslot_upload files[7] = {{.content = content_of(same), .previous = content_of(same)}};
    for (size_t i = 1; i < COUNT(files); i++) {
        struct bytes old = random_bytes(10 + i, same.size);
        files[i] = (saveslot_upload){
            .path = textf("%zu", i),
            .content = content_of(bytes_join(old, random_bytes(20 + i, old.size))),
            .previous = content_of(old)};
    }
    download_all(client, write_slot(client, "a", .files = files, .file_count = COUNT(files)), NULL);
}

TEST(a_damaged_copy_of_the_previous_save_spoils_nothing)
{
    saveslot_client *client = guest_client();
    struct bytes old = random_bytes(1, 100 * KIB), new = random_edit(2, old, 3);
    const char *base = save(client, "a", NULL, old)->rev;
    saveslot_upload file = {.content = content_of(new),
                            .previous = content_of(random_edit(3, new, 20))};
    file.previous.sha256 = sha256_hex(old);
    const saveslot_version *version =
        write_slot(client, "a", .files = &file, .file_count = 1, .base = base);
    ck_assert_str_eq(version->files[0].sha256, sha256_hex(new));
    download_all(client, version, &file.previous);
}

TEST(an_unrelated_incompressible_save_goes_as_it_is)
{
    saveslot_client *client = guest_client();
    struct bytes old = random_bytes(1, MIB);
    const char *base = save(client, "a", NULL, old)->rev;
    saveslot_upload file = {.content = content_of(random_bytes(2, MIB)),
                            .previous = content_of(old)};
    traffic_since(client);
    write_slot(client, "a", .files = &file, .file_count = 1, .base = base);
    saveslot_traffic traffic = traffic_since(client);
    ck_assert(traffic.requests == 1 && traffic.sent_bytes < MIB + 512);
}

static saveslot_upload *small_files(size_t count, size_t size)
{
    saveslot_upload *files = (void *)bytes_new(count * sizeof *files).data;
    for (size_t i = 0; i < count; i++)
        files[i] = (saveslot_upload){.path = textf("region %zu/#%zu", i / 100, i),
                                     .content = content_of(random_bytes(i + 1, size))};
    return files;
}

TEST(with_a_known_version_only_the_changes_to_a_long_list_travel)
{
    saveslot_client *client = guest_client();
    saveslot_upload *files = small_files(300, 200);
    const saveslot_version *first = write_slot(client, "a", .files = files, .file_count = 300);
    files[7].content = content_of(bytes_of("changed"));
    files[8].path = "added";
    files[9].attributes.executable = true;
    traffic_since(client);
    const saveslot_version *second = write_slot(client, "a", .files = files, .file_count = 299,
                                                .base = first->rev, .known = first);
    saveslot_version *fetched, *whole;
    expect_ok(client, saveslot_get_version_since(client, "a", NULL, first, &fetched));
    saveslot_traffic traffic = traffic_since(client);
    ck_assert_uint_lt(traffic.sent_bytes + traffic.received_bytes, 4000);

    expect_ok(client, saveslot_get_version(client, "a", NULL, &whole));
    ck_assert_uint_eq(whole->file_count, 299);
    ck_assert_str_eq(second->json, whole->json);
    ck_assert_str_eq(fetched->json, whole->json);
    saveslot_free(fetched);
    saveslot_free(whole);
}

TEST(a_known_version_that_the_server_lacks_costs_only_bytes)
{
    saveslot_upload *files = small_files(100, 200);
    const saveslot_version *elsewhere =
        write_slot(guest_client(), "a", .files = files, .file_count = 100);
    saveslot_client *client = guest_client();
    download_all(client,
                 write_slot(client, "a", .files = files, .file_count = 100, .known = elsewhere),
                 NULL);
}

TEST(many_small_deltas_travel_both_ways_also_once_their_bases_are_packed)
{
    use_own_database();
    saveslot_client *client = guest_client();
    saveslot_upload *files = small_files(20, 4 * KIB);
    saveslot_content old[20];
    const saveslot_version *first = write_slot(client, "a", .files = files, .file_count = 20);
    for (size_t i = 0; i < COUNT(old); i++) {
        old[i] = files[i].previous = files[i].content;
        files[i].content = content_of(random_edit(i, random_bytes(i + 1, 4 * KIB), 2));
    }
    traffic_since(client);
    const saveslot_version *second =
        write_slot(client, "a", .files = files, .file_count = 20, .base = first->rev);
    ck_assert_uint_lt(traffic_since(client).sent_bytes, 8 * KIB);
    server_maintain(shared_server());
    saveslot_content sorted[COUNT(old)];
    for (size_t i = 0; i < COUNT(old); i++)
        sorted[i] = old[strtoul(strchr(second->files[i].path, '#') + 1, NULL, 10)];
    download_all(client, second, sorted);
    ck_assert_uint_lt(traffic_since(client).received_bytes, 4 * KIB);
    download_all(client, first, NULL);
}

TEST(a_large_file_is_kept_as_a_patch_and_an_unrelated_one_goes_whole)
{
    use_own_database();
    saveslot_client *client = guest_client();
    struct bytes old = random_bytes(1, 17 * MIB);
    saveslot_upload file = {.content = content_of(bytes_join(bytes_of("shifted"), old)),
                            .previous = content_of(random_bytes(2, MIB))};
    const saveslot_version *first = save(client, "a", NULL, old);
    write_slot(client, "a", .files = &file, .file_count = 1, .base = first->rev);
    server_maintain(shared_server());
    ck_assert_int_lt(sql_number(shared_server(), "SELECT sum(length(frame)) FROM contents"), 1000);
    ck_assert_int_eq(sql_number(shared_server(), "SELECT count(*) FROM pieces"), 18);
    download_all(client, first, NULL);
}

TEST(ten_thousand_files_take_a_few_requests_even_behind_nginx)
{
    struct caller player = new_guest();
    saveslot_client *client = open_client(.server = nginx_start(""), .token = player.token);
    const saveslot_version *version =
        write_slot(client, "a", .files = small_files(10000, 200), .file_count = 10000);
    ck_assert_uint_eq(version->file_count, 10000);
    download_all(client, version, NULL);
    ck_assert_uint_le(traffic_since(client).requests, 10);
    ck_assert_ptr_null(saveslot_upload_bookmark(client));
    expect_json(call(player, "GET /v1/me"), 200, "{'usage': {'upload_bytes': 0}}");
}

static const char *const tight_limits[] = {"{'limits': {'file_bytes': 100000}}",
                                           "{'limits': {'stored_bytes': 2000000}}"};

TEST_EACH(small_files_pass_a_proxy_when_they_would_be_too_large_as_one, tight_limits)
{
    const char *token = new_guest_of(shared_server(), new_game(tight_limits[row])).token;
    saveslot_client *client = open_client(.server = nginx_start(""), .token = token);
    download_all(client,
                 write_slot(client, "a", .files = small_files(30, 50 * KIB), .file_count = 30),
                 NULL);
}

TEST(small_files_get_through_a_link_that_keeps_breaking)
{
    struct relay *relay = relay_start(shared_server());
    saveslot_client *client = open_client(.server = relay->url, .token = new_guest().token);
    relay->cut_up_after = 500 * KIB;
    download_all(client,
                 write_slot(client, "a", .files = small_files(200, 10 * KIB), .file_count = 200),
                 NULL);
    ck_assert_uint_lt(traffic_since(client).requests, 50);
}

TEST(a_large_file_that_compresses_only_in_part_is_still_compressed)
{
    saveslot_client *client = guest_client();
    struct bytes bytes = bytes_join(random_bytes(1, 14 * MIB), bytes_new(3 * MIB));
    traffic_since(client);
    save(client, "a", NULL, bytes);
    ck_assert_uint_lt(traffic_since(client).sent_bytes, 14 * MIB + 200 * KIB);
    ck_assert(bytes_equal(load(client, "a"), bytes));
}
