/* Faults at random moments of a mixed load. CRASH_ROUNDS and CRASH_SEED choose another run. */
#include "server/base/clock.h"
#include "tests/faults/database_proxy.h"
#include "tests/faults/ledger.h"
#include "tests/faults/postmaster.h"

#include <signal.h>
#include <stdio.h>

enum {
    PLAYERS = 8,
    LONGEST_CALM_MS = 20,
};

struct arena {
    struct server *server;
    struct proxy *proxy;
    struct ledger *ledger;
    uint64_t seed;
};

static void kill_the_server(struct arena *arena)
{
    server_kill(arena->server);
    server_restart(arena->server);
}

/* The shared server, whose private PostgreSQL it is, starts it again. */
static void stop_postgresql_at_once(struct arena *arena)
{
    (void)arena;
    pid_t postmaster = postmaster_of(shared_server());
    kill(postmaster, SIGQUIT);
    eventually(kill(postmaster, 0) != 0);
}

static void cut_a_database_connection(struct arena *arena)
{
    enum moment moment = (enum moment)random_below(&arena->seed, MOMENTS);
    proxy_arm(arena->proxy, CALLS, 1 + (int)random_below(&arena->seed, 8), moment);
    eventually(proxy_has_cut(arena->proxy));
}

static void cut_a_client(struct arena *arena)
{
    ledger_cut_upload(arena->ledger, arena->server->port, &arena->seed);
}

typedef void injected_fault(struct arena *arena);

/* Shuffles them every four rounds, so that those rounds have one of each. */
static injected_fault *choose_fault(uint64_t round, uint64_t *seed)
{
    static injected_fault *faults[] = {kill_the_server, stop_postgresql_at_once,
                                       cut_a_database_connection, cut_a_client};
    size_t place = round % COUNT(faults);
    size_t index = place + random_below(seed, COUNT(faults) - place);
    injected_fault *chosen = faults[index];
    faults[index] = faults[place];
    return faults[place] = chosen;
}

TEST(no_acknowledged_write_is_lost_doubled_or_half_applied)
{
    uint64_t rounds = setting("CRASH_ROUNDS", 4);
    struct arena arena = {.proxy = proxy_start(), .seed = setting("CRASH_SEED", 1)};
    const char *database = database_create();
    arena.server = server_start(.database = proxy_url(arena.proxy, database));
    arena.ledger = ledger_start(arena.server, arena.server->url, PLAYERS, arena.seed);
    for (uint64_t round = 0; round < rounds; round++) {
        sleep_ms((int)random_below(&arena.seed, LONGEST_CALM_MS));
        choose_fault(round, &arena.seed)(&arena);
        ledger_await_writes(arena.ledger, 2);
    }
    ledger_stop(arena.ledger);
    ledger_repeat(arena.ledger, clock_ms());

    struct audit audit = {0};
    ledger_audit(arena.ledger, &audit);
    printf("%d rounds, %d grouped commits, %s\n", (int)rounds, proxy_groups_seen(arena.proxy),
           audit_text(audit));
    expect_intact(audit);
    ck_assert_int_gt(audit.retried, 0);
    audit_storage(&(struct server){.database = database});
}
