#include "tests/cluster/ledger.h"

#include "server/base/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    PLAYERS = 16,
    MAX_ROUNDS = 5000, /* within a player's limits on versions and stats */
    SCOPES_PER_STAT = 1000,
    REPEATED_ROUNDS = 5,
    RETRY_MS = 100,
};

struct round {
    const char *rev;
    int64_t saved_ms;
};

struct player {
    struct caller caller;
    uint64_t seed;
    pthread_t thread;
    atomic_bool should_stop;
    int retried;
    struct audit audit;
    atomic_int round_count;
    struct round rounds[MAX_ROUNDS];
};

struct ledger {
    struct player players[PLAYERS];
};

/* Now and then, one that is large enough to be staged in pieces. */
static struct bytes save_of(const struct player *player, int round)
{
    uint64_t seed = player->seed + (uint64_t)round;
    return random_bytes(seed, seed % 199 == 0 ? 2 * MIB : 2 * KIB);
}

static struct reply insist(struct player *player, struct request request)
{
    request.may_fail = true;
    for (int attempt = 0;; attempt++) {
        struct reply reply = http_call(player->caller, &request);
        if (reply.status / 100 == 2)
            return reply;
        require(reply.status == 0 || reply.status == 502 || reply.status == 503, "%s: %d %s",
                request.line, reply.status, reply.body.data);
        player->retried += attempt == 0;
        sleep_ms(RETRY_MS);
    }
}

/* It names no base, so that only its key keeps a repeat from becoming a version. */
static const char *send_save(struct player *player, int round)
{
    return field(
        insist(player, (struct request){"PUT /v1/slots/run?on_conflict=overwrite",
                                        .body = save_of(player, round),
                                        .headers = {textf("Idempotency-Key: s%d", round)}}),
        "rev");
}

/* Each add has a scope to itself, so that a lost one can't hide a doubled one. */
static void send_add(struct player *player, int round)
{
    const char *add = textf("{'stats': [{'name': 'n%d', 'scope': 'r%d', 'add': 1}]}",
                            round / SCOPES_PER_STAT, round);
    insist(player, (struct request){"POST /v1/progress", .json = add,
                                    .headers = {textf("Idempotency-Key: a%d", round)}});
}

static void *play(void *context)
{
    struct player *player = context;
    for (int round = 0; round < MAX_ROUNDS && !player->should_stop; round++) {
        player->rounds[round].rev = send_save(player, round);
        player->rounds[round].saved_ms = clock_ms();
        send_add(player, round);
        player->round_count++;
    }
    return NULL;
}

static void start_threads(struct ledger *ledger, void *(*work)(void *player))
{
    for (struct player *player = ledger->players; player < ledger->players + PLAYERS; player++)
        ck_assert_int_eq(pthread_create(&player->thread, NULL, work, player), 0);
}

static void join_threads(struct ledger *ledger)
{
    for (int i = 0; i < PLAYERS; i++)
        pthread_join(ledger->players[i].thread, NULL);
}

struct ledger *ledger_start(const struct server *server, const char *url)
{
    const char *keep_all = textf("{'history': {'versions': %d}}", 2 * MAX_ROUNDS);
    expect(call(admin(server), "PUT /v1/admin/games/ledger", .json = keep_all), 201);
    struct ledger *ledger = keep(calloc(1, sizeof *ledger));
    for (struct player *player = ledger->players; player < ledger->players + PLAYERS; player++) {
        player->caller = new_guest_of(server, "ledger");
        player->caller.url = url;
        player->seed = 1 + (uint64_t)(player - ledger->players) * MAX_ROUNDS;
    }
    start_threads(ledger, play);
    return ledger;
}

void ledger_await_rounds(struct ledger *ledger, int count)
{
    int goals[PLAYERS];
    for (int i = 0; i < PLAYERS; i++)
        goals[i] = ledger->players[i].round_count + count;
    for (int i = 0; i < PLAYERS; i++)
        eventually(ledger->players[i].round_count >= goals[i]);
}

void ledger_stop(struct ledger *ledger)
{
    for (int i = 0; i < PLAYERS; i++)
        ledger->players[i].should_stop = true;
    join_threads(ledger);
}

int ledger_longest_wait_ms(const struct ledger *ledger, int64_t from_ms, int64_t until_ms)
{
    int64_t longest_ms = 0;
    for (int i = 0; i < PLAYERS; i++) {
        const struct player *player = &ledger->players[i];
        int64_t since_ms = from_ms;
        for (int round = 0; round < player->round_count && since_ms < until_ms; round++) {
            int64_t saved_ms = player->rounds[round].saved_ms;
            if (saved_ms > until_ms)
                saved_ms = until_ms;
            if (saved_ms - since_ms > longest_ms)
                longest_ms = saved_ms - since_ms;
            if (saved_ms > since_ms)
                since_ms = saved_ms;
        }
    }
    return (int)longest_ms;
}

void ledger_repeat(struct ledger *ledger, int64_t before_ms)
{
    for (int i = 0; i < PLAYERS; i++) {
        struct player *player = &ledger->players[i];
        int end = player->round_count;
        while (player->rounds[end - 1].saved_ms >= before_ms)
            end--;
        for (int round = end - REPEATED_ROUNDS; round < end; round++) {
            ck_assert_str_eq(send_save(player, round), player->rounds[round].rev);
            send_add(player, round);
        }
    }
}

/* Versions count up, so one beyond those that were acknowledged is a write that applied twice. */
static void audit_saves(const struct player *player, struct audit *audit)
{
    int found = 0;
    for (int round = 0; round < player->round_count; round++) {
        const char *rev = player->rounds[round].rev;
        struct reply reply =
            call(player->caller, textf("GET /v1/slots/run/versions/%s/files/save", rev));
        found += reply.status == 200 && bytes_equal(reply.body, save_of(player, round));
    }
    struct reply head = expect(call(player->caller, "GET /v1/slots/run/versions/head"), 200);
    audit->lost += player->round_count - found;
    audit->doubled += (int)field_number(head, "version") - found;
}

static void audit_adds(const struct player *player, struct audit *audit)
{
    struct reply reply = expect(call(player->caller, "GET /v1/stats"), 200);
    for (int round = 0; round < player->round_count; round++) {
        const char *path = textf("stats.n%d.scopes.r%d", round / SCOPES_PER_STAT, round);
        int times = (int)json_number_value(json_at(reply.json, path));
        audit->lost += times < 1;
        audit->doubled += times > 1;
    }
}

static void *audit_player(void *context)
{
    struct player *player = context;
    player->audit = (struct audit){0};
    audit_saves(player, &player->audit);
    audit_adds(player, &player->audit);
    return NULL;
}

struct audit ledger_audit(struct ledger *ledger)
{
    start_threads(ledger, audit_player);
    join_threads(ledger);
    struct audit total = {0};
    for (int i = 0; i < PLAYERS; i++) {
        const struct player *player = &ledger->players[i];
        total.rounds += player->round_count;
        total.retried += player->retried;
        total.lost += player->audit.lost;
        total.doubled += player->audit.doubled;
    }
    return total;
}
