/* saveslot.h. A write that fails may have been stored, so it is repeated under its key. */
#include "tests/allocations/trials.h"

#include <dirent.h>

static saveslot_client *connect_to(const char *url, struct caller player)
{
    saveslot_client *client;
    must(saveslot_open(&(saveslot_options){.server = url, .token = player.token}, &client));
    return keep(client);
}

static saveslot_content content_of(struct bytes bytes)
{
    return (saveslot_content){.data = bytes.data, .size = bytes.size};
}

static struct caller new_adventurer(void)
{
    return new_guest_of(shared_server(), new_game(file_read("docs/dungeon.json").data));
}

/* Some replies are trusted with no hash, so each must match one that was read with ease. */
#define expect_same_json(type, function, ...)            \
    do {                                                 \
        type *starved, *easy;                            \
        call_and_retry(function(__VA_ARGS__, &starved)); \
        must(function(__VA_ARGS__, &easy));              \
        ck_assert_str_eq(starved->json, easy->json);     \
        ck_assert_uint_eq(starved->count, easy->count);  \
        saveslot_free(starved);                          \
        saveslot_free(easy);                             \
    } while (0)

TEST(opening_and_signing_in)
{
    struct caller player = new_guest();
    saveslot_options options = {.server = player.url, .game = "default", .token = "old"};
    saveslot_credentials credentials = {.device_key = player.device_key, .device = "Dëck"};
    while (next_trial()) {
        saveslot_client *client;
        if (!survives(saveslot_open(&options, &client), SAVESLOT_OK)) {
            saveslot_close(client);
            continue;
        }
        saveslot_account *account;
        call_and_retry(saveslot_sign_in(client, &credentials, &account));
        ck_assert_str_eq(account->player.id, player.id);
        saveslot_player *named;
        call_and_retry(saveslot_set_display_name(client, "A name of 16 b", &named));
        ck_assert_str_eq(named->display_name, "A name of 16 b");
        saveslot_free(account);
        saveslot_free(named);
        saveslot_close(client);
    }
}

TEST(saving_and_loading)
{
    struct caller player = new_guest();
    saveslot_client *client = connect_to(player.url, player);
    const char *base = NULL;
    while (next_trial()) {
        struct bytes text = random_text((uint64_t)trial_number(), 2 * KIB);
        saveslot_upload file = {.content = content_of(text)};
        saveslot_write write = {
            .files = &file, .file_count = 1, .base = base, .idempotency_key = unique_name()};
        saveslot_version *version;
        call_and_retry(saveslot_write_version(client, "quick", &write, &version));
        ck_assert_int_eq(version->version, trial_number());
        base = textf("%s", version->rev);
        saveslot_loaded *loaded;
        call_and_retry(saveslot_load(client, "quick", &loaded));
        ck_assert_str_eq(loaded->data, text.data);
        ck_assert_str_eq(loaded->rev, base);
        saveslot_free(version);
        saveslot_free(loaded);
    }
}

TEST(a_conflict_and_an_empty_slot)
{
    struct caller player = new_guest();
    saveslot_client *client = connect_to(player.url, player);
    const char *head = field(expect(call(player, "PUT /v1/slots/a", .text = "theirs"), 201), "rev");
    while (next_trial()) {
        call_and_retry_for(saveslot_save(client, "a", NULL, "ours", 4, NULL), SAVESLOT_CONFLICT);
        ck_assert_str_eq(saveslot_last_problem(client)->head->rev, head);
        call_and_retry_for(saveslot_load(client, "b", NULL), SAVESLOT_NO_SAVE);
    }
}

TEST(writing_a_folder_with_deltas_and_updates)
{
    struct caller player = new_guest();
    saveslot_client *client = connect_to(player.url, player);
    struct bytes old = random_bytes(1, 8 * KIB);
    const char *old_path = file_write(textf("%s/old", temp_folder()), old);
    expect(call(player, "PUT /v1/slots/first", .body = old), 201);
    saveslot_stat_update kill = {"kills", "wizard", SAVESLOT_ADD, {"1"}};
    while (next_trial()) {
        struct bytes map = random_edit((uint64_t)trial_number(), old, 9);
        struct bytes lost = random_edit((uint64_t)trial_number(), map, 20);
        saveslot_upload files[] = {
            {.path = "map",
             .content = {.file = file_write(textf("%s.new", old_path), map)},
             .previous = {.file = old_path}},
            {.path = "same", .content = content_of(old), .previous = {.sha256 = sha256_hex(old)}},
            {.path = "stale",
             .content = content_of(random_edit(1, lost, 1)),
             .previous = content_of(lost)},
        };
        saveslot_write write = {.files = files,
                                .file_count = 3,
                                .on_conflict = SAVESLOT_OVERWRITE,
                                .label = "Harbour",
                                .meta = "{\"seed\":18446744073709551615}",
                                .playtime = {"1.5"},
                                .updates = &(saveslot_updates){.stats = &kill, .stat_count = 1},
                                .idempotency_key = unique_name()};
        saveslot_version *version;
        call_and_retry(saveslot_write_version(client, "world", &write, &version));
        ck_assert_str_eq(version->meta, write.meta);
        ck_assert_str_eq(version->label, write.label);
        ck_assert_uint_eq(version->file_count, 3);
        ck_assert_int_eq(saveslot_number_to_integer(version->applied->stats->value),
                         trial_number());
        expect_body(call(player, "GET /v1/slots/world/versions/head/files/map"), 200, map);
        saveslot_free(version);
    }
}

TEST(uploading_in_pieces_past_a_proxy)
{
    struct caller player = new_guest();
    const char *url = textf("http://127.0.0.1:%d", nginx_launch("", "client_max_body_size 16k;"));
    saveslot_client *client = connect_to(url, player);
    /* So long that the manifest is compressed. */
    const char *meta = textf("{\"notes\":\"%s\"}", text_repeat("x", 16350));
    while (next_trial()) {
        struct bytes noise = random_bytes((uint64_t)trial_number(), 18 * KIB);
        saveslot_upload file = {.content = content_of(noise)};
        saveslot_write write = {.files = &file,
                                .file_count = 1,
                                .on_conflict = SAVESLOT_OVERWRITE,
                                .meta = meta,
                                .idempotency_key = unique_name()};
        call_and_retry(saveslot_write_version(client, "big", &write, NULL));
        expect_body(call(player, "GET /v1/slots/big"), 200, noise);
    }
}

static int count_entries(const char *folder)
{
    int count = 0;
    DIR *listing = opendir(folder);
    require(listing, "no %s", folder);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

TEST(downloading_and_exporting)
{
    struct caller player = new_guest();
    saveslot_client *client = connect_to(player.url, player);
    struct bytes old = random_bytes(1, 8 * KIB), map = random_edit(2, old, 9),
                 notes = random_text(3, 9 * KIB);
    saveslot_upload files[] = {{.path = "map", .content = content_of(map)},
                               {.path = "notes", .content = content_of(notes)}};
    saveslot_version *version;
    must(saveslot_save(client, "old", NULL, old.data, old.size, NULL));
    must(saveslot_write_version(client, "a", &(saveslot_write){.files = files, .file_count = 2},
                                &version));
    keep(version);
    const char *folder = temp_folder(), *path = textf("%s/map", folder),
               *zip = textf("%s/zip", folder);
    while (next_trial()) {
        saveslot_download downloads[] = {
            {&version->files[0], path, .previous.file = file_write(path, old)},
            {.file = &version->files[1]}};
        call_and_retry(saveslot_download_files(client, version, downloads, 2));
        ck_assert(bytes_equal(file_read(path), map));
        ck_assert_str_eq(downloads[1].data, notes.data);
        saveslot_free(downloads[1].data);
        call_and_retry(saveslot_export(client, zip));
        ck_assert_uint_gt(file_read(zip).size, map.size);
        ck_assert_int_eq(count_entries(folder), 2);
    }
}

TEST(listing_pinning_and_deleting)
{
    struct caller player = new_guest();
    saveslot_client *client = connect_to(player.url, player);
    while (next_trial()) {
        const char *rev = field(
            expect(call(player, "PUT /v1/slots/a?label=caf%C3%A9%22", .text = "one"), 201), "rev");
        call_and_retry(saveslot_pin(client, "a", rev, true, NULL));
        expect_same_json(saveslot_versions, saveslot_list_slots, client, true, NULL);
        ck_assert_ptr_nonnull(saveslot_progress_tag(client));
        expect_same_json(saveslot_versions, saveslot_list_versions, client, "a");
        saveslot_deletion deletion = {.base = rev, .purge = true, .idempotency_key = unique_name()};
        saveslot_tombstone *tombstone;
        call_and_retry(saveslot_delete(client, "a", &deletion, &tombstone));
        ck_assert_ptr_nonnull(tombstone->rev);
        saveslot_free(tombstone);
    }
}

TEST(updating_progress)
{
    struct caller player = new_adventurer();
    saveslot_client *client = connect_to(player.url, player);
    saveslot_stat_update loot = {"loot", NULL, SAVESLOT_ADD, {"1"}};
    saveslot_journal_entry goblin = {"bestiary", "goblin", "new"};
    saveslot_updates updates = {&loot, 1, (const char *[]){"secret_exit"}, 1, &goblin, 1, NULL};
    while (next_trial()) {
        const char *key = unique_name();
        saveslot_applied *applied;
        call_and_retry(saveslot_update_progress(client, &updates, key, &applied));
        ck_assert_int_eq(saveslot_number_to_integer(applied->stats->value), trial_number());
        const char *patch = textf("{\"volume\":%d}", trial_number());
        saveslot_reply *reply;
        call_and_retry(saveslot_patch_settings(client, patch, NULL, NULL));
        call_and_retry(saveslot_call(client, "GET", "/v1/settings", NULL, NULL, &reply));
        ck_assert_str_eq(reply->json, expect_json(call(player, "GET /v1/settings"), 200,
                                                  textf("{'settings': %s}", patch))
                                          .body.data);
        saveslot_free(applied);
        saveslot_free(reply);
    }
}

TEST(reading_progress)
{
    struct caller player = new_adventurer();
    saveslot_client *client = connect_to(player.url, player);
    expect(call(player, "POST /v1/progress",
                .json = "{'stats': [{'name': 'kills', 'scope': 'wizard', 'add': 3}],"
                        " 'journal': [{'name': 'bestiary', 'entry': 'goblin', 'state': 'new'}]}"),
           200);
    while (next_trial()) {
        expect_same_json(saveslot_stats, saveslot_get_stats, client);
        expect_same_json(saveslot_achievements, saveslot_get_achievements, client);
        expect_same_json(saveslot_journals, saveslot_get_journals, client);
        expect_same_json(saveslot_settings, saveslot_get_settings, client);
        expect_same_json(saveslot_leaderboard, saveslot_get_leaderboard, client, "slayers", NULL);
        expect_same_json(saveslot_sessions, saveslot_list_sessions, client);
    }
}
