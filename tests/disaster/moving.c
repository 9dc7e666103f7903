/* The mover is killed over and over, under load, while the bucket fails and lies. */
#include "tests/disaster/site.h"
#include "tests/faults/ledger.h"
#include "tests/support/bucket.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KILLS_IN_A_BURST = 10,
    PATIENCE_MS = 30000,
};

struct trial {
    struct server *server;
    int relay;
    const char *unreliable; /* the way to the bucket through that */
    uint64_t seed;
};

/*
 * Content goes out in most rounds, and comes back in the rest. Weeks pass between them, so objects
 * are rewritten and deleted too. Returns whether the mover was still at work when it was killed.
 */
static bool kill_a_mover(struct trial *trial)
{
    sql(trial->server, "UPDATE cold_state SET day = day + 20");
    const char *after = random_below(&trial->seed, 4) ? "--cold-after=0" : "--cold-after=14";
    long long last_request =
        stand_in_count(trial->relay, "requests") + 1 + (long long)random_below(&trial->seed, 8);
    struct process mover = process_start(
        &(struct command){.argv = {built("saveslotd"), "maintain", after, "--cold-to",
                                   trial->unreliable, "--database", trial->server->database}});
    for (int waited_ms = 0;
         process_is_running(mover) && stand_in_count(trial->relay, "requests") < last_request;
         waited_ms += 5) {
        require(waited_ms < PATIENCE_MS, "the mover is stuck: %s\n%s",
                file_read(mover.err_path).data,
                sql(trial->server, "SELECT state, wait_event, query FROM pg_stat_activity"));
        sleep_ms(5);
    }
    sleep_ms((int)random_below(&trial->seed, 1 << random_below(&trial->seed, 7)));
    return process_end(mover, SIGKILL).status == 128 + SIGKILL;
}

static void expect_only_named_objects(const struct server *server, const struct bucket *bucket)
{
    for (int round = 0; round < 3; round++) {
        sql(server, "UPDATE cold_state SET day = day + 36");
        server_maintain(server);
    }
    long long objects = 0;
    for (const char *rest = bucket_listing(bucket); (rest = strstr(rest, "<Key>")); rest++)
        objects++;
    ck_assert_int_gt(objects, 1);
    ck_assert_int_eq(objects - 1, /* the claim */
                     sql_number(server, "SELECT count(DISTINCT object) FROM cold_owners"));
}

static void lose_nothing(enum bucket_kind kind)
{
    struct bucket *bucket = bucket_start(kind);
    setenv("SAVESLOT_COLD_TO", bucket_destination(bucket, bucket->port, "a/path"), 1);
    setenv("SAVESLOT_COLD_AFTER", "0", 1);
    struct trial trial = {server_start(.data = temp_folder(), .flags = {"--jobs", "off"}),
                          stand_in_start(bucket->port), .seed = setting("MOVER_SEED", 1) + kind};
    struct server *server = trial.server;
    trial.unreliable = bucket_destination(bucket, trial.relay, "a/path");
    stand_in_order(trial.relay, textf("unreliable?%d", (int)trial.seed));

    size_t bursts = setting("MOVER_KILLS", 200) / 2 / KILLS_IN_A_BURST;
    struct ledger **ledgers = keep(calloc(bursts, sizeof(struct ledger *)));
    for (size_t burst = 0; burst < bursts; burst++) {
        ledgers[burst] = ledger_start(server, server->url, 2, burst + 1);
        ledger_await_writes(ledgers[burst], 10);
        /* Only the first runs beside the writes, or the packer would have more and more to do. */
        int kills = kill_a_mover(&trial);
        ledger_stop(ledgers[burst]);
        while (kills < KILLS_IN_A_BURST)
            kills += kill_a_mover(&trial);
    }
    long long moved = sql_number(server, "SELECT count(*) FROM cold_owners");
    ck_assert_int_gt(moved, 0);

    expect_only_named_objects(server, bucket);
    struct audit audit = {0};
    for (size_t burst = 0; burst < bursts; burst++)
        ledger_audit(ledgers[burst], &audit);
    printf("%s: %zu kills, and %lld faults in %lld requests. %s\n",
           kind == GARAGE ? "Garage" : "MinIO", bursts * KILLS_IN_A_BURST,
           stand_in_count(trial.relay, "faults"), stand_in_count(trial.relay, "requests"),
           audit_text(audit));
    expect_intact(audit);
    audit_storage(server);
    expect_exit(run(built("saveslotd"), "bring-back", "--database", server->database), 0);
    bucket_stop(bucket);
    audit_storage(server);
}

/* Each takes half of the kills. */
TEST(killed_movers_lose_nothing_on_minio)
{
    lose_nothing(MINIO);
}

TEST(killed_movers_lose_nothing_on_garage)
{
    lose_nothing(GARAGE);
}
