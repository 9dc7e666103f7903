/* Stores that a disk has damaged or a player has altered, sealed and not. */
#include "tests/sync/local/kit.h"

#include <stdio.h>
#include <stdlib.h>

#define KEY "sixteen bytes or more"
#define SEALED .seal_key = KEY, .seal_key_size = sizeof KEY

enum {
    PAGE_BYTES = 8192
};

static saveslot_sync *open_either(const char *folder, bool sealed)
{
    return sealed ? open_store(.folder = folder, SEALED) : open_store(.folder = folder);
}

static const char *store_with_two_saves(bool sealed)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_either(folder, sealed);
    save(sync, "other", "gold = 9999");
    save(sync, "a", "gold = 10");
    ok(sync, write_text(sync, "a", "gold = 20", .label = "cave", .progress = 2));
    saveslot_sync_close(sync);
    return folder;
}

static bool holds(const char *folder, const char *text)
{
    struct bytes file = file_read(textf("%s/saves.db", folder));
    for (size_t at = 0; at + strlen(text) <= file.size; at++) {
        if (memcmp(file.data + at, text, strlen(text)) == 0)
            return true;
    }
    return false;
}

static const char *const alterations[] = {
    "UPDATE contents SET bytes = CAST('gold = 99' AS BLOB) WHERE rowid = 3",
    "UPDATE contents SET (tag, bytes) = (SELECT tag, bytes FROM contents WHERE rowid = 2) WHERE "
    "rowid = 3",
    "UPDATE contents SET tag = x'00' WHERE rowid = 3",
    "DELETE FROM contents WHERE rowid = 3",
    "UPDATE copies SET progress = '100' WHERE id = 3",
    "UPDATE copies SET manifest = 'x' WHERE id = 3",
    "UPDATE copies SET deleted = 1 WHERE id = 3",
    "UPDATE copies SET deleted = 1, manifest = NULL WHERE id = 3",
    "UPDATE copies SET (manifest, signature, label, progress) ="
    "  (SELECT manifest, signature, label, progress FROM copies WHERE id = 1) WHERE id = 3",
};

TEST_EACH(an_altered_save_falls_back_to_the_previous_one_and_says_so, alterations)
{
    for (int sealed = 0; sealed < 2; sealed++) {
        const char *folder = store_with_two_saves(sealed);
        tamper(folder, alterations[row]);
        saveslot_sync *sync = open_either(folder, sealed);
        struct loaded_text loaded = load(sync, "a");
        ck_assert_str_eq(loaded.text, "gold = 10");
        ck_assert(loaded.recovery == SAVESLOT_FROM_PREVIOUS);
        ck_assert_str_eq(events(sync, SAVESLOT_EVENT_DAMAGED), "a:");

        save(sync, "a", "gold = 20");
        loaded = load(sync, "a");
        ck_assert_str_eq(loaded.text, "gold = 20");
        ck_assert(loaded.recovery == SAVESLOT_INTACT && !loaded.info.conflict);
        saveslot_sync_close(sync);
    }
}

TEST(with_no_sound_copy_left_the_answer_is_damaged_not_no_save)
{
    const char *folder = store_with_two_saves(false);
    tamper(folder, "UPDATE contents SET bytes = x'00'");
    saveslot_sync *sync = open_store(.folder = folder);
    expect_load(sync, "a", "damaged");
    ok(sync, write_text(sync, "a", "gold = 9999", .replace = true));
    expect_load(sync, "a", "gold = 9999");
    expect_load(sync, "other", "gold = 9999"); /* the same content, made sound again */
    saveslot_sync_close(sync);
}

static void expect_incompatible(saveslot_sync_options options, const char *cause)
{
    saveslot_sync *sync;
    ck_assert(saveslot_sync_open(&options, &sync) == SAVESLOT_INCOMPATIBLE);
    ck_assert_ptr_nonnull(strstr(saveslot_sync_problem(sync)->detail, cause));
    saveslot_sync_close(sync);
}

TEST(a_sealed_store_is_unreadable_without_its_key)
{
    const char *folder = store_with_two_saves(true);
    ck_assert(!holds(folder, "gold = "));
    expect_incompatible((saveslot_sync_options){.folder = folder}, "no seal_key");
    expect_incompatible((saveslot_sync_options){.folder = folder,
                                                .seal_key = "another key, as long",
                                                .seal_key_size = 20,
                                                .seal_existing = true},
                        "another key");
    saveslot_sync *sync = open_store(.folder = folder, SEALED);
    expect_load(sync, "a", "gold = 20");
    save(sync, "a", "");
    expect_load(sync, "a", "");
    saveslot_sync_close(sync);
}

TEST(an_unsealed_store_is_sealed_only_when_the_game_asks)
{
    const char *folder = store_with_two_saves(false);
    ck_assert(holds(folder, "gold = "));
    expect_incompatible((saveslot_sync_options){.folder = folder, SEALED}, "seal_existing");
    saveslot_sync_close(open_store(.folder = folder, SEALED, .seal_existing = true));
    ck_assert(!holds(folder, "gold = "));
    saveslot_sync *sync = open_store(.folder = folder, SEALED);
    expect_load(sync, "a", "gold = 20");
    saveslot_sync_close(sync);
}

/* Whichever page is lost: never a wrong save, never a new identity, and saving works again. */
TEST(a_store_with_any_page_destroyed_opens_and_keeps_its_player)
{
    const char *original = store_with_two_saves(false);
    struct bytes sound = file_read(textf("%s/saves.db", original));
    const char *key_sum = "SELECT sum(unicode(substr(device_key, value + 1)) * (value + 1))"
                          "  FROM accounts, json_each('[0,1,2,3,4,5,6,7,8,9,10,11]')";
    long long key = tamper(original, key_sum);
    size_t intact = 0, pages = sound.size / PAGE_BYTES;
    for (size_t page = 0; page < pages; page++) {
        const char *folder = temp_folder();
        struct bytes broken = bytes_copy(sound.data, sound.size);
        memcpy(broken.data + page * PAGE_BYTES, random_bytes(page, PAGE_BYTES).data, PAGE_BYTES);
        file_write(textf("%s/saves.db", folder), broken);
        file_write(textf("%s/accounts.json", folder),
                   file_read(textf("%s/accounts.json", original)));

        saveslot_sync *sync = open_store(.folder = folder);
        const char *text = load(sync, "a").text;
        intact += strcmp(text, "gold = 20") == 0;
        require(strstr("gold = 20 damaged", text) ||
                    (strcmp(text, "no_save") == 0 && *events(sync, SAVESLOT_EVENT_DAMAGED)),
                "page %zu: %s", page, text);
        ok(sync, write_text(sync, "a", "again", .replace = true));
        expect_load(sync, "a", "again");
        saveslot_sync_close(sync);
        ck_assert_int_eq(tamper(folder, key_sum), key);
    }
    ck_assert_uint_ge(intact, pages - 3); /* all but the schema, copies and contents */
}

static const char *long_save(size_t number)
{
    return textf("<save %zu>%s", number, text_repeat("x", 3000));
}

/* Zeroes each page that holds the text. */
static void destroy_pages(const char *folder, const char *text)
{
    const char *path = textf("%s/saves.db", folder);
    struct bytes file = file_read(path);
    for (size_t at = 0; at + strlen(text) <= file.size; at++) {
        if (memcmp(file.data + at, text, strlen(text)) == 0)
            memset(file.data + at - at % PAGE_BYTES, 0, PAGE_BYTES);
    }
    file_write(path, file);
}

static const size_t destroyed_saves[][2] = {{0, 0}, {4, 4}, {4, 8}, {20, 39}, {39, 39}};

TEST_EACH(destroyed_pages_cost_only_the_saves_in_them, destroyed_saves)
{
    enum {
        SAVES = 40,
        SAVES_IN_A_PAGE = 2
    };
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    for (size_t i = 0; i < SAVES; i++)
        save(sync, textf("slot %zu", i), long_save(i));
    saveslot_sync_close(sync);
    const size_t *destroyed = destroyed_saves[row];
    destroy_pages(folder, textf("<save %zu>", destroyed[0]));
    destroy_pages(folder, textf("<save %zu>", destroyed[1]));

    sync = open_store(.folder = folder);
    expect_load(sync, textf("slot %zu", destroyed[0]), "damaged");
    ck_assert(file_exists(textf("%s/damaged.db", folder)));
    for (size_t i = 0; i < SAVES; i++) {
        size_t page = i / SAVES_IN_A_PAGE;
        bool is_lost =
            page == destroyed[0] / SAVES_IN_A_PAGE || page == destroyed[1] / SAVES_IN_A_PAGE;
        expect_load(sync, textf("slot %zu", i), is_lost ? "damaged" : long_save(i));
    }
    saveslot_sync_close(sync);
}

/* Has the next start salvage the store, as it stands after some SQL. */
static void stage_salvage(const char *folder, const char *loss)
{
    tamper(folder, loss);
    ck_assert(rename(textf("%s/saves.db", folder), textf("%s/salvage.db", folder)) == 0);
}

TEST(a_salvage_puts_the_previous_save_back_in_line)
{
    const char *folder = store_with_two_saves(false);
    stage_salvage(folder, "DELETE FROM copies WHERE id = 3");
    saveslot_sync *sync = open_store(.folder = folder);
    expect_load(sync, "a", "gold = 10");
    ck_assert_int_eq(state_of(sync).pending_saves, 2);
    saveslot_sync_close(sync);
}

TEST(a_salvage_counts_the_uses_of_content_again)
{
    const char *folder = store_with_two_saves(false);
    stage_salvage(folder, "DELETE FROM uses");
    saveslot_sync *sync = open_store(.folder = folder);
    save(sync, "b", "gold = 9999");
    ok(sync, saveslot_sync_delete(sync, "b"));
    expect_load(sync, "other", "gold = 9999");
    saveslot_sync_close(sync);
}

TEST(a_second_corruption_does_not_end_an_unfinished_salvage)
{
    const char *folder = store_with_two_saves(false);
    stage_salvage(folder, "SELECT 0");
    file_write(textf("%s/saves.db", folder), random_bytes(1, PAGE_BYTES));
    saveslot_sync *sync = open_store(.folder = folder);
    expect_load(sync, "a", "gold = 20");
    saveslot_sync_close(sync);
}

TEST(a_lost_saves_id_is_not_given_to_another)
{
    const char *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = folder);
    ok(sync, write_text(sync, "a", "first", .label = "in the copies' page"));
    int64_t lost = load(sync, "a").info.id;
    saveslot_sync_close(sync);
    destroy_pages(folder, "in the copies' page");

    sync = open_store(.folder = folder);
    ok(sync, write_text(sync, "a", "second", .replace = true));
    ck_assert_int_gt(load(sync, "a").info.id, lost);
    saveslot_sync_close(sync);
}

/* A byte in use, since most of a small database is zeros. */
static void change_a_byte(struct bytes file, uint64_t *seed)
{
    size_t at;
    do
        at = (size_t)random_below(seed, file.size);
    while (file.data[at] == 0);
    file.data[at] = (char)random_below(seed, 256);
}

/* Only the few bytes that name the store's game, key and schema can make it unusable. */
TEST(a_store_with_bytes_changed_at_random_never_gives_a_wrong_save)
{
    const char *original = store_with_two_saves(false), *folder = temp_folder();
    saveslot_sync *sync = open_store(.folder = original);
    ok(sync, saveslot_sync_update_stat(sync, "kills", "elf", SAVESLOT_ADD, 1));
    ok(sync, saveslot_sync_set_setting(sync, "fullscreen", "true", true));
    saveslot_sync_close(sync);
    struct bytes sound = file_read(textf("%s/saves.db", original));
    struct bytes accounts = file_read(textf("%s/accounts.json", original));
    const char *rounds = getenv("DAMAGE_ROUNDS");
    for (uint64_t round = rounds ? strtoull(rounds, NULL, 10) : 40; round > 0; round--) {
        uint64_t seed = round;
        struct bytes broken = bytes_copy(sound.data, sound.size);
        change_a_byte(broken, &seed);
        file_write(textf("%s/saves.db", folder), broken);
        file_write(textf("%s/accounts.json", folder), accounts);
        saveslot_status status =
            saveslot_sync_open(&(saveslot_sync_options){.folder = folder}, &sync);
        if (status != SAVESLOT_INCOMPATIBLE) {
            ok(sync, status);
            slot_names(sync);
            const char *text = load(sync, "a").text;
            require(*text && strstr("gold = 20, gold = 10, damaged, no_save", text), "round %d: %s",
                    (int)round, text);
            ok(sync, write_text(sync, "a", "again", .replace = true));
            expect_load(sync, "a", "again");
        }
        saveslot_sync_close(sync);
    }
}

static const char *const dropped_columns[] = {
    "ALTER TABLE copies DROP COLUMN made_ms",    "ALTER TABLE copies DROP COLUMN device",
    "ALTER TABLE slots DROP COLUMN recovery",    "ALTER TABLE slots DROP COLUMN current",
    "ALTER TABLE accounts DROP COLUMN username",
};

TEST_EACH(a_store_that_lacks_a_column_keeps_its_saves, dropped_columns)
{
    const char *folder = store_with_two_saves(true);
    tamper(folder, dropped_columns[row]);
    saveslot_sync *sync = open_store(.folder = folder, SEALED);
    expect_load(sync, "a", "gold = 20");
    expect_load(sync, "other", "gold = 9999");
    ck_assert_int_eq(state_of(sync).pending_saves, 2);
    saveslot_sync_close(sync);
}

static const bool loads_first[] = {false, true};

TEST_EACH(a_queued_save_that_is_first_to_meet_the_damage_is_kept, loads_first)
{
    const char *folder = store_with_two_saves(true);
    tamper(folder, "DROP TABLE uses");
    saveslot_sync *sync = open_store(.folder = folder, .no_threads = true, SEALED);
    ok(sync, write_text(sync, "new", "queued", .queued = true));
    if (loads_first[row])
        expect_load(sync, "new", "queued");
    saveslot_sync_close(sync);
    sync = open_store(.folder = folder, SEALED);
    expect_load(sync, "new", "queued");
    saveslot_sync_close(sync);
}

static const char *const losses[] = {"DELETE FROM copies", "DROP TABLE copies"};

TEST_EACH(a_slot_whose_copies_are_lost_is_damaged_not_empty, losses)
{
    const char *folder = store_with_two_saves(true);
    tamper(folder, losses[row]);
    saveslot_sync *sync = open_store(.folder = folder, SEALED);
    expect_load(sync, "a", "damaged");
    expect_status(sync, saveslot_sync_describe(sync, "a", NULL), SAVESLOT_DAMAGED);
    saveslot_sync_close(sync);
}
