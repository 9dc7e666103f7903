/* An erasure, a merge and making room, when there is more to do than one statement may. */
#include "tests/api/jam.h"

#include <libpq-fe.h>

enum {
    FILES = 200
};

/* A server with no jobs, on which one step may cost very little. */
static struct server *server_with_step_limit(int limit)
{
    struct server *server = server_start(.database = database_create(), .flags = {"--jobs", "off"});
    sql(server, textf(WITH_FUNCTIONS "CREATE OR REPLACE FUNCTION step_limit() RETURNS integer"
                                     " LANGUAGE sql IMMUTABLE AS 'SELECT %d'",
                      limit));
    return server;
}

static bool take_step(const struct server *server)
{
    return sql_number(server, WITH_FUNCTIONS "SELECT discards_step()::integer");
}

static long long count_rows(const struct server *server, const char *table)
{
    return sql_number(server, textf("SELECT count(*) FROM %s", table));
}

static struct bytes small_file(size_t number)
{
    return bytes_of(textf("file %zu", number));
}

static struct bytes edition(size_t slot, size_t number)
{
    return random_edit(number, random_text(slot, 4 * KIB), 3);
}

/* Any two of these players have much content in common, and some of it is packed as deltas. */
static struct caller player_with_much(struct server *server, size_t seed)
{
    struct caller player = new_guest_of(server, "default");
    expect(post_folder(player, "folder", FILES + seed, small_file), 201);
    expect(put_bytes(player, "long", random_bytes(1, 2 * MIB)), 201);
    expect(put_bytes(player, textf("own%zu", seed), random_bytes(2 + seed, 2 * MIB)), 201);
    for (size_t slot = 0; slot < 6; slot++)
        for (size_t i = 0; i < 3; i++)
            expect(call(player, textf("PUT /v1/slots/%zu?on_conflict=overwrite", slot + seed),
                        .body = edition(slot, (i + seed * slot) % 4),
                        .headers = {textf("Idempotency-Key: %zu-%zu-%zu", seed, slot, i)}),
                   i ? 200 : 201);
    expect(upload_send(player, upload_begin(player, 9, NULL), 0, bytes_of("half")), 204);
    server_maintain(server);
    return player;
}

static struct reply join(const struct server *server, struct caller guest, const char *code)
{
    return sign_in(server, textf("{'device_key': '%s', 'merge': true, 'pairing_code': '%s'}",
                                 guest.device_key, code));
}

static const char *code_of(struct caller player)
{
    return field(call(player, "POST /v1/pairing-codes"), "pairing_code");
}

static void expect_no_row_of(const struct server *server, struct caller player)
{
    assert_lacks(expect_exit(run("pg_dump", "--data-only", server->database), 0).out.data,
                 player.id);
}

TEST(a_large_account_is_gone_at_once_and_its_saves_follow_in_steps)
{
    struct server *server = server_with_step_limit(50);
    struct caller other = player_with_much(server, 0);
    struct caller player = player_with_much(server, 1);
    expect(call(player, "DELETE /v1/me"), 204);
    expect_problem(load(player, "long"), 401, "unauthorized");
    ck_assert_int_eq(count_rows(server, "players"), 1);

    audit_storage(server);
    for (long long before = count_rows(server, "contents"), after; take_step(server);
         before = after) {
        after = count_rows(server, "contents");
        ck_assert_int_le(before - after, 50);
    }
    expect_no_row_of(server, player);
    audit_storage(server);
    expect_body(load(other, "long"), 200, random_bytes(1, 2 * MIB));
}

TEST(an_erasure_takes_a_slot_that_the_packer_claims_meanwhile)
{
    struct server *server = server_start(.database = database_create(),
                                         .flags = {"--jobs", "off", "--quick-limit", "0"});
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a", "save"), 201);
    PGconn *packer = sql_hold(server, WITH_FUNCTIONS "SELECT pack_claim('infinity', nil_id(), '')");
    int erasure = send_request(server, player, "DELETE /v1/me", "", "");
    eventually(count_rows(server,
                          "pg_stat_activity"
                          " WHERE datname = current_database() AND wait_event_type = 'Lock'"));
    PQclear(PQexec(packer, "COMMIT"));
    PQfinish(packer);
    ck_assert_int_eq(status_on(erasure), 204);
    server_maintain(server);
    expect_no_row_of(server, player);
}

static const int step_limits[] = {3, 50};

TEST_EACH(a_large_merge_shows_nothing_until_all_has_moved, step_limits)
{
    struct server *server = server_with_step_limit(step_limits[row]);
    struct caller account = player_with_much(server, 0);
    struct caller guest = player_with_much(server, 1);
    ck_assert_int_gt(count_rows(server, "contents WHERE base IS NOT NULL"), 10);
    long long versions = count_rows(server, "versions");

    struct caller device = signed_in(guest, expect(join(server, guest, code_of(account)), 201));
    expect_problem(load(guest, "own1"), 401, "unauthorized");
    expect_problem(put(as_operator(account), "new", "save"), 503, "unavailable");
    audit_storage(server);
    while (count_rows(server, "players WHERE is_merging")) {
        expect_problem(call(account, "GET /v1/slots"), 503, "unavailable");
        expect_problem(load(device, "own1"), 503, "unavailable");
        ck_assert(take_step(server));
        /* As the jobs that expire and thin history might. */
        sql(server,
            textf(WITH_FUNCTIONS "SELECT versions_remove('%s', 'folder', '{1}')", guest.id));
    }

    audit_storage(server);
    ck_assert_int_eq(count_rows(server, "versions"), versions);
    ck_assert_int_eq(count_rows(server, "idempotency_keys"), 36);
    ck_assert_str_eq(slot_names(device), "0,1,2,3,4,5,6,folder,long,own0,own1");
    expect_body(load(account, "own1"), 200, random_bytes(3, 2 * MIB));
    expect_body(load_file(device, "folder", "2", "f200"), 200, small_file(FILES));
    server_maintain(server);
    ck_assert_int_eq(count_rows(server, "vaults"), 2);
    audit_storage(server);
}

TEST(a_merge_that_is_under_way_refuses_another_and_ends_with_its_account)
{
    struct server *server = server_with_step_limit(50);
    struct caller account = new_guest_of(server, "default");
    struct caller third = new_guest_of(server, "default");
    expect(put(third, "a", "save"), 201);
    const char *second_code = code_of(account);
    struct caller guest = player_with_much(server, 1);
    expect(join(server, guest, code_of(account)), 201);
    expect_problem(join(server, third, second_code), 503, "unavailable");
    expect_problem(join(server, account, code_of(third)), 503, "unavailable");

    sql(server, textf(WITH_FUNCTIONS "SELECT player_erase('%s')", account.id));
    server_maintain(server);
    expect_no_row_of(server, guest);
    expect_no_row_of(server, account);
    expect_text(load(third, "a"), "save");
}

/* These three call what a request or a job would, had it begun just before the merge. */

TEST(a_rollback_leaves_a_guest_alone_whose_saves_are_moving)
{
    struct server *server = server_with_step_limit(3);
    struct caller guest = player_with_much(server, 1);
    const char *item = textf("(0, '%s', '1', '%s', '%s', 'planned', NULL)", guest.id,
                             rev(describe(guest, "1", "3")), rev(describe(guest, "1", "1")));
    expect(join(server, guest, code_of(new_guest_of(server, "default"))), 201);
    ck_assert_str_eq(
        sql(server,
            textf(WITH_FUNCTIONS "SELECT outcome FROM rollback_restore('default', %s)", item)),
        "moved_on");
}

static const char *stage_for(const struct server *server, struct caller player)
{
    return sql(server, textf(WITH_FUNCTIONS "SELECT problem FROM content_stage('%s', nil_id(),"
                                            " ARRAY[sha256('')], '{2000000}', '{NULL}')",
                             player.id));
}

TEST(nothing_is_staged_for_either_player_between_the_steps_of_a_merge)
{
    struct server *server = server_with_step_limit(3);
    struct caller account = new_guest_of(server, "default");
    struct caller guest = player_with_much(server, 1);
    expect(join(server, guest, code_of(account)), 201);
    assert_contains(stage_for(server, guest), "unauthorized");
    assert_contains(stage_for(server, account), "unavailable");
    server_maintain(server);
    ck_assert_str_eq(stage_for(server, account), "");
}

TEST(a_delta_whose_base_has_moved_reads_as_gone_and_not_as_damaged)
{
    struct server *server = server_with_step_limit(3);
    struct caller account = new_guest_of(server, "default");
    struct caller guest = player_with_much(server, 1);
    expect(join(server, guest, code_of(account)), 201);
    /* A step takes content in any order. */
    sql(server, textf("UPDATE contents SET owner_id = '%s' WHERE holds > 0", account.id));
    ck_assert_int_gt(count_rows(server, "contents WHERE base IS NOT NULL"), 0);
    ck_assert_int_eq(
        sql_number(server,
                   textf(WITH_FUNCTIONS
                         "SELECT count(*) FROM contents, content_frames(owner_id, sha256, 0, 0)"
                         " WHERE owner_id = '%s' AND base IS NOT NULL",
                         guest.id)),
        0);
}

TEST(a_write_stays_while_a_job_makes_the_rest_of_its_room)
{
    struct server *server = server_with_step_limit(100);
    struct caller player = new_guest_of(server, "default");
    for (size_t i = 0; i < 20; i++)
        expect(put_bytes(player, "a?on_conflict=overwrite", random_bytes(i, 10 * KIB)),
               i ? 200 : 201);
    long long quota = stored_bytes(player);
    sql(server, textf("UPDATE games SET limits_stored_bytes = %lld", quota));

    expect_problem(put_bytes(player, "b", random_bytes(30, 300 * KIB)), 413, "quota_exceeded");
    ck_assert_int_eq(stored_bytes(player), quota);
    expect(put_bytes(player, "b", random_bytes(31, 140 * KIB)), 201);
    ck_assert_int_eq(count_rows(server, "versions"), 18);
    expect_problem(put(player, "c", "meanwhile"), 503, "unavailable");
    while (take_step(server))
        audit_storage(server);
    ck_assert_int_le(stored_bytes(player), quota);
    ck_assert_str_eq(history(player, "a"), "20,19,18,17,16,15");
    expect(put(player, "c", "afterwards"), 201);
}
