/* Many small slots share their round trips, and large files go through the store in pieces. */
#include "tests/sync/devices.h"

#include <sodium.h>

enum {
    SLOTS = 70 /* more than one batch holds */
};

static void save_all(struct device *device, const char *text)
{
    for (int i = 0; i < SLOTS; i++)
        save(device->sync, textf("%d", i), textf("%s %d", text, i));
}

static void expect_all(struct device *device, const char *text)
{
    for (int i = 0; i < SLOTS; i++)
        expect_load(device->sync, textf("%d", i), textf("%s %d", text, i));
}

static int count_versions(struct device *device)
{
    saveslot_sync_state state = state_of(device->sync);
    return (int)sql_number(
        shared_server(),
        textf("SELECT count(*) FROM versions WHERE owner_id = '%s'", state.player_id));
}

static const bool no_threads[] = {true, false};

TEST_EACH(many_small_slots_take_few_requests, no_threads)
{
    struct device *a = device_new(.no_threads = true), *b = device_beside(a, "b");
    b->options.no_threads = no_threads[row];
    device_restart(b);
    for (int turn = 0; turn < 2; turn++) {
        const char *text = text_repeat(turn ? "later, and so a delta" : "first", 20);
        proxy_set(a->proxy, PASS);
        proxy_set(b->proxy, PASS);
        save_all(a, text);
        flush_ok(a);
        sync_ok(b);
        expect_all(b, text);
        ck_assert_int_eq(proxy_count(a->proxy, "/v1/batch"), 2);
        ck_assert_int_ge(proxy_count(b->proxy, "/v1/batch"), 4);
        /* A slow server may leave the end of a batch to be sent alone. */
        ck_assert_int_lt(proxy_count(a->proxy, "/v1/slots/"), SLOTS - 16);
    }
}

static const struct behaviour mishaps[] = {
    {.mishap = LOSE_REQUEST, .only = "/v1/batch"},
    {.mishap = LOSE_REPLY, .only = "/v1/batch"},
    {.mishap = ANSWER, .only = "/v1/batch", .answer = "403 No\r\n\r\n<h1>Blocked</h1>"},
    {.mishap = ANSWER, .only = "/v1/batch", .answer = "200 OK\r\n\r\n{\"replies\":[]}"},
    {.body_limit = 4 * KIB},
};

TEST_EACH(where_batches_never_get_through_each_slot_goes_alone_and_once, mishaps)
{
    struct device *a = device_new(.no_threads = true), *b = device_beside(a, "b");
    proxy_behave(a->proxy, mishaps[row]);
    proxy_behave(b->proxy, mishaps[row]);
    save_all(a, "save");
    flush_ok(a);
    sync_ok(b);
    expect_all(b, "save");
    ck_assert_int_eq(count_versions(a), SLOTS);
}

/* Were a write not known for a repeat, it would now be a conflict with the other device's. */
TEST(every_write_of_a_batch_whose_reply_was_lost_is_known_again)
{
    struct device *a = device_new(.no_threads = true);
    sync_ok(a);
    for (int i = 0; i < 3; i++)
        save(a->sync, textf("%d", i), "ours");
    proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "POST");
    expect_flush(a, SAVESLOT_OFFLINE);
    for (int i = 0; i < 3; i++)
        expect(call(player_of(a), textf("PUT /v1/slots/%d?base=1", i), .text = "theirs"), 200);
    proxy_set(a->proxy, PASS);
    device_restart(a);
    sync_ok(a);
    for (int i = 0; i < 3; i++) {
        ck_assert_str_eq(history(a, textf("%d", i)), "theirs,ours");
        expect_load(a->sync, textf("%d", i), "theirs");
    }
}

TEST(a_refusal_in_a_batch_holds_back_only_its_own_slot)
{
    struct device *a =
        device_new(.no_threads = true, .game = new_game("{'limits': {'file_bytes': 1024}}"));
    save(a->sync, "first", "fine");
    save(a->sync, "long", text_repeat("x", 2000));
    save(a->sync, "last", "fine");
    expect_flush(a, SAVESLOT_REFUSED);
    ck_assert_int_eq(proxy_count(a->proxy, "/v1/batch"), 1);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_REFUSED), "long:too_large");
    ck_assert_int_eq(count_versions(a), 2);
}

static const char *const damage_to_pieces[] = {
    "DELETE FROM contents WHERE sha256 LIKE '%/262144'",
    "UPDATE contents SET (tag, bytes) = (SELECT tag, bytes FROM contents WHERE sha256 LIKE"
    " '%/131072') WHERE sha256 LIKE '%/262144'",
};

TEST_EACH(a_piece_that_is_missing_or_misplaced_is_damage, damage_to_pieces)
{
    const char *folder = temp_folder(), *text = random_text(1, 400 * KIB).data;
    saveslot_sync *sync = open_store(.folder = folder);
    save(sync, "a", "small");
    save(sync, "a", text);
    ck_assert(strcmp(load(sync, "a").text, text) == 0);
    saveslot_sync_close(sync);
    tamper(folder, damage_to_pieces[row]);
    sync = open_store(.folder = folder);
    expect_load(sync, "a", "small");
    saveslot_sync_close(sync);
    ck_assert_int_eq(tamper(folder, "SELECT count(*) FROM contents"), 1);
}

/* Store 1 kept a file of any size in one row, whose tag is its Poly1305 under the hash's digits. */
TEST(a_large_file_in_one_row_loads_and_is_sent)
{
    struct device *a = device_new(.no_threads = true);
    struct bytes text = random_text(2, 300 * KIB), tag = bytes_new(40);
    const char *hash = sha256_hex(text);
    save(a->sync, "a", text.data);
    device_shut(a);
    crypto_onetimeauth((unsigned char *)tag.data, (unsigned char *)text.data, text.size,
                       (const unsigned char *)hash);
    char tag_digits[81];
    sodium_bin2hex(tag_digits, sizeof tag_digits, (unsigned char *)tag.data, tag.size);
    tamper(
        a->options.folder,
        textf("DELETE FROM contents; INSERT INTO contents VALUES ('%s', x'%s', CAST('%s' AS BLOB))",
              hash, tag_digits, text_replace(text.data, "'", "''")));
    device_open(a);
    ck_assert(strcmp(load(a->sync, "a").text, text.data) == 0);
    flush_ok(a);
    expect_body(call(player_of(a), "GET /v1/slots/a"), 200, text);
}
