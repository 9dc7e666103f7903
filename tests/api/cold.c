/* Cold content, with a stand-in for the bucket. tests/disaster has real ones. */
#include "server/base/clock.h"
#include "tests/api/steps.h"
#include "tests/support/bucket.h"

#include <stdlib.h>
#include <unistd.h>

#define FRAMES \
    "(SELECT owner_id, frame FROM contents UNION ALL SELECT owner_id, frame FROM pieces) f"
#define IS_COLD "substr(frame, 1, 4) = 'COLD'"

static int bucket;

static const char *bucket_url(const char *path)
{
    return textf("http://key:secret@127.0.0.1:%d/saves/%s", bucket, path);
}

static void use_cold_storage(void)
{
    bucket = stand_in_start(0);
    setenv("SAVESLOT_COLD_TO", bucket_url("a/path"), 1);
    use_own_database();
    eventually(sql_number(shared_server(), "SELECT count(day_began_at) FROM cold_state"
                                           " WHERE last_owner IS NULL"));
}

static struct outcome operate(const char *database, const char *command)
{
    return run(built("saveslotd"), command, "--database", database);
}

/* All that has been saved grows old, and then the jobs run. */
static void cool(bool players_are_away)
{
    sql(shared_server(), "UPDATE versions SET saved_at = saved_at - interval '15 days'");
    if (players_are_away)
        sql(shared_server(), "UPDATE tokens SET last_seen = now() - interval '15 days'");
    server_maintain(shared_server());
}

static void pass_days(const struct server *server, int days)
{
    sql(server, textf("UPDATE cold_state SET day = day + %d,"
                      " day_began_at = now() - interval '25 hours'",
                      days - 1));
    server_maintain(server);
}

static long long cold_frames(const struct server *server)
{
    return sql_number(server, "SELECT count(*) FROM " FRAMES " WHERE " IS_COLD);
}

static long long hot_bytes(void)
{
    return sql_number(shared_server(), "SELECT sum(length(frame)) FROM " FRAMES);
}

static void expect_state(const struct server *server, const char *state)
{
    const char *line = textf("\nsaveslot_cold_storage{state=\"%s\"} 1\n", state);
    eventually(strstr(call(admin(server), "GET /metrics").body.data, line));
}

/* The second and third of these pack as deltas of each other. */
static struct bytes edition(size_t size, uint64_t number)
{
    struct bytes first = random_bytes(size, size);
    return number == 1 ? first : random_edit(number, first, 200);
}

static struct bytes small_file(size_t number)
{
    return random_bytes(number + 1, 300);
}

static void save_editions(struct caller player, const char *slot, size_t size)
{
    for (uint64_t number = 1; number <= 3; number++)
        expect(put_bytes(player, textf("%s?on_conflict=overwrite", slot), edition(size, number)),
               number == 1 ? 201 : 200);
}

static void expect_editions(struct caller player, const char *slot, size_t size)
{
    for (uint64_t number = 1; number <= 3; number++)
        expect_body(load_file(player, slot, textf("%d", (int)number), "save"), 200,
                    edition(size, number));
}

TEST(history_and_absent_players_move_and_load_as_before)
{
    use_cold_storage();
    struct caller player = new_guest();
    save_editions(player, "small", 20 * KIB);
    save_editions(player, "long", 2 * MIB + 9);
    expect(post_folder(player, "folder", 100, small_file), 201);
    server_maintain(shared_server());
    ck_assert_int_eq(cold_frames(shared_server()), 0);

    cool(false);
    ck_assert_int_eq(cold_frames(shared_server()), 4); /* the deltas, but no head */
    expect_editions(player, "small", 20 * KIB);
    long long charged = stored_bytes(player);
    cool(true);
    ck_assert_int_lt(hot_bytes(), 7000);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 2);
    struct bytes stored = stand_in_order(bucket, "contents");
    ck_assert_ptr_null(memmem(stored.data, stored.size, small_file(7).data, 16));
    audit_storage(shared_server());

    expect_editions(player, "small", 20 * KIB);
    expect_editions(player, "long", 2 * MIB + 9);
    expect_body(call(player, "GET /v1/slots/long", .headers = {"Range: bytes=1048570-1048579"}),
                206, bytes_slice(edition(2 * MIB + 9, 3), 1048570, 10));
    ck_assert_int_eq(stored_bytes(player), charged);
    long long requests = stand_in_count(bucket, "requests");
    const char *zip = file_write(textf("%s/export.zip", temp_folder()),
                                 expect(call(player, "GET /v1/me/export"), 200).body);
    ck_assert_int_lt(stand_in_count(bucket, "requests") - requests, 40);
    ck_assert(bytes_equal(run("unzip", "-p", zip, "saves/folder/1/f99").out, small_file(99)));
    ck_assert(
        bytes_equal(run("unzip", "-p", zip, "saves/long/1/save").out, edition(2 * MIB + 9, 1)));

    /* Deltas in both directions, and a restore, all on cold content. */
    struct bytes old = edition(20 * KIB, 1), head = edition(20 * KIB, 3);
    struct reply delta =
        call(player, "GET /v1/slots/small",
             .headers = {"Accept-Encoding: dcz",
                         textf("Available-Dictionary: :%s:", base64(sha256_raw(old)))});
    ck_assert(bytes_equal(delta_apply(old, expect(delta, 200).body), head));
    expect(call(player, "PUT /v1/slots/small?base=3", .headers = {"Content-Encoding: dcz"},
                .body = delta_between(head, edition(20 * KIB, 4))),
           200);
    expect_body(load(player, "small"), 200, edition(20 * KIB, 4));
    expect(post(player, "long", "{'base': 3, 'from': {'version': 1}}"), 201);

    /* The player is back, so by the next day their heads are too. */
    server_maintain(shared_server());
    audit_storage(shared_server());
    stand_in_order(bucket, "down");
    expect_body(load(player, "long"), 200, edition(2 * MIB + 9, 1));
    expect_body(load_file(player, "folder", "head", "f5"), 200, small_file(5));
}

TEST(an_uploaded_manifest_may_hold_a_delta_against_cold_content)
{
    use_cold_storage();
    struct caller player = new_guest();
    struct bytes old = edition(20 * KIB, 1), next = edition(20 * KIB, 2);
    expect(put_bytes(player, "a", old), 201);
    cool(true);
    ck_assert_int_eq(cold_frames(shared_server()), 1);

    struct bytes body =
        multipart("{'base': 1, 'files': [{'path': 'save', 'part': 'p', 'encoding': 'dcz'}]}",
                  PARTS({"p", delta_between(old, next)}));
    expect(upload_send(player, upload_begin(player, body.size, NULL), 0, body), 204);
    expect(call(player, "POST /v1/slots/a/versions", .text = "",
                .headers = {MULTIPART, textf("Save-Upload: %s", sha256_hex(body))}),
           201);
    expect_body(load(player, "a"), 200, next);
}

TEST(a_failed_resend_of_a_cold_delta_is_no_fault_and_its_pieces_go)
{
    use_cold_storage();
    struct caller player = new_guest();
    save_editions(player, "long", 2 * MIB + 9);
    cool(false);
    sql(shared_server(), "ALTER TABLE pieces ADD CHECK (number = 0) NOT VALID");
    expect(put_bytes(player, "copy", edition(2 * MIB + 9, 1)), 500);
    eventually(sql_number(shared_server(), "SELECT count(*) FROM pieces") == 3);
    audit_storage(shared_server());
    expect_editions(player, "long", 2 * MIB + 9);
}

static const uint64_t delta_and_base[] = {1, 3};

TEST_EACH(a_failed_resend_of_cold_content_stops_no_restore, delta_and_base)
{
    use_cold_storage();
    struct caller player = new_guest();
    save_editions(player, "long", 2 * MIB + 9);
    cool(true);
    sql(shared_server(), "ALTER TABLE pieces ADD CHECK (number = 0) NOT VALID");
    expect(put_bytes(player, "copy", edition(2 * MIB + 9, delta_and_base[row])), 500);
    expect(post(player, "long", "{'base': 3, 'from': {'version': 1}}"), 201);
    expect_body(load(player, "long"), 200, edition(2 * MIB + 9, 1));
    expect_editions(player, "long", 2 * MIB + 9);
}

TEST(a_resend_whose_server_died_is_no_fault_and_its_pieces_go_with_its_lease)
{
    use_cold_storage();
    struct caller player = new_guest();
    save_editions(player, "long", 2 * MIB + 9);
    cool(false);
    const char *lease = textf("$player, $player, '\\x%s'", sha256_hex(edition(2 * MIB + 9, 1)));
    sql_about(player, WITH_FUNCTIONS "SELECT content_stage($player, $player, ARRAY[sha256],"
                                     " ARRAY[size], '{NULL}') FROM contents");
    sql_about(player, textf(WITH_FUNCTIONS "SELECT piece_stage(%s, 0, 'a piece')", lease));
    audit_storage(shared_server());
    ck_assert_int_eq(sql_number(shared_server(), "SELECT count(*) FROM pieces"), 4);

    sql(shared_server(), "UPDATE uploads SET expires_at = now() - interval '1 day'");
    server_maintain(shared_server());
    ck_assert_int_eq(sql_number(shared_server(), "SELECT count(*) FROM pieces"), 3);
    audit_storage(shared_server());
}

TEST(a_download_whose_file_goes_cold_has_no_wrong_byte)
{
    use_cold_storage();
    struct caller player = new_guest();
    struct bytes save = random_bytes(1, 33 * MIB);
    expect(put_bytes(player, "a", save), 201);
    int reader = wire_connect(shared_server()->port);
    const char *head = request_head(player, "GET /v1/slots/a", 0);
    ck_assert(wire_send(reader, bytes_of(textf("%sConnection: close\r\n\r\n", head))));
    assert_contains(wire_receive(reader, "\r\n\r\n").data, " 200 ");

    cool(true);
    ck_assert_int_eq(cold_frames(shared_server()), 33);
    struct bytes body = wire_receive(reader, NULL);
    close(reader);
    ck_assert(bytes_equal(body, bytes_slice(save, 0, body.size)));
    expect_body(load(player, "a"), 200, save);
}

struct crowd {
    struct caller players[9];
};

static void load_or_save(size_t index, void *context)
{
    struct caller player = ((struct crowd *)context)->players[index];
    if (index > 0) {
        expect_problem(load(player, "a"), 503, "unavailable");
        return;
    }
    /* By now every cold worker is waiting. Had any other, these would wait for it. */
    sleep_ms(200);
    expect(put_bytes(player, "hot", random_bytes(2, MIB + 1)), 201);
    expect_body(load(player, "hot"), 200, random_bytes(2, MIB + 1));
    ck_assert_str_eq(sql(shared_server(), "SELECT count(*) FROM slots WHERE name = 'hot'"), "1");
}

TEST(while_the_bucket_hangs_or_is_down_only_cold_loads_fail)
{
    use_cold_storage();
    struct crowd crowd;
    for (size_t i = 0; i < COUNT(crowd.players); i++)
        expect(put_bytes(crowd.players[i] = new_guest(), "a", small_file(0)), 201);
    struct caller player = crowd.players[1];
    struct bytes large = random_bytes(1, MIB + 500);
    expect(put_bytes(player, "large", large), 201);
    cool(true);

    stand_in_order(bucket, "hanging");
    long long requests = stand_in_count(bucket, "requests");
    int64_t start_ms = clock_ms();
    race(COUNT(crowd.players), load_or_save, &crowd);
    ck_assert_int_lt(clock_ms() - start_ms, 10000);
    ck_assert_int_le(stand_in_count(bucket, "requests") - requests, 5);

    /* A delta is asked for whole, and whatever is sent whole is hot again. */
    stand_in_order(bucket, "down");
    expect_problem(call(player, "GET /v1/me/export"), 503, "unavailable");
    expect_problem(call(player, "PUT /v1/slots/a?base=1", .headers = {"Content-Encoding: dcz"},
                        .body = delta_between(small_file(0), small_file(1))),
                   409, "missing_content");
    expect(put_bytes(player, "a?base=1", small_file(0)), 200);
    expect(put_bytes(player, "copy", large), 201);
    expect_body(load(player, "a"), 200, small_file(0));
    expect_body(load(player, "large"), 200, large);
    expect_exit(operate(shared_server()->database, "check"), 1);

    stand_in_order(bucket, "honest");
    eventually(load(crowd.players[2], "a").status == 200);
    audit_storage(shared_server());
    ck_assert_int_eq(sql_number(shared_server(), "SELECT count(*) FROM contents WHERE damaged"), 0);
}

TEST(nothing_is_let_go_unverified_and_damage_in_the_bucket_is_found)
{
    use_cold_storage();
    struct caller player = new_guest();
    expect(put_bytes(player, "a", small_file(0)), 201);
    setenv("SAVESLOT_COLD_AFTER", "0", 1);
    stand_in_order(bucket, "losing");
    assert_contains(expect_exit(operate(shared_server()->database, "maintain"), 1).err.data,
                    "does not give it back");
    ck_assert_int_eq(cold_frames(shared_server()), 0);
    stand_in_order(bucket, "honest");
    server_maintain(shared_server());

    /* A wrong path is no damage, and gets no objects. */
    struct server *astray = server_start(.database = shared_server()->database,
                                         .flags = {"--cold-to", bucket_url("b")});
    expect_problem(load(via(astray, player), "a"), 503, "unavailable");
    expect_state(astray, "failing");
    server_stop(astray);

    stand_in_order(bucket, "damage");
    expect_problem(load(player, "a"), 500, "content_damaged");
    assert_contains(expect_exit(operate(shared_server()->database, "check"), 1).out.data,
                    "slot \"a\" version 1");
    expect_exit(operate(shared_server()->database, "bring-back"), 1);
    expect_problem(post_held(player, "b", small_file(0)), 409, "missing_content");
    expect(put_bytes(player, "b", small_file(0)), 201);
    expect_body(load(player, "a"), 200, small_file(0));
    audit_storage(shared_server());
}

TEST(erased_content_leaves_the_bucket_after_the_backups_and_the_rest_stays)
{
    use_cold_storage();
    struct caller erased = new_guest(), guest = new_guest();
    const char *username = unique_name();
    expect(sign_up(shared_server(), username, ""), 201);
    expect(put_bytes(erased, "a", small_file(0)), 201);
    expect(put_bytes(guest, "a", edition(20 * KIB, 1)), 201);
    cool(true);
    struct bytes first_object = stand_in_order(bucket, "contents");
    struct server *backup =
        server_start(.database = database_copy(shared_server()), .flags = {"--jobs", "off"});

    expect(call(erased, "DELETE /v1/me"), 204);
    struct caller account = signed_in(
        guest, sign_in_as(shared_server(), username, PASSWORD,
                          textf(", 'device_key': '%s', 'merge': true", guest.device_key)));
    audit_storage(shared_server());
    setenv("SAVESLOT_COLD_AFTER", "0", 1);
    pass_days(shared_server(), 89);
    pass_days(shared_server(), 1);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 1);
    pass_days(shared_server(), 1); /* rewrites it */
    pass_days(shared_server(), 35);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 2);
    expect_body(load(via(backup, erased), "a"), 200, small_file(0));

    pass_days(shared_server(), 1);
    struct bytes left = stand_in_order(bucket, "contents");
    ck_assert_uint_lt(left.size, first_object.size - small_file(0).size);
    expect_body(load(account, "a"), 200, edition(20 * KIB, 1));
    audit_storage(shared_server());
}

TEST(objects_outlast_the_longest_cold_keep_and_nightly_backups_that_cannot_expire)
{
    use_cold_storage();
    struct caller player = new_guest();
    expect(put_bytes(player, "a", small_file(0)), 201);
    cool(true);
    expect(call(player, "DELETE /v1/me"), 204);
    const char *database = shared_server()->database;
    struct server *careful = server_start(.database = database, .flags = {"--cold-keep", "100"});
    expect_state(careful, "working");
    server_stop(careful);
    pass_days(shared_server(), 1);
    pass_days(shared_server(), 90);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 1);

    struct server *failing =
        server_start(.database = database, .flags = {"--backup-folder", "/dev/null/backups"});
    eventually(strstr(server_log(failing), "no backup was made"));
    server_stop(failing);
    long long day = sql_number(shared_server(), "SELECT day FROM cold_state");
    pass_days(shared_server(), 1);
    ck_assert_int_eq(sql_number(shared_server(), "SELECT day FROM cold_state"), day);

    sql(shared_server(), "UPDATE backups SET made_at = made_at - interval '2 days'");
    pass_days(shared_server(), 11);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 0);
}

TEST(nothing_comes_back_to_a_disk_that_is_short_of_room)
{
    use_cold_storage();
    expect(put_bytes(new_guest(), "a", small_file(0)), 201);
    cool(true);
    setenv("SAVESLOT_COLD_AFTER", "999", 1);
    setenv("SAVESLOT_DATABASE_DISK", temp_folder(), 1);
    setenv("SAVESLOT_MIN_FREE", "100000T", 1);
    expect_exit(operate(shared_server()->database, "maintain"), 0);
    expect_exit(operate(shared_server()->database, "bring-back"), 1);
    ck_assert_int_eq(cold_frames(shared_server()), 1);
    ck_assert_str_eq(sql(shared_server(), "SELECT is_paused FROM cold_state"), "f");

    unsetenv("SAVESLOT_MIN_FREE");
    expect_exit(operate(shared_server()->database, "maintain"), 0);
    ck_assert_int_eq(cold_frames(shared_server()), 0);
}

TEST(an_object_that_is_put_back_is_sound_again_after_a_check)
{
    use_cold_storage();
    struct caller player = new_guest();
    expect(put_bytes(player, "a", small_file(0)), 201);
    cool(true);
    stand_in_order(bucket, "damage");
    expect_problem(load(player, "a"), 500, "content_damaged");
    stand_in_order(bucket, "damage"); /* which undoes itself */
    expect_exit(operate(shared_server()->database, "check"), 0);
    expect(post_held(player, "b", small_file(0)), 201);
}

TEST(a_copy_only_reads_the_bucket_until_it_is_declared_live_and_then_the_original_does)
{
    use_cold_storage();
    setenv("SAVESLOT_COLD_AFTER", "0", 1);
    struct caller player = new_guest();
    expect(put_bytes(player, "a", small_file(0)), 201);
    server_maintain(shared_server());
    struct server *copy = server_start(.database = database_copy(shared_server()));
    for (size_t i = 1; i <= 3; i++) {
        expect(put_bytes(player, textf("later%zu", i), small_file(i)), 201);
        server_maintain(shared_server());
    }

    expect_state(copy, "not_live");
    expect_body(load(via(copy, player), "a"), 200, small_file(0));
    expect(put_bytes(via(copy, player), "b", small_file(9)), 201);
    pass_days(copy, 99);
    pass_days(copy, 99);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 4);
    ck_assert_int_eq(cold_frames(copy), 1);

    expect_exit(operate(copy->database, "go-live"), 0);
    server_maintain(copy);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 5);
    pass_days(shared_server(), 99);
    pass_days(shared_server(), 99);
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 5);
    pass_days(copy, 36); /* what the original moved after the copy was made */
    ck_assert_int_eq(stand_in_count(bucket, "objects"), 2);
    audit_storage(copy);
}

TEST(a_backup_holds_cold_content_and_one_command_brings_it_all_back)
{
    use_cold_storage();
    struct caller player = new_guest();
    save_editions(player, "long", MIB + 900);
    expect(post_folder(player, "folder", 30, small_file), 201);
    cool(true);
    const char *database = shared_server()->database;
    const char *file = textf("%s/backup", temp_folder());
    stand_in_order(bucket, "down");
    expect_exit(run(built("saveslotd"), "backup", file, "--database", database), 1);
    ck_assert(!file_exists(file));
    stand_in_order(bucket, "honest");
    expect_exit(run(built("saveslotd"), "backup", file, "--database", database), 0);

    expect_exit(operate(database, "bring-back"), 0);
    cool(true);
    ck_assert_int_eq(cold_frames(shared_server()), 0);
    stand_in_order(bucket, "empty");
    expect_editions(player, "long", MIB + 900);

    unsetenv("SAVESLOT_COLD_TO");
    const char *target = database_create();
    struct bytes spoiled = file_read(file);
    spoiled.data[500] ^= 1;
    expect_exit(run_command(.argv = {built("saveslotd"), "restore", "-", "--database", target},
                            .input = spoiled),
                1);
    expect_exit(run(built("saveslotd"), "restore", file, "--database", target), 0);
    struct server *restored = server_start(.database = target);
    expect_editions(via(restored, player), "long", MIB + 900);
    expect_state(restored, "off");
    audit_storage(restored);
}

/* Programs that start after this fail to encrypt any frame of over 10,000 bytes. */
static void break_the_cipher(void)
{
    const char *folder = temp_folder(), *shim = textf("%s/cipher.so", folder);
    const char *source = file_write(
        textf("%s/cipher.c", folder),
        bytes_of("#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <gnutls/crypto.h>\n"
                 "int gnutls_aead_cipher_encryptv2(gnutls_aead_cipher_hd_t h, const void *n,"
                 " size_t ns, const giovec_t *a, int ac, const giovec_t *v, int vc, void *t,"
                 " size_t *ts) { __typeof__(gnutls_aead_cipher_encryptv2) *real ="
                 " dlsym(RTLD_NEXT, __func__);"
                 " return v->iov_len > 10000 ? -1 : real(h, n, ns, a, ac, v, vc, t, ts); }"));
    expect_exit(run("cc", "-shared", "-fPIC", source, "-o", shim), 0);
    setenv("ASAN_OPTIONS", textf("%s:verify_asan_link_order=0", getenv("ASAN_OPTIONS")), 1);
    setenv("LD_PRELOAD", shim, 1);
}

TEST(a_frame_that_cannot_be_encrypted_stays_out_of_the_bucket)
{
    use_cold_storage();
    struct caller player = new_guest();
    struct bytes secret = random_bytes(1, 20 * KIB);
    expect(put_bytes(player, "a", secret), 201);
    expect(post_folder(player, "folder", 10, small_file), 201);
    break_the_cipher();
    cool(true);
    unsetenv("LD_PRELOAD");

    ck_assert_int_eq(cold_frames(shared_server()), 10);
    struct bytes stored = stand_in_order(bucket, "contents");
    ck_assert_ptr_null(memmem(stored.data, stored.size, secret.data + KIB, 16));
    expect_body(load(player, "a"), 200, secret);
    audit_storage(shared_server());
}

TEST(settings_that_could_lose_cold_content_are_refused)
{
    const char *const refused[][3] = {
        {"--cold-keep=27", "--backup-keep=7", "--cold-keep must be at least 28"},
        {"--cold-keep=35", "--backup-keep=60", "--cold-keep must be at least 67"},
        {"--cold-to=/a/folder", "--jobs=on", "--cold-to takes http"},
        {"--cold-to=http://key:secret@127.0.0.1:1/saves/../a", "--jobs=on", "--cold-to takes"}};
    for (size_t i = 0; i < COUNT(refused); i++) {
        struct outcome outcome = run(built("saveslotd"), "version", "--cold-to", bucket_url(""),
                                     refused[i][0], refused[i][1]);
        assert_contains(expect_exit(outcome, 2).err.data, refused[i][2]);
    }
}
