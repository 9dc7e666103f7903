/* Two servers behind a load balancer, on a primary and its standby, fail under load. */
#include "server/base/clock.h"
#include "tests/cluster/ledger.h"
#include "tests/cluster/machines.h"

#include <signal.h>
#include <stdio.h>

enum {
    STAGE_ROUNDS = 60,
    PROMOTION_DELAY_MS = 2000, /* for the servers to find that no host takes writes */
    RECOVERY_LIMIT_MS = 10000,
};

struct cluster {
    struct postgres primary;
    struct postgres standby;
    struct server *servers[2];
    struct balancer balancer;
};

static struct cluster cluster_start(void)
{
    struct cluster cluster = {.primary = primary_start()};
    cluster.standby = standby_start(&cluster.primary);
    primary_require_standby(&cluster.primary);
    const char *both = textf("postgresql://saveslot@127.0.0.1:%d,127.0.0.1:%d/postgres",
                             cluster.primary.port, cluster.standby.port);
    cluster.servers[0] = server_start(.database = both);
    cluster.servers[1] = server_start(.database = both);
    cluster.balancer = balancer_start(cluster.servers[0], cluster.servers[1]);
    return cluster;
}

/* The primary has been killed. */
static void cluster_stop(const struct cluster *cluster)
{
    process_end(cluster->balancer.process, SIGKILL);
    servers_stop_all();
    postgres_stop(&cluster->standby);
    postgres_tidy(&cluster->primary);
}

static void print_audit(struct audit audit)
{
    printf("  %d saves and as many stat adds acknowledged, %d after a retry: %d lost, %d doubled\n",
           audit.rounds, audit.retried, audit.lost, audit.doubled);
    fflush(stdout);
}

static const struct {
    const char *name;
    void (*strike)(const struct postgres *primary);
} deaths[] = {{"is killed", postgres_kill}, {"hangs", postgres_freeze}};

TEST_EACH(no_write_is_lost_or_doubled_when_a_server_and_then_the_primary_die, deaths)
{
    struct cluster cluster = cluster_start();
    struct ledger *ledger = ledger_start(cluster.servers[0], cluster.balancer.url);
    int64_t start_ms = clock_ms();
    ledger_await_rounds(ledger, STAGE_ROUNDS);

    int64_t server_death_ms = clock_ms();
    server_kill(cluster.servers[0]);
    ledger_await_rounds(ledger, STAGE_ROUNDS);

    int64_t primary_death_ms = clock_ms();
    deaths[row].strike(&cluster.primary);
    sleep_ms(PROMOTION_DELAY_MS);
    int64_t promotion_ms = clock_ms();
    standby_promote(&cluster.standby);
    ledger_await_rounds(ledger, STAGE_ROUNDS);
    ledger_stop(ledger);

    int recovery_ms = ledger_longest_wait_ms(ledger, promotion_ms, clock_ms());
    printf("A server is killed, and then the primary %s. The longest wait for a save:\n"
           "  %d ms before that, %d ms after the server died, %d ms after the promotion\n",
           deaths[row].name, ledger_longest_wait_ms(ledger, start_ms, server_death_ms),
           ledger_longest_wait_ms(ledger, server_death_ms, primary_death_ms), recovery_ms);
    ledger_repeat(ledger, primary_death_ms);
    struct audit audit = ledger_audit(ledger);
    print_audit(audit);
    ck_assert_int_eq(audit.lost, 0);
    ck_assert_int_eq(audit.doubled, 0);
    ck_assert_int_gt(audit.retried, 0);
    ck_assert_int_lt(recovery_ms, RECOVERY_LIMIT_MS);
    expect_exit(run(built("saveslotd"), "check", "--database", cluster.standby.url), 0);

    if (process_is_running(cluster.primary.process))
        postgres_kill(&cluster.primary);
    cluster_stop(&cluster);
}

TEST(the_audit_sees_a_lost_write_and_a_doubled_one)
{
    struct server *server = server_start(.data = temp_folder());
    struct ledger *ledger = ledger_start(server, server->url);
    ledger_await_rounds(ledger, 3);
    ledger_stop(ledger);
    sql(server, "UPDATE stats SET value = 2 WHERE scope = 'r0';"
                "DELETE FROM stats WHERE scope = 'r1'");
    struct audit audit = ledger_audit(ledger);
    long long players = sql_number(server, "SELECT count(*) FROM stats WHERE scope = 'r0'");
    ck_assert_int_eq(audit.lost, players);
    ck_assert_int_eq(audit.doubled, players);

    sql(server, "UPDATE contents SET frame = 'damaged'");
    ck_assert_int_eq(ledger_audit(ledger).lost, players + audit.rounds);
}
