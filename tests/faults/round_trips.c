/*
 * Cuts a call's first round trip to the database, then its second, and so on until one run is left
 * whole. With EVERY_ROUND_TRIP=1 it takes every scenario and moment, and cuts connecting too.
 * SCENARIO=N takes only the Nth.
 */
#include "tests/faults/database_proxy.h"
#include "tests/faults/ledger.h"
#include "tests/faults/scenarios.h"

#include <stdio.h>

struct bench {
    struct proxy *proxy;
    struct server *server;
    const char *game;
    enum trips trips;
    uint64_t seed;
    struct audit audit;
};

static struct bench bench_start(void)
{
    use_own_database();
    struct bench bench = {proxy_start(), .game = write_log_game(shared_server()), .seed = 1};
    bench.server = server_start(.database = proxy_url(bench.proxy, shared_server()->database),
                                .flags = {"--jobs", "off", "--workers", "1"});
    return bench;
}

/* Each run has a new player, so that it makes the same trips. Returns whether there was an Nth. */
static bool cut_once(struct bench *bench, const struct scenario *scenario, int nth,
                     enum moment moment)
{
    struct write_log *write_log =
        write_log_new(new_guest_of(shared_server(), bench->game), bench->seed++);
    const struct write *save =
        scenario->perform ? write_log_write(write_log, scenario->kind) : NULL;
    write_log->caller = via(bench->server, write_log->caller);
    if (bench->trips == ALL_TRIPS)
        proxy_hang_up(bench->proxy);

    proxy_arm(bench->proxy, bench->trips, nth, moment);
    if (scenario->perform)
        scenario->perform(write_log, save);
    else
        write_log_write(write_log, scenario->kind);
    bool was_cut = proxy_has_cut(bench->proxy);
    proxy_arm(bench->proxy, ALL_TRIPS, 0, moment);

    audit_write_log(&bench->audit, write_log);
    expect_intact(bench->audit);
    expect(call(write_log->caller, "GET /readyz"), 200);
    return was_cut;
}

static int cut_each(struct bench *bench, const struct scenario *scenario, enum moment moment)
{
    int cuts = 0;
    while (cut_once(bench, scenario, cuts + 1, moment))
        cuts++;
    require(cuts > 0, "%s made no round trip", scenario->name);
    return cuts;
}

TEST(a_call_that_loses_any_round_trip_gets_a_503_and_its_retry_applies_once)
{
    bool is_thorough = setting("EVERY_ROUND_TRIP", 0);
    struct bench bench = bench_start();
    bench.trips = is_thorough ? ALL_TRIPS : CALLS;
    uint64_t only = setting("SCENARIO", 0);
    int total = 0;
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        if (only && scenario != &scenarios[only - 1])
            continue;
        int cuts = 0;
        for (enum moment moment = 0; is_thorough && moment < MOMENTS; moment++)
            cuts += cut_each(&bench, scenario, moment);
        if (is_thorough)
            printf("%4d cuts: %s\n", cuts, scenario->name);
        else if (scenario->is_in_quick_run)
            cuts = cut_each(&bench, scenario,
                            scenario->perform ? BEFORE_THE_REQUEST : AFTER_THE_COMMIT);
        fflush(stdout);
        total += cuts;
    }
    ck_assert_int_gt(total, 0);
    printf("%d round trips cut, %s\n", total, audit_text(bench.audit));
    audit_storage(shared_server());
}

TEST(a_grouped_commit_that_is_cut_at_any_moment_applies_each_write_once)
{
    struct bench bench = bench_start();
    struct ledger *ledger = ledger_start(shared_server(), bench.server->url, 6, bench.seed);
    for (int i = 0; i < MOMENTS * (setting("EVERY_ROUND_TRIP", 0) ? 25 : 1); i++) {
        proxy_arm(bench.proxy, GROUPS, 1, (enum moment)(i % MOMENTS));
        eventually(proxy_has_cut(bench.proxy));
    }
    ledger_stop(ledger);
    ledger_audit(ledger, &bench.audit);
    expect_intact(bench.audit);
    ck_assert_int_gt(bench.audit.retried, 0);
    audit_storage(shared_server());
}
