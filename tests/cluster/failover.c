/* Two servers behind a load balancer, on a primary and its standby, fail under load. */
#include "server/base/clock.h"
#include "tests/cluster/machines.h"
#include "tests/faults/ledger.h"

#include <signal.h>
#include <stdio.h>

enum {
    PLAYERS = 16,
    STAGE_WRITES = 120,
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

static const struct {
    const char *name;
    void (*strike)(const struct postgres *primary);
} deaths[] = {{"is killed", postgres_kill}, {"hangs", postgres_freeze}};

TEST_EACH(no_write_is_lost_or_doubled_when_a_server_and_then_the_primary_die, deaths)
{
    struct cluster cluster = cluster_start();
    struct ledger *ledger = ledger_start(cluster.servers[0], cluster.balancer.url, PLAYERS, 1);
    int64_t start_ms = clock_ms();
    ledger_await_writes(ledger, STAGE_WRITES);

    int64_t server_death_ms = clock_ms();
    server_kill(cluster.servers[0]);
    ledger_await_writes(ledger, STAGE_WRITES);

    int64_t primary_death_ms = clock_ms();
    deaths[row].strike(&cluster.primary);
    sleep_ms(PROMOTION_DELAY_MS);
    int64_t promotion_ms = clock_ms();
    standby_promote(&cluster.standby);
    ledger_await_writes(ledger, STAGE_WRITES);
    ledger_stop(ledger);

    int recovery_ms = ledger_longest_wait_ms(ledger, promotion_ms, clock_ms());
    printf("A server is killed, and then the primary %s. The longest wait for a write:\n"
           "  %d ms before that, %d ms after the server died, %d ms after the promotion\n",
           deaths[row].name, ledger_longest_wait_ms(ledger, start_ms, server_death_ms),
           ledger_longest_wait_ms(ledger, server_death_ms, primary_death_ms), recovery_ms);
    ledger_repeat(ledger, primary_death_ms);
    struct audit audit = {0};
    ledger_audit(ledger, &audit);
    printf("  %s\n", audit_text(audit));
    fflush(stdout);
    expect_intact(audit);
    ck_assert_int_gt(audit.retried, 0);
    ck_assert_int_lt(recovery_ms, RECOVERY_LIMIT_MS);
    expect_exit(run(built("saveslotd"), "check", "--database", cluster.standby.url), 0);

    if (process_is_running(cluster.primary.process))
        postgres_kill(&cluster.primary);
    cluster_stop(&cluster);
}
