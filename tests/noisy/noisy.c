/*
 * One player makes the costliest request of each route, 64 at a time, while others save. The times
 * are judged only at full size, which needs a quiet machine.
 */
#include "tests/noisy/requests.h"
#include "tests/noisy/sender.h"
#include "tests/overload/gauges.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    BYSTANDERS = 4,
    MAX_P99_MS = 100,
    MAX_WAIT_MS = 500,
    MAX_READY_MS = 1000,
    MAX_BACKEND_MIB = 128,
    MAX_GROWTH = 15,
};

struct figures {
    double p99_ms, longest_ms; /* of the others' saves */
    double ready_ms;
    size_t backend_bytes;
    size_t successes;
    double full_ms, tenth_ms;
};

/* What goes on beside the noise. */
struct watch {
    _Atomic bool stop;
    struct burst bursts[BYSTANDERS + 1]; /* the last asks /readyz */
    size_t backend_bytes;
    pthread_t threads[BYSTANDERS + 2];
};

TEST(every_player_route_has_a_costly_request)
{
    char *routes = expect_exit(run(built("saveslotd"), "routes"), 0).out.data;
    for (const char *line; *(line = strsep(&routes, "\n"));) {
        const struct costly_request *costly = costly_requests;
        while (costly->route && strstr(line, textf("%s player ", costly->route)) != line)
            costly++;
        bool is_players = strstr(line, " player ") == strchr(strchr(line, '/'), ' ');
        require(costly->route || !is_players, "add this route to requests.c: %s", line);
    }
}

static void *run_burst(void *burst)
{
    burst_run(burst);
    return NULL;
}

/* Shared buffers are not a backend's own. */
static void *sample_memory(void *context)
{
    struct watch *watch = context;
    do {
        char *pids =
            sql(shared_server(),
                "SELECT pid FROM pg_stat_activity WHERE application_name LIKE 'saveslot%'");
        for (int round = 0; round < 20 && !watch->stop; round++, sleep_ms(10)) {
            for (char *next = pids; *next;) {
                size_t bytes = memory_bytes((pid_t)strtol(next, &next, 10), "RssAnon");
                watch->backend_bytes = bytes > watch->backend_bytes ? bytes : watch->backend_bytes;
            }
        }
    } while (!watch->stop);
    return NULL;
}

static struct watch *watch_start(const struct server *server)
{
    struct watch *watch = keep(calloc(1, sizeof *watch));
    for (size_t i = 0; i <= BYSTANDERS; i++) {
        struct request save = {"PUT /v1/slots/a?on_conflict=overwrite",
                               .text = textf("@%s", random_text(i, KIB - 1).data)};
        watch->bursts[i] =
            (struct burst){new_guest_of(server, "default"),
                           i < BYSTANDERS ? save : (struct request){.line = "GET /readyz"}, 1,
                           .pause_ms = 15, .stop = &watch->stop};
        ck_assert_int_eq(pthread_create(&watch->threads[i], NULL, run_burst, &watch->bursts[i]), 0);
    }
    ck_assert_int_eq(pthread_create(&watch->threads[BYSTANDERS + 1], NULL, sample_memory, watch),
                     0);
    return watch;
}

/* Fails for any status but a success, or one of those named. */
static void expect_statuses(const struct burst *burst, int allowed, int also_allowed)
{
    for (int status = 0; status < (int)COUNT(burst->statuses); status++)
        require(!burst->statuses[status] || status / 100 == 2 ||
                    (status && (status == allowed || status == also_allowed)),
                "%s got %d", burst->request.line, status);
}

/* The percentile is that of the bystander who fared worst. */
static void watch_end(struct watch *watch, struct figures *figures)
{
    watch->stop = true;
    for (size_t i = 0; i < COUNT(watch->threads); i++)
        pthread_join(watch->threads[i], NULL);
    for (size_t i = 0; i <= BYSTANDERS; i++) {
        const struct burst *burst = &watch->bursts[i];
        expect_statuses(burst, 0, 0);
        double longest_ms = burst->success_ms[burst->success_count - 1];
        if (i == BYSTANDERS) {
            figures->ready_ms = longest_ms;
        } else {
            figures->longest_ms = fmax(figures->longest_ms, longest_ms);
            figures->p99_ms =
                fmax(figures->p99_ms, burst->success_ms[(burst->success_count - 1) * 99 / 100]);
        }
    }
    figures->backend_bytes = watch->backend_bytes;
}

static bool succeeds_once(const struct costly_request *costly)
{
    return costly->status_after && costly->status_after != 503;
}

/* `chosen` is NULL, or parts of routes with commas between. */
static bool is_chosen(const struct costly_request *costly, const char *chosen)
{
    char *rest = textf("%s", chosen ? chosen : "");
    for (const char *part; (part = strsep(&rest, ","));)
        if (strstr(costly->route, part))
            return true;
    return false;
}

/* An account and its request, which is prepared again only if it can succeed only once. */
struct subject {
    struct account account;
    const struct costly_request *prepared_for;
    struct request request;
};

static struct request request_of(const struct costly_request *costly, struct subject *subject)
{
    if (subject->prepared_for != costly || succeeds_once(costly))
        subject->request = costly_request_prepare(costly, &subject->account);
    subject->prepared_for = costly;
    return subject->request;
}

static void await_jobs(const struct server *server)
{
    while (sql_number(server, "SELECT count(*) FROM discards"))
        sleep_ms(100);
}

/* The request's best time, when it has the server to itself. */
static double time_alone(const struct costly_request *costly, struct subject *subject)
{
    struct burst *burst = keep(calloc(1, sizeof *burst));
    struct request request = request_of(costly, subject);
    *burst = (struct burst){subject->account.player, request, 1,
                            .duration_ms = succeeds_once(costly) ? 0 : 200};
    burst_run(burst);
    expect_statuses(burst, 0, 0);
    require(burst->success_count, "%s never succeeded", request.line);
    await_jobs(shared_server());
    return burst->success_ms[0];
}

/* Under a millisecond, a time is mostly the round trip. */
static bool grows_too_fast(struct figures figures)
{
    return figures.full_ms > MAX_GROWTH * fmax(figures.tenth_ms, 1);
}

/*
 * Each time is the best of its samples. A long request gets one, so a miss gets up to three more.
 */
static void measure_growth(const struct costly_request *costly, struct subject *full,
                           struct subject *tenth, struct figures *figures)
{
    bool may_repeat = strcmp(costly->route, "DELETE /v1/me") != 0;
    figures->tenth_ms = time_alone(costly, tenth);
    if (!succeeds_once(costly))
        figures->full_ms = time_alone(costly, full);
    for (int i = 0; i < 3 && may_repeat && grows_too_fast(*figures); i++) {
        figures->tenth_ms = fmin(figures->tenth_ms, time_alone(costly, tenth));
        figures->full_ms = fmin(figures->full_ms, time_alone(costly, full));
    }
}

static struct figures measure_noise(const struct costly_request *costly, struct subject *subject,
                                    struct server *server)
{
    struct request request = request_of(costly, subject);
    struct figures figures = {0};
    /* What was stored before is no part of this noise. */
    await_jobs(server);
    if (is_full_size())
        sql(server, "CHECKPOINT");

    struct watch *watch = watch_start(server);
    sleep_ms((int)sized(0, 200));
    struct burst *burst = keep(calloc(1, sizeof *burst));
    /* A request that is soon refused is paced, or this program would use most of the processors. */
    *burst = (struct burst){via(server, subject->account.player), request, sized(4, 64),
                            .pause_ms = 20, .duration_ms = (int)sized(0, 2500)};
    burst_run(burst);
    await_jobs(server); /* what a request leaves for them is part of its noise */
    watch_end(watch, &figures);
    expect_statuses(burst, costly->status_after, 429);
    figures.successes = burst->success_count;
    figures.full_ms = burst->success_ms[0];
    return figures;
}

/* Lists the limits that the figures pass. */
static const char *misses(struct figures figures)
{
    const char *untimed = textf("%s%s", figures.successes ? "" : " served",
                                figures.backend_bytes > MAX_BACKEND_MIB * MIB ? " memory" : "");
    if (!is_full_size())
        return untimed;
    return textf("%s%s%s%s%s", figures.p99_ms >= MAX_P99_MS ? " p99" : "",
                 figures.longest_ms >= MAX_WAIT_MS ? " longest" : "",
                 figures.ready_ms >= MAX_READY_MS ? " readyz" : "", untimed,
                 grows_too_fast(figures) ? " growth" : "");
}

TEST(a_noisy_player_slows_nobody_else)
{
    struct subject full = {.account = account_create(sized(100, 1))};
    struct subject tenth = {.account = is_full_size() ? account_create(10) : full.account};
    const char *chosen = getenv("ROUTES");
    const char *missed = "";
    publish_figures("%-58s %7s %7s %7s %7s %6s %8s %8s", "ms, but for MiB and served", "p99",
                    "longest", "readyz", "MiB", "served", "a tenth", "limit");
    for (const struct costly_request *costly = costly_requests; costly->route; costly++) {
        if (!is_chosen(costly, chosen))
            continue;
        /* A new server remembers no slow player, and a killed one leaves no queue. */
        struct server *server = is_full_size() ? server_start_node() : shared_server();
        struct figures figures = measure_noise(costly, &full, server);
        if (is_full_size()) {
            server_kill(server);
            eventually(
                !sql_number(server, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"));
            measure_growth(costly, &full, &tenth, &figures);
        }
        publish_figures("%-58s %7.1f %7.1f %7.1f %7zu %6zu %8.1f %8.1f%s", costly->route,
                        figures.p99_ms, figures.longest_ms, figures.ready_ms,
                        figures.backend_bytes / MIB, figures.successes, figures.tenth_ms,
                        figures.full_ms, misses(figures));
        if (*misses(figures))
            missed = textf("%s\n%s:%s", missed, costly->route, misses(figures));
    }
    if (!is_full_size())
        audit_storage(shared_server());
    require(!*missed, "past a limit:%s", missed);
}
