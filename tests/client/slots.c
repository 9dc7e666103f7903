/* Slots through the library, on a good network. */
#include "tests/client/steps.h"

#include <sys/stat.h>

#define ONE_FILE(text) \
    .files = &(saveslot_upload){.content = content_of(bytes_of(text))}, .file_count = 1

static const size_t sizes[] = {0, 1, 39, 40, 41, 70 * KIB, 3 * MIB};

TEST_EACH(a_save_comes_back_in_one_request_each_way, sizes)
{
    saveslot_client *client = guest_client();
    struct bytes both[] = {random_bytes(1, sizes[row]), random_text(2, sizes[row])};
    for (size_t i = 0; i < COUNT(both); i++) {
        const saveslot_version *version = save(client, textf("%zu", i), NULL, both[i]);
        ck_assert(bytes_equal(load(client, version->slot), both[i]));
        download_all(client, version, NULL);
        ck_assert_uint_eq(traffic_since(client).requests, 3);
    }
}

static const char *const names[] = {"勇者🎮",         "é",   "e\xcc\x81", " a b ",
                                    "a#b?c=d&e%2F+", "...", "A"};

TEST(names_are_kept_byte_for_byte)
{
    saveslot_client *client = guest_client();
    for (size_t i = 0; i < COUNT(names); i++) {
        saveslot_upload file = {.path = textf("%s/%s", names[i], names[i]),
                                .content = content_of(bytes_of(names[i]))};
        const saveslot_version *version =
            write_slot(client, names[i], .files = &file, .file_count = 1, .label = names[i]);
        ck_assert_str_eq(version->slot, names[i]);
        ck_assert_str_eq(version->label, names[i]);
        ck_assert_str_eq(download_all(client, version, NULL)->data, names[i]);
        ck_assert_str_eq(load(client, names[i]).data, names[i]);
    }
}

TEST(a_run_is_named_dated_and_ended_by_its_id)
{
    saveslot_client *client = guest_client();
    const saveslot_version *version = write_slot(client, "a", ONE_FILE("x"), .playthrough = "x",
                                                 .permadeath = true, .age_ms = {"60000"});
    ck_assert_str_eq(version->playthrough, "x");
    ck_assert_str_lt(version->played_at, version->saved_at);
    ck_assert_int_eq(saveslot_delete(client, "a", &(saveslot_deletion){.ends = "y"}, NULL),
                     SAVESLOT_OK);
    ck_assert_str_eq(load(client, "a").data, "x");
    ck_assert_int_eq(saveslot_delete(client, "a", &(saveslot_deletion){.ends = "x"}, NULL),
                     SAVESLOT_OK);
    ck_assert_int_eq(saveslot_load(client, "a", NULL), SAVESLOT_NO_SAVE);
}

TEST(wrong_arguments_are_named_and_nothing_is_sent)
{
    saveslot_client *client = guest_client();
    const struct {
        const char *slot, *cause;
        saveslot_write write;
    } cases[] = {
        {"..", "'..'", {ONE_FILE("x")}},
        {"a/b", "'/'", {ONE_FILE("x")}},
        {NULL, "missing", {ONE_FILE("x")}},
        {"a", "exactly one", {0}},
        {"a", "'label'", {ONE_FILE("x"), .label = "\xff"}},
        {"a", "'meta'", {ONE_FILE("x"), .meta = "[1]"}},
        {"a", "'playtime'", {ONE_FILE("x"), .playtime = {"1,5"}}},
        {"a", "Idempotency-Key", {ONE_FILE("x"), .idempotency_key = "a\r\nb: c"}},
        {"a",
         "../x",
         {.files = &(saveslot_upload){.path = "../x", .content.data = ""}, .file_count = 1}},
        {"a", "no data", {.files = &(saveslot_upload){.content.size = 3}, .file_count = 1}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        saveslot_status status =
            saveslot_write_version(client, cases[i].slot, &cases[i].write, NULL);
        assert_has(expect_status(client, status, SAVESLOT_INVALID)->detail, cases[i].cause);
    }
    saveslot_write folder = {.files = &(saveslot_upload){.content.file = "."}, .file_count = 1};
    expect_status(client, saveslot_write_version(client, "a", &folder, NULL), SAVESLOT_FILE_ERROR);
    ck_assert_uint_eq(traffic_since(client).requests, 0);
}

TEST(a_conflict_names_the_head_which_the_next_write_can_continue)
{
    saveslot_client *client = guest_client();
    expect_status(client, saveslot_load(client, "a", NULL), SAVESLOT_NO_SAVE);
    const char *first = save(client, "a", NULL, bytes_of("one"))->rev;
    save(client, "a", first, bytes_of("two"));
    const saveslot_problem *problem = expect_status(
        client, saveslot_save(client, "a", first, "three", 5, NULL), SAVESLOT_CONFLICT);
    ck_assert_int_eq(problem->head->version, 2);
    ck_assert_int_eq(save(client, problem->head->slot, problem->head->rev, bytes_of("3"))->version,
                     3);
}

TEST(a_kept_conflict_shows_both_sides_until_it_is_resolved)
{
    saveslot_client *client = guest_client();
    const char *first = save(client, "a", NULL, bytes_of("one"))->rev;
    const char *head = save(client, "a", first, bytes_of("two"))->rev;
    const saveslot_version *side = write_slot(client, "a", ONE_FILE("other"), .base = first,
                                              .on_conflict = SAVESLOT_KEEP_BOTH);
    ck_assert(side->conflict);
    ck_assert_str_eq(side->head->rev, head);
    ck_assert_str_eq(side->ancestor, first);
    expect_refusal(client, saveslot_delete(client, "a", &(saveslot_deletion){.base = head}, NULL),
                   SAVESLOT_CONFLICT, "open_conflicts");

    write_slot(client, "a", .from_version = side->rev, .base = head, .resolves = &side->rev,
               .resolve_count = 1);
    ck_assert_str_eq(load(client, "a").data, "other");
}

TEST(a_key_makes_a_repeat_harmless)
{
    saveslot_client *client = guest_client();
    saveslot_write write = {ONE_FILE("one"), .idempotency_key = "mine/1"};
    const char *first = write_with(client, "a", write)->rev;
    save(client, "a", first, bytes_of("two"));
    ck_assert_str_eq(write_with(client, "a", write)->rev, first);
    expect_refusal(client, saveslot_write_version(client, "b", &write, NULL), SAVESLOT_REFUSED,
                   "key_reused");
}

TEST(a_slot_is_pinned_copied_deleted_and_brought_back)
{
    saveslot_client *client = guest_client();
    const char *rev = write_slot(client, "a", ONE_FILE("one"), .format = 3)->rev;
    saveslot_version *pinned;
    expect_ok(client, saveslot_pin(client, "a", "1", true, &pinned));
    ck_assert(pinned->pinned);
    ck_assert_int_eq(write_slot(client, "b", .from_slot = "a")->format, 3);

    saveslot_tombstone *tombstone;
    saveslot_versions *slots;
    expect_ok(client, saveslot_delete(client, "a", &(saveslot_deletion){.base = rev}, &tombstone));
    expect_ok(client, saveslot_list_slots(client, true, NULL, &slots));
    ck_assert(slots->count == 2 && slots->items[0].deleted);
    ck_assert_str_eq(slots->items[0].rev, tombstone->rev);
    expect_status(client, saveslot_list_slots(client, true, slots->etag, NULL), SAVESLOT_UNCHANGED);

    write_slot(client, "a", .from_version = "head");
    expect_ok(client, saveslot_list_slots(client, true, slots->etag, NULL));
    ck_assert_str_eq(load(client, "a").data, "one");
    saveslot_free(pinned);
    saveslot_free(tombstone);
    saveslot_free(slots);
}

TEST(a_list_has_every_page)
{
    struct caller player = new_guest();
    const char *url = nginx_start(textf(
        "location = /v1/slots { proxy_pass %s/v1/slots?limit=2&$args; }", shared_server()->url));
    saveslot_client *client = open_client(.server = url, .token = player.token);
    for (int i = 0; i < 5; i++)
        save(client, textf("%d", i), NULL, bytes_of("x"));
    saveslot_versions *slots;
    traffic_since(client);
    expect_ok(client, saveslot_list_slots(client, false, NULL, &slots));
    ck_assert_uint_eq(traffic_since(client).requests, 3);
    ck_assert_uint_eq(slots->count, 5);
    ck_assert_str_eq(json_text(slots->json, "slots.4.slot"), "4");
    saveslot_free(slots);
}

TEST(a_download_replaces_a_file_and_keeps_its_permissions)
{
    saveslot_client *client = guest_client();
    const saveslot_version *version = save(client, "a", NULL, bytes_of("new"));
    struct device device = new_device();
    place(device, "セーブ/é.sav", "old");
    saveslot_download download = {.file = version->files,
                                  .to_file = path_in(device, "セーブ/é.sav")};
    chmod(download.to_file, 0640);
    expect_ok(client, saveslot_download_files(client, version, &download, 1));
    ck_assert_str_eq(tree(device, "."), "セーブ/é.sav=new");
    struct stat status;
    ck_assert(stat(download.to_file, &status) == 0 && (status.st_mode & 0777) == 0640);
}

TEST(a_file_that_is_not_what_its_hash_says_is_not_sent)
{
    saveslot_client *client = guest_client();
    saveslot_upload file = {
        .content = {.data = "new", .size = 3, .sha256 = sha256_hex(bytes_of("old"))}};
    saveslot_write write = {.files = &file, .file_count = 1};
    expect_refusal(client, saveslot_write_version(client, "a", &write, NULL), SAVESLOT_FILE_ERROR,
                   "file_changed");
    file.content.data = NULL;
    expect_refusal(client, saveslot_write_version(client, "a", &write, NULL), SAVESLOT_REFUSED,
                   "missing_content");
}
