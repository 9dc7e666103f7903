/*
 * Half an hour of steady play, in which nothing may grow. Each round, SQL ages what would take days
 * to expire, so the server's own jobs and PostgreSQL's autovacuum go through many cycles.
 */
#include "server/base/clock.h"
#include "tests/overload/gauges.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SOAK_MS = 30 * 60 * 1000,
    ROUND_MS = 10000,      /* or longer, on a busy machine */
    ROUNDS_IN_A_SHIFT = 6, /* a player then rests for as long, and is packed */
    SAVES_IN_A_TURN = 12,
};

struct round {
    const struct caller *players;
    size_t player_count;
    size_t number;
};

static void autosave(struct caller player, uint64_t seed)
{
    struct bytes save = random_text((uint64_t)player.id[0], 8 * KIB);
    for (size_t i = 0; i < SAVES_IN_A_TURN; i++) {
        save = random_edit(seed + i, save, 20);
        struct reply reply = call(
            player, "PUT /v1/slots/auto?on_conflict=overwrite", .body = zstd_pack(save),
            .headers = {"Content-Encoding: zstd", textf("Idempotency-Key: %s", unique_name())});
        require(reply.status / 100 == 2, "a save got %s", reply.body.data);
    }
    expect_body(load(player, "auto"), 200, save);
    expect_problem(put(player, "auto?base=1-00000000", "late"), 412, "stale_base");
    expect(call(player, "GET /v1/slots"), 200);
    expect(list_versions(player, "auto"), 200);
}

static void make_progress(struct caller player, size_t round)
{
    slay(player, round % 2 ? "wizard" : "elf", 3);
    expect(call(player, "PATCH /v1/settings", .json = textf("{'volume': %zu}", round)), 200);
    expect(call(player, "GET /v1/leaderboards/slayers?around=me"), 200);
    expect(call(player, "GET /v1/achievements"), 200);
}

/* Each of these leaves something for a job to clear away. */
static void leave_expiring_data(struct caller player, uint64_t seed)
{
    const char *slot = unique_name();
    struct reply saved = expect(put_bytes(player, slot, random_bytes(seed, 4 * KIB)), 201);
    expect(call(player, textf("DELETE /v1/slots/%s?base=%s", slot, rev(saved))), 204);
    const char *upload = upload_begin(player, 64 * KIB, NULL);
    expect(upload_send(player, upload, 0, random_bytes(seed, 16 * KIB)), 204);
    expect(call(player, "POST /v1/pairing-codes"), 201);
}

/* A player who comes, uses every lane, drops a connection in mid-save, and goes. */
static void visit(const char *game, uint64_t seed)
{
    const struct server *server = shared_server();
    struct caller visitor =
        signed_in(anonymous(server), sign_up(server, unique_name(), textf(", 'game': '%s'", game)));
    struct bytes world = random_bytes(seed, 3 * MIB / 2);
    struct bytes changed = random_edit(seed, world, 100);
    expect(put_bytes(visitor, "world", world), 201);
    expect(call(visitor, "PUT /v1/slots/world?base=1", .body = delta_between(world, changed),
                .headers = {"Content-Encoding: dcz"}),
           200);
    expect_body(load(visitor, "world"), 200, changed);
    expect(call(visitor, "GET /v1/me/export"), 200);

    int connection = wire_connect(server->port);
    wire_send(connection,
              bytes_of(textf("%s\r\n", request_head(visitor, "PUT /v1/slots/cut", 2 * MIB))));
    wire_send(connection, world);
    close(connection);
    expect(call(visitor, "DELETE /v1/me"), 204);
}

static void play(size_t thread, void *context)
{
    (void)thread;
    const struct round *round = context;
    size_t half = round->player_count / 2;
    size_t shift = round->number / sized(1, ROUNDS_IN_A_SHIFT) % 2;
    for (size_t i = shift * half; i < (shift + 1) * half; i++) {
        uint64_t seed = (round->number * round->player_count + i) * SAVES_IN_A_TURN;
        autosave(round->players[i], seed);
        make_progress(round->players[i], round->number);
        leave_expiring_data(round->players[i], seed);
        sleep_ms((int)sized(0, ROUND_MS / 2 / half));
    }
    visit(round->players[0].game, round->number);
}

/* The helpers never free, so a round has its own process; and its own thread, for a connection. */
static void play_apart(struct round round)
{
    pid_t child = fork();
    if (child == 0) {
        race(1, play, &round);
        _exit(EXIT_SUCCESS);
    }
    int status;
    /* A failed round has told Check why. */
    if (waitpid(child, &status, 0) != child || status != 0)
        exit(EXIT_FAILURE);
    unlink(exchanges_path());
}

static void let_a_month_pass(void)
{
    static const char *const tables[] = {"idempotency_keys", "uploads", "pairing_codes"};
    for (size_t i = 0; i < COUNT(tables); i++)
        sql(shared_server(),
            textf("UPDATE %s SET expires_at = now() WHERE expires_at > now()", tables[i]));
    sql(shared_server(),
        "UPDATE slots SET written_at = '2000-01-01', claimed_at = NULL,"
        "                 deleted_at = deleted_at - interval '31 days'"
        "WHERE ctid IN (SELECT ctid FROM slots WHERE needs_packing AND written_at BETWEEN"
        "               '2001-01-01' AND now() - interval '15 seconds' FOR UPDATE SKIP LOCKED)");
    if (is_full_size())
        return;
    server_maintain(shared_server());
    sql(shared_server(), "VACUUM versions, contents, pieces, upload_chunks, idempotency_keys");
}

static size_t server_heap(void)
{
    return heap_bytes(shared_server());
}

static size_t server_descriptors(void)
{
    return descriptor_count(shared_server());
}

static size_t backends_heap(void)
{
    size_t total = 0;
    char *pids = sql(shared_server(), "SELECT pid FROM pg_stat_activity WHERE datname = "
                                      "current_database() AND application_name LIKE 'saveslot%'");
    for (char *pid; (pid = strsep(&pids, "\n"));)
        total += memory_bytes((pid_t)strtol(pid, NULL, 10), "RssAnon");
    return total;
}

static size_t statistic(const char *sum, const char *tables)
{
    return (size_t)sql_number(
        shared_server(), textf("SELECT sum(%s) FROM pg_stat_user_tables WHERE %s", sum, tables));
}

/* The revs of removed versions are kept for good, by design, and have a limit of their own. */
static size_t table_bytes(void)
{
    return statistic("pg_total_relation_size(relid)", "relname <> 'retired_revs'");
}

/* The slack covers a connection or a worker that is first used late, which a short run can meet. */
static const struct {
    const char *name;
    size_t (*read)(void);
    size_t unit, quick_slack, full_slack;
} gauges[] = {
    {"server's heap, KiB", server_heap, KIB, 32 * MIB, 4 * MIB},
    {"server's descriptors", server_descriptors, 1, 4, 0},
    {"PostgreSQL's heap, KiB", backends_heap, KIB, 48 * MIB, 4 * MIB},
    {"tables and indexes, KiB", table_bytes, KIB, 4 * MIB, 0},
};

static void expect_many_cycles(size_t saves)
{
    size_t vacuums = statistic("autovacuum_count", "relname = 'versions'");
    size_t retired_bytes = statistic("pg_total_relation_size(relid)", "relname = 'retired_revs'");
    size_t expired = statistic("n_tup_del", "relname = 'idempotency_keys'");
    size_t thinned = statistic("n_tup_del", "relname = 'versions'");
    publish_figures("%zu autosaves; %zu versions removed; %zu keys expired; %zu autovacuums of "
                    "versions; retired revs take %zu KiB",
                    saves, thinned, expired, vacuums, retired_bytes / KIB);
    ck_assert_uint_ge(vacuums, 5);
    ck_assert_uint_gt(expired, saves * 3 / 4);
    ck_assert_uint_gt(thinned, saves * 3 / 4);
    ck_assert_uint_lt(retired_bytes, saves * 64);
}

TEST(memory_descriptors_and_tables_stay_flat)
{
    use_own_database();
    const char *game =
        new_game("{'limits': {'tombstones': 8}, 'leaderboards': {'slayers': {'stat': 'kills'}}}");
    size_t player_count = sized(2, 64);
    struct caller *players = keep(calloc(player_count, sizeof *players));
    for (size_t i = 0; i < player_count; i++)
        players[i] = new_guest_of(shared_server(), game);

    size_t peaks[COUNT(gauges)][3] = {0}; /* in each third of the run */
    int64_t start_ms = clock_ms();
    size_t round = 0;
    for (size_t third = 0; third < 3; round++) {
        int64_t due_ms = clock_ms() + (int64_t)sized(0, ROUND_MS);
        play_apart((struct round){players, player_count, round});
        let_a_month_pass();
        while (clock_ms() < due_ms)
            sleep_ms(50);
        const char *line = textf("round %zu:", round);
        for (size_t i = 0; i < COUNT(gauges); i++) {
            size_t value = gauges[i].read();
            size_t *peak = &peaks[i][third];
            *peak = value > *peak ? value : *peak;
            line = textf("%s %zu", line, value / gauges[i].unit);
        }
        if (round % ROUNDS_IN_A_SHIFT == 0)
            publish_figures("%s", line);
        third = sized(round + 1, (size_t)(clock_ms() - start_ms) * 3 / SOAK_MS);
    }

    for (size_t i = 0; i < COUNT(gauges); i++)
        publish_figures("%s: %zu, %zu, %zu", gauges[i].name, peaks[i][0] / gauges[i].unit,
                        peaks[i][1] / gauges[i].unit, peaks[i][2] / gauges[i].unit);
    if (is_full_size())
        expect_many_cycles(round * player_count / 2 * SAVES_IN_A_TURN);
    for (size_t i = 0; i < COUNT(gauges); i++)
        require(peaks[i][2] <= peaks[i][1] + peaks[i][1] / 10 +
                                   sized(gauges[i].quick_slack, gauges[i].full_slack),
                "%s grew from %zu to %zu", gauges[i].name, peaks[i][1] / gauges[i].unit,
                peaks[i][2] / gauges[i].unit);
    assert_lacks(server_log(shared_server()), "\"level\":\"error\"");
    audit_storage(shared_server());
}
