#include "tests/overload/flood_test.h"

#include "server/base/clock.h"
#include "tests/overload/crowd.h"
#include "tests/overload/gauges.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    QUICK_MS = 100,
    MAX_SAVES = 50000,
    MAX_MEDIAN_SAVE_US = 5000000, /* only a stall is a failure: a busy machine is not */
    BYSTANDERS = 2
};

static size_t duration_ms(const struct flood_test *flood_test)
{
    return sized(QUICK_MS, flood_test->seconds * 1000);
}

bool flood_test_goes_on(const struct flood_test *flood_test)
{
    return clock_ms() < flood_test->end_ms;
}

struct caller flood_test_guest(const struct flood_test *flood_test)
{
    return new_guest_of(flood_test->server, flood_test->game);
}

bool flood_test_note(struct flood_test *flood_test, int status, int usual)
{
    /* Only a full-sized flood fills the table of connections, so that some are closed unheard. */
    require(status == usual || status == 429 || status == 503 || (status == 0 && is_full_size()),
            "a flood got %d, not %d", status, usual);
    flood_test->statuses[status]++;
    return status == usual;
}

static int by_size(const void *one, const void *other)
{
    int64_t first = *(const int64_t *)one, second = *(const int64_t *)other;
    return (first > second) - (first < second);
}

/* Every tenth save comes on a new connection. */
static void save_steadily(const struct flood_test *flood_test)
{
    struct caller player = flood_test_guest(flood_test);
    int64_t *took_us = keep(calloc(MAX_SAVES, sizeof *took_us));
    struct bytes save;
    size_t count = 0;
    do {
        save = random_text(count, KIB);
        int64_t start_us = clock_us();
        expect(call(player, "PUT /v1/slots/a?on_conflict=overwrite", .body = save,
                    .headers = {count % 10 == 9 ? "Connection: close" : NULL}),
               count ? 200 : 201);
        took_us[count++] = clock_us() - start_us;
        sleep_ms((int)sized(5, 50));
    } while (flood_test->running > 0 && count < MAX_SAVES);
    expect_body(load(player, "a"), 200, save);
    qsort(took_us, count, sizeof *took_us, by_size);
    size_t median = count / 2, tail = count * 99 / 100;
    publish_figures("  %zu small saves: median %.1f ms, 99th percentile %.1f ms, longest %.0f ms",
                    count, (double)took_us[median] / 1e3, (double)took_us[tail] / 1e3,
                    (double)took_us[count - 1] / 1e3);
    ck_assert_int_lt(took_us[median], MAX_MEDIAN_SAVE_US);
}

static void upload_over_a_poor_link(struct flood_test *flood_test)
{
    struct caller player = flood_test_guest(flood_test);
    struct bytes save = random_bytes(1, MIB + 64 * KIB);
    ck_assert_int_eq(save_slowly(flood_test->server, player, "a", save, sized(32, 2) * KIB,
                                 duration_ms(flood_test)),
                     201);
    expect_body(load(player, "a"), 200, save);
}

static void take_part(size_t index, void *context)
{
    struct flood_test *flood_test = context;
    if (index == 0) {
        save_steadily(flood_test);
        return;
    }
    (index == 1 ? upload_over_a_poor_link : flood_test->floods[index - BYSTANDERS])(flood_test);
    flood_test->running--;
}

static void join_group(const char *variable)
{
    const char *group = getenv(variable);
    require(group, "run the full size through make test-overload, which sets %s", variable);
    file_write(textf("%s/cgroup.procs", group), bytes_of(textf("%d", getpid())));
}

static struct server *start_server(void)
{
    struct server_options options = {
        .rate_limit = true, .flags = {"--trusted-proxy", "127.0.0.1"}, MEASURABLE};
    if (!is_full_size())
        return server_await(server_launch(options));
    options.data = temp_folder();
    join_group("CAPPED_GROUP");
    struct server *server = server_launch(options);
    join_group("HOME_GROUP");
    return server_await(server);
}

static void expect_nothing_killed(void)
{
    const char *events = textf("%s/memory.events", getenv("CAPPED_GROUP"));
    if (!file_exists(events))
        events = textf("%s/memory.oom_control", getenv("CAPPED_GROUP"));
    assert_contains(file_read(events).data, "oom_kill 0\n");
}

void flood_test_run(struct flood_test *flood_test)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    struct server *server = flood_test->server = start_server();
    flood_test->game = unique_name();
    expect(call(admin(server), textf("PUT /v1/admin/games/%s", flood_test->game),
                .json = "{'limits': {'signups_per_hour': 1000}}"),
           201);
    size_t descriptors = descriptor_count(server);
    size_t floods = 0;
    while (floods < COUNT(flood_test->floods) && flood_test->floods[floods])
        floods++;

    publish_figures("%s", flood_test->name);
    int64_t start_ms = clock_ms();
    flood_test->end_ms = start_ms + (int64_t)duration_ms(flood_test);
    flood_test->running = floods + 1;
    race(floods + BYSTANDERS, take_part, flood_test);
    for (size_t status = 0; status < COUNT(flood_test->statuses); status++)
        if (flood_test->statuses[status])
            publish_figures("  status %zu: %zu", status, (size_t)flood_test->statuses[status]);
    publish_figures("  %d s; the server's peak memory: %zu MiB",
                    (int)(clock_ms() - start_ms) / 1000,
                    memory_bytes(server->process.pid, "VmHWM") / MIB);

    /* Each worker may have connected to the database since. */
    eventually(descriptor_count(server) <= descriptors + 12);
    if (is_full_size())
        eventually(heap_bytes(server) < 64 * MIB);
    server_stop(server);
    if (is_full_size()) {
        expect_nothing_killed();
        folder_remove(server->options.data);
    }
}
