/* Content at rest: packing, collection and damage. */
#include "tests/api/steps.h"

#include <stdatomic.h>
#include <stdlib.h>

static size_t bytes_at_rest(struct caller player)
{
    return strtoul(sql_about(player,
                             "SELECT coalesce(sum(length(frame)), 0) FROM"
                             " (SELECT frame FROM contents WHERE owner_id = $player UNION ALL"
                             " SELECT frame FROM pieces WHERE owner_id = $player) frames"),
                   NULL, 10);
}

/* Version N of a playthrough in which little changes. */
static struct bytes edition(size_t size, long long version)
{
    return random_edit((uint64_t)version, random_bytes(0, size), 5);
}

static void save_edition(struct caller player, size_t size, long long version)
{
    expect(put_bytes(player, "a?on_conflict=overwrite", edition(size, version)),
           version == 1 ? 201 : 200);
}

static void expect_editions(struct caller player, size_t size)
{
    struct reply list = list_versions(player, "a");
    for (size_t i = 0; i < json_array_size(json_at(list.json, "versions")); i++) {
        long long version = field_number(list, textf("versions.%zu.version", i));
        expect_body(load_file(player, "a", textf("%lld", version), "save"), 200,
                    edition(size, version));
    }
}

static const size_t sizes[] = {100 * KIB, 1500 * KIB};

TEST_EACH(a_packed_history_is_little_more_than_one_copy_and_reads_back, sizes)
{
    size_t size = sizes[row];
    struct caller player = new_guest();
    for (int version = 1; version <= 6; version++) {
        save_edition(player, size, version);
        if (version % 3)
            continue;
        long long charged = stored_bytes(player);
        server_maintain(shared_server());
        ck_assert_uint_lt(bytes_at_rest(player), size * 11 / 10);
        ck_assert_int_eq(stored_bytes(player), charged);
        expect_editions(player, size);
    }

    const char *line = "GET /v1/slots/a/versions/1/files/save";
    expect_body(call(player, line, .headers = {"Range: bytes=-100"}), 206,
                bytes_slice(edition(size, 1), size - 100, 100));
    struct reply packed = call(player, line, .headers = {"Accept-Encoding: zstd"});
    ck_assert(
        bytes_equal(header(packed, "content-encoding") ? zstd_unpack(packed.body) : packed.body,
                    edition(size, 1)));
    expect(call(player, "PUT /v1/slots/a?base=6", .headers = {"Content-Encoding: dcz"},
                .body = delta_between(edition(size, 1), edition(size, 7))),
           200);
    expect_editions(player, size);
}

TEST(a_copy_of_a_packed_version_outlives_its_slot_and_then_all_is_collected)
{
    struct caller player = new_guest();
    save_edition(player, 100 * KIB, 1);
    save_edition(player, 100 * KIB, 2);
    server_maintain(shared_server());
    expect(post(player, "b", "{'from': {'slot': 'a', 'version': 1}}"), 201);
    expect(call(player, "DELETE /v1/slots/a?base=2&purge=true"), 204);
    server_maintain(shared_server());
    expect_body(load(player, "b"), 200, edition(100 * KIB, 1));

    expect(call(player, "DELETE /v1/slots/b?base=1&purge=true"), 204);
    server_maintain(shared_server());
    ck_assert_uint_eq(bytes_at_rest(player), 0);
}

struct bustle {
    struct caller players[2];
    const struct server *node;
    atomic_int writers_left;
};

/* Two threads write and read through different nodes, and two keep running the jobs. */
static void write_or_maintain(size_t index, void *context)
{
    struct bustle *bustle = context;
    if (index >= COUNT(bustle->players)) {
        while (bustle->writers_left)
            server_maintain(bustle->node);
        return;
    }
    struct caller player = bustle->players[index];
    size_t size = sizes[index];
    for (int version = 1; version <= (index ? 12 : 100); version++) {
        save_edition(version % 2 ? player : via(bustle->node, player), size, version);
        int previous = version > 1 ? version - 1 : 1;
        expect_body(load_file(player, "a", textf("%d", previous), "save"), 200,
                    edition(size, previous));
    }
    bustle->writers_left--;
}

TEST(packing_and_collection_are_safe_beside_writes_reads_and_each_other)
{
    use_own_database();
    const char *game = new_game("{'history': {'versions': 4}}");
    struct bustle bustle = {
        {new_guest_of(shared_server(), game), new_guest_of(shared_server(), game)},
        server_start_node(),
        2,
    };
    race(4, write_or_maintain, &bustle);
    server_maintain(shared_server());
    for (size_t i = 0; i < COUNT(bustle.players); i++)
        expect_editions(bustle.players[i], sizes[i]);
    audit_storage(shared_server());
}

static void flip_a_stored_bit(struct caller player, struct bytes content)
{
    const char *tables[] = {"contents", "pieces"};
    for (size_t i = 0; i < COUNT(tables); i++)
        sql_about(player, textf("UPDATE %s SET frame = set_bit(frame, 800, 1 - get_bit(frame, 800))"
                                " WHERE owner_id = $player AND sha256 = '\\x%s'",
                                tables[i], sha256_hex(content)));
}

TEST_EACH(damage_is_an_error_that_names_the_newest_sound_version, sizes)
{
    struct caller player = new_guest();
    for (int version = 1; version <= 3; version++)
        save_edition(player, sizes[row], version);
    flip_a_stored_bit(player, edition(sizes[row], 3));
    flip_a_stored_bit(player, edition(sizes[row], 2));
    const char *problem = textf("{'code': 'content_damaged', 'sound_version': '%s'}",
                                rev(describe(player, "a", "1")));

    expect_json(load(player, "a"), 500, problem);
    expect_json(call(player, "GET /v1/slots/a", .headers = {"Range: bytes=0-200"}), 500, problem);
    expect_json(call(player, "GET /v1/slots/a", .headers = {"Accept-Encoding: zstd"}), 500,
                problem);
    expect_json(call(player, "POST /v1/slots/a/versions/3/download",
                     .json = "{'files': [{'path': 'save'}]}"),
                500, problem);
    server_maintain(shared_server());
    expect_body(load_file(player, "a", "1", "save"), 200, edition(sizes[row], 1));
    /* Or the final audit would report it. */
    expect(call(player, "DELETE /v1/me"), 204);
}

TEST_EACH(sending_a_damaged_save_again_repairs_it, sizes)
{
    struct caller player = new_guest();
    struct bytes save = edition(sizes[row], 1);
    expect(put_bytes(player, "a", save), 201);
    flip_a_stored_bit(player, save);
    expect_problem(load(player, "a"), 500, "content_damaged");
    expect(put_bytes(player, "a?base=1", save), 200);
    expect_body(load(player, "a"), 200, save);
}

TEST(a_save_that_has_lost_all_its_pieces_is_damaged_and_sending_it_again_repairs_it)
{
    struct caller player = new_guest();
    struct bytes save = edition(1500 * KIB, 1);
    expect(put_bytes(player, "a", save), 201);
    sql_about(player, "DELETE FROM pieces WHERE owner_id = $player");
    expect(put_bytes(player, "b", save), 201);
    expect_body(load(player, "b"), 200, save);

    sql_about(player, "DELETE FROM pieces WHERE owner_id = $player");
    expect_problem(load(player, "a"), 500, "content_damaged");
    expect(call(player, "DELETE /v1/me"), 204);
}

/* A patch has no checksum of what it rebuilds, and this one never reads its base's end. */
TEST(a_patch_whose_base_has_lost_a_piece_is_damaged)
{
    use_own_database();
    struct caller player = new_guest();
    struct bytes grown = random_bytes(1, 19 * MIB), first = bytes_slice(grown, 0, 17 * MIB);
    expect(put_bytes(player, "a", first), 201);
    expect(put_bytes(player, "a?base=1", grown), 200);
    server_maintain(shared_server());
    ck_assert_str_eq(sql_about(player, "SELECT count(base) FROM contents"), "1");
    sql_about(player, "DELETE FROM pieces WHERE number = 3");
    expect_problem(load_file(player, "a", "1", "save"), 500, "content_damaged");

    expect(put_bytes(player, "a?base=2", grown), 200);
    expect_body(load_file(player, "a", "1", "save"), 200, first);
}

/* Each frame stays sound, so only the file's SHA-256 shows this damage. */
static void swap_two_pieces(struct caller player, struct bytes content)
{
    sql_about(player, textf("UPDATE pieces p SET frame = (SELECT frame FROM pieces"
                            " WHERE sha256 = p.sha256 AND number = 1 - p.number)"
                            " WHERE sha256 = '\\x%s' AND number < 2",
                            sha256_hex(content)));
}

static void find_damage(void)
{
    expect_exit(run(built("saveslotd"), "check", "--database", shared_server()->database), 1);
}

static const size_t delta_and_patch_sizes[] = {3 * MIB, 17 * MIB};

TEST_EACH(nothing_is_packed_against_a_file_that_has_the_wrong_bytes, delta_and_patch_sizes)
{
    use_own_database();
    size_t size = delta_and_patch_sizes[row];
    struct caller player = new_guest();
    save_edition(player, size, 1);
    save_edition(player, size, 2);
    swap_two_pieces(player, edition(size, 2));
    server_maintain(shared_server());
    find_damage();

    expect(put_bytes(player, "a?base=2", edition(size, 2)), 200);
    expect_editions(player, size);
}

TEST(nothing_is_packed_against_a_file_that_is_known_to_be_damaged)
{
    use_own_database();
    struct caller player = new_guest();
    save_edition(player, 3 * MIB, 1);
    save_edition(player, 3 * MIB, 2);
    swap_two_pieces(player, edition(3 * MIB, 2));
    find_damage();
    server_maintain(shared_server());

    expect(put_bytes(player, "a?base=2", edition(3 * MIB, 2)), 200);
    expect_editions(player, 3 * MIB);
}

TEST(no_patch_is_applied_to_a_file_that_is_known_to_be_damaged)
{
    use_own_database();
    struct caller player = new_guest();
    struct bytes base = edition(3 * MIB, 1);
    save_edition(player, 3 * MIB, 1);
    swap_two_pieces(player, base);
    find_damage();

    struct bytes header = bytes_join(bytes_copy("\x5f\x2a\x4d\x18\x20\0\0", 8), sha256_raw(base));
    struct bytes first_two_mib = bytes_copy((const char[16]){[5] = 0x20}, 16);
    struct bytes patch = bytes_join(header, zstd_pack(first_two_mib));
    const char *line = "PUT /v1/slots/b", *coding = "Content-Encoding: save-patch";
    expect_problem(call(player, line, .headers = {coding}, .body = patch), 409, "missing_content");

    expect(put_bytes(player, "a?base=1", base), 200);
    expect(call(player, line, .headers = {coding}, .body = patch), 201);
    expect_body(load(player, "b"), 200, bytes_slice(base, 0, 2 * MIB));
}

TEST_EACH(a_file_that_is_known_to_have_the_wrong_bytes_is_not_served, sizes)
{
    use_own_database();
    struct caller player = new_guest();
    struct bytes save = edition(sizes[row], 2), other = random_bytes(1, sizes[row]);
    save_edition(player, sizes[row], 1);
    save_edition(player, sizes[row], 2);
    expect(put_bytes(player, "b", other), 201);
    const char *tables[] = {"contents", "pieces"};
    for (size_t i = 0; i < COUNT(tables); i++)
        sql_about(player, textf("UPDATE %s a SET frame = b.frame FROM %s b WHERE a.sha256 = '\\x%s'"
                                " AND b.sha256 = '\\x%s' AND length(a.frame) = length(b.frame)",
                                tables[i], tables[i], sha256_hex(save), sha256_hex(other)));
    find_damage();

    const char *problem = textf("{'code': 'content_damaged', 'sound_version': '%s'}",
                                rev(describe(player, "a", "1")));
    expect_json(load(player, "a"), 500, problem);
    expect_json(call(player, "GET /v1/slots/a", .headers = {"Range: bytes=0-200"}), 500, problem);
    expect_json(call(player, "POST /v1/slots/a/versions/2/download",
                     .json = "{'files': [{'path': 'save'}]}"),
                500, problem);
    expect_problem(call(player, "PUT /v1/slots/c", .headers = {"Content-Encoding: dcz"},
                        .body = delta_between(save, edition(sizes[row], 3))),
                   409, "missing_content");

    expect(put_bytes(player, "a?base=2", save), 200);
    expect_editions(player, sizes[row]);
}

static const bool is_the_guests_damaged[] = {false, true};

/* One player's `common` is a sound delta. The other's is whole and damaged, and the base of
 * `older`. */
TEST_EACH(a_merge_keeps_a_sound_delta_over_a_damaged_base, is_the_guests_damaged)
{
    use_own_database();
    const char *name = unique_name();
    struct caller guest = new_guest();
    struct caller account = signed_in(guest, sign_up(shared_server(), name, ""));
    struct caller sound = row ? account : guest, unlucky = row ? guest : account;
    struct bytes common = edition(100 * KIB, 1), older = edition(100 * KIB, 3);
    save_edition(sound, 100 * KIB, 1);
    save_edition(sound, 100 * KIB, 2);
    expect(put_bytes(unlucky, "b", older), 201);
    expect(put_bytes(unlucky, "b?base=1", common), 200);
    server_maintain(shared_server());
    flip_a_stored_bit(unlucky, common);
    expect_problem(load(unlucky, "b"), 500, "content_damaged");

    expect(sign_in_as(shared_server(), name, PASSWORD,
                      textf(", 'device_key': '%s', 'merge': true", guest.device_key)),
           201);
    expect_editions(account, 100 * KIB);
    expect_body(load(account, "b"), 200, common);
    expect_problem(post_held(account, "c", older), 409, "missing_content");
    expect_problem(load_file(account, "b", "1", "save"), 500, "content_damaged");

    expect(put_bytes(account, "c", common), 201);
    expect_body(load_file(account, "b", "1", "save"), 200, older);
    audit_storage(shared_server());
}

/* The copy that is marked reads back, as when its object has been put back in the bucket. */
TEST(a_merge_takes_no_delta_of_a_damaged_base_for_sound)
{
    use_own_database();
    const char *name = unique_name();
    struct caller guest = new_guest();
    struct caller account = signed_in(guest, sign_up(shared_server(), name, ""));
    struct bytes common = edition(100 * KIB, 1);
    save_edition(guest, 100 * KIB, 1);
    save_edition(guest, 100 * KIB, 2);
    server_maintain(shared_server());
    expect(post_held(guest, "copy", edition(100 * KIB, 2)), 201);
    flip_a_stored_bit(guest, edition(100 * KIB, 2));
    expect_problem(load(guest, "copy"), 500, "content_damaged");
    expect(put_bytes(account, "b", common), 201);
    sql_about(account, WITH_FUNCTIONS "SELECT content_mark_damaged(owner_id, sha256) FROM contents"
                                      " WHERE owner_id = $player");

    expect(sign_in_as(shared_server(), name, PASSWORD,
                      textf(", 'device_key': '%s', 'merge': true", guest.device_key)),
           201);
    expect_body(load(account, "b"), 200, common);
}

static struct bytes kib_of_noise(size_t number)
{
    return random_bytes(number + 1, KIB);
}

static const size_t file_counts[] = {1, 100};

TEST_EACH(a_version_that_is_known_to_be_damaged_is_neither_restored_nor_copied, file_counts)
{
    struct caller player = new_guest();
    expect(post_folder(player, "a", file_counts[row], kib_of_noise), 201);
    expect(put(player, "a?base=1", "sound"), 200);
    flip_a_stored_bit(player, kib_of_noise(0));
    expect_problem(load_file(player, "a", "1", "f0"), 500, "content_damaged");

    expect_problem(post(player, "a", "{'base': 2, 'from': {'version': 1}}"), 500,
                   "content_damaged");
    expect_problem(post(player, "b", "{'from': {'slot': 'a', 'version': 1}}"), 500,
                   "content_damaged");
    expect_text(load(player, "a"), "sound");
    expect(post(player, "b", "{'from': {'slot': 'a', 'version': 2}}"), 201);

    expect(put_bytes(player, "c", kib_of_noise(0)), 201);
    expect(post(player, "a", "{'base': 2, 'from': {'version': 1}}"), 201);
}

TEST_EACH(a_list_of_changes_keeps_no_file_that_is_known_to_be_damaged, file_counts)
{
    const char *manifest = "{'base': 1, 'since': 1, 'files': [{'path': 'new', 'part': 'x'}]}";
    struct caller player = new_guest();
    expect(post_folder(player, "a", file_counts[row], kib_of_noise), 201);
    flip_a_stored_bit(player, kib_of_noise(0));
    expect_problem(load_file(player, "a", "1", "f0"), 500, "content_damaged");
    expect_json(post_parts(player, "a", manifest, PARTS({"x", bytes_of("x")})), 409,
                "{'code': 'missing_content'}");

    expect(put_bytes(player, "b", kib_of_noise(0)), 201);
    expect(post_parts(player, "a", manifest, PARTS({"x", bytes_of("x")})), 201);
    expect_body(load_file(player, "a", "2", "f0"), 200, kib_of_noise(0));
}

TEST(a_damaged_head_is_not_chosen_over_a_sound_conflict)
{
    struct caller player = new_guest();
    expect(put_bytes(player, "a", kib_of_noise(0)), 201);
    expect(put(player, "a?on_conflict=keep", "sound"), 202);
    flip_a_stored_bit(player, kib_of_noise(0));
    expect_problem(load(player, "a"), 500, "content_damaged");
    expect_problem(post(player, "a", "{'base': 1, 'from': {'version': 1}, 'resolves': [2]}"), 500,
                   "content_damaged");
    expect_json(describe(player, "a", "2"), 200, "{'conflict': true}");
    expect(call(player, "DELETE /v1/me"), 204);
}

static struct reply publish_save(const char *game, struct bytes save)
{
    return publish(game, "start",
                   "{'on_conflict': 'overwrite', 'files': [{'path': 'save', 'part': 's'}]}",
                   PARTS({"s", save}));
}

TEST_EACH(no_game_starts_from_a_template_that_is_known_to_be_damaged, sizes)
{
    use_own_database();
    struct caller player = guest_under("{}");
    struct bytes save = edition(sizes[row], 1);
    expect(publish_save(player.game, save), 201);
    sql(shared_server(), "UPDATE contents SET frame = 'rot' WHERE frame IS NOT NULL;"
                         "UPDATE pieces SET frame = 'rot'");
    expect_problem(manage(player.game, "GET", "/templates/start/versions/1/files/save", NULL), 500,
                   "content_damaged");
    expect_problem(post(player, "a", "{'template': 'start'}"), 500, "content_damaged");

    expect(publish_save(player.game, save), 200);
    expect(post(player, "a", "{'template': 'start'}"), 201);
    expect_body(load(player, "a"), 200, save);
}

TEST_EACH(starting_from_a_template_repairs_the_players_own_copy, sizes)
{
    struct caller player = guest_under("{}");
    struct bytes save = edition(sizes[row], 1);
    expect(publish_save(player.game, save), 201);
    expect(post(player, "a", "{'template': 'start'}"), 201);
    flip_a_stored_bit(player, save);
    expect_problem(load(player, "a"), 500, "content_damaged");
    expect(post(player, "b", "{'template': 'start'}"), 201);
    expect_body(load(player, "b"), 200, save);
}

TEST_EACH(no_write_names_a_delta_whose_base_is_known_to_be_damaged, sizes)
{
    struct caller player = new_guest();
    struct bytes packed = edition(sizes[row], 1), base = edition(sizes[row], 2);
    save_edition(player, sizes[row], 1);
    save_edition(player, sizes[row], 2);
    server_maintain(shared_server());
    expect(post_held(player, "copy", base), 201);
    flip_a_stored_bit(player, base);
    expect_problem(load(player, "copy"), 500, "content_damaged");

    expect_json(post_held(player, "b", packed), 409, "{'code': 'missing_content'}");
    expect_problem(post(player, "b", "{'from': {'slot': 'a', 'version': 1}}"), 500,
                   "content_damaged");
    expect(put_bytes(player, "b", packed), 201);
    expect_body(load(player, "b"), 200, packed);
    expect(call(player, "DELETE /v1/me"), 204);
}

/* A base keeps its mark until the next check, as when its object is put back in the bucket. */
TEST_EACH(a_delta_whose_base_is_marked_but_reads_back_can_be_sent_whole, sizes)
{
    struct caller player = new_guest();
    struct bytes packed = edition(sizes[row], 1);
    save_edition(player, sizes[row], 1);
    save_edition(player, sizes[row], 2);
    server_maintain(shared_server());
    sql_about(player, WITH_FUNCTIONS "SELECT content_mark_damaged(owner_id, base) FROM contents"
                                     " WHERE owner_id = $player AND base IS NOT NULL");

    expect_json(post_held(player, "b", packed), 409, "{'code': 'missing_content'}");
    expect(put_bytes(player, "b", packed), 201);
    expect_body(load(player, "b"), 200, packed);
}

TEST(content_that_one_write_stages_twice_is_held_once_and_then_collected)
{
    struct caller player = new_guest();
    struct bytes large = random_bytes(1, 2 * MIB), small = random_bytes(2, MIB);
    expect(post_parts(player, "a",
                      "{'files': [{'path': 'a', 'part': 'a'}, {'path': 'b', 'part': 'b'},"
                      " {'path': 'c', 'part': 'c'}, {'path': 'd', 'part': 'd'},"
                      " {'path': 'e', 'part': 'e'}, {'path': 'f', 'part': 'f'}]}",
                      PARTS({"a", large}, {"b", large}, {"c", small}, {"d", small}, {"e", small},
                            {"f", small})),
           201);
    expect(call(player, "DELETE /v1/slots/a?base=1&purge=true"), 204);
    eventually(bytes_at_rest(player) == 0);
}

TEST(sending_a_damaged_conflict_again_repairs_it)
{
    struct caller player = new_guest();
    struct bytes save = edition(100 * KIB, 1);
    expect(put(player, "a", "the head"), 201);
    expect(put_bytes(player, "a?on_conflict=keep", save), 202);
    flip_a_stored_bit(player, save);
    expect_json(put_bytes(player, "a?on_conflict=keep", save), 202, "{'version': 2}");
    expect_body(load_file(player, "a", "2", "save"), 200, save);
}

TEST(a_write_may_name_a_base_that_only_another_of_its_files_was_keeping)
{
    struct caller player = new_guest();
    struct bytes packed = edition(100 * KIB, 1), base = edition(100 * KIB, 2);
    save_edition(player, 100 * KIB, 1);
    save_edition(player, 100 * KIB, 2);
    server_maintain(shared_server());
    expect(post(player, "b", "{'from': {'slot': 'a', 'version': 1}}"), 201);
    expect(call(player, "DELETE /v1/slots/a?base=2&purge=true"), 204);

    expect(
        post_parts(player, "c",
                   "{'files': [{'path': 'save', 'part': 'b'}, {'path': 'save.bak', 'part': 'p'}]}",
                   PARTS({"b", base}, {"p", packed})),
        201);
    expect_body(load(player, "c"), 200, base);
}

FINAL_TEST(all_that_the_tests_stored_adds_up)
{
    server_maintain(shared_server());
    audit_storage(shared_server());
}

/* As if the database had restarted before a piece's commit reached the disk. */
TEST(a_save_whose_staged_piece_is_lost_is_not_acknowledged)
{
    use_own_database();
    struct caller player = new_guest();
    struct bytes save = random_bytes(1, 3 * MIB);
    sql(shared_server(), "CREATE FUNCTION public.lose() RETURNS trigger LANGUAGE plpgsql AS"
                         " 'BEGIN DELETE FROM saveslot.pieces WHERE number = 0; RETURN NULL; END';"
                         "CREATE TRIGGER lose AFTER INSERT ON pieces FOR EACH ROW"
                         " WHEN (NEW.number = 1) EXECUTE FUNCTION public.lose()");
    expect_problem(put_bytes(player, "a", save), 503, "unavailable");
    sql(shared_server(), "DROP TRIGGER lose ON pieces");
    expect(put_bytes(player, "a", save), 201);
    expect_body(load(player, "a"), 200, save);
}
