#include "tests/faults/ledger.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    REPEATED_WRITES = 10,
    LARGE_SAVE_ODDS = 60,
};

struct player {
    struct write_log *write_log;
    pthread_t thread;
    atomic_bool should_stop;
    atomic_int cut_port;
};

struct ledger {
    struct player *end;
    struct player players[];
};

static const enum write_kind everyday_kinds[] = {
    SMALL_SAVE,     SMALL_SAVE,     SMALL_SAVE, STAT_ADD,   STAT_ADD, STAT_ADD,
    MULTIPART_SAVE, MULTIPART_SAVE, TUS_SAVE,   DELTA_SAVE, RESTORE,  DELETE};
static const enum write_kind cut_kinds[] = {SMALL_SAVE, LARGE_SAVE, MULTIPART_SAVE, TUS_SAVE,
                                            DELTA_SAVE};

static enum write_kind draw_kind(struct write_log *write_log)
{
    if (write_log->cut_port)
        return cut_kinds[random_below(&write_log->seed, COUNT(cut_kinds))];
    if (random_below(&write_log->seed, LARGE_SAVE_ODDS) == 0)
        return LARGE_SAVE;
    return everyday_kinds[random_below(&write_log->seed, COUNT(everyday_kinds))];
}

static void *play(void *context)
{
    struct player *player = context;
    while (!player->should_stop) {
        int cut_port = player->write_log->cut_port = player->cut_port;
        write_log_write(player->write_log, draw_kind(player->write_log));
        if (cut_port)
            player->cut_port = 0;
    }
    return NULL;
}

struct ledger *ledger_start(const struct server *server, const char *url, int players,
                            uint64_t seed)
{
    const char *game = write_log_game(server);
    struct ledger *ledger =
        keep(calloc(1, sizeof *ledger + (size_t)players * sizeof *ledger->players));
    ledger->end = ledger->players + players;
    for (struct player *player = ledger->players; player < ledger->end; player++) {
        struct caller guest = new_guest_of(server, game);
        guest.url = url;
        player->write_log = write_log_new(guest, random_below(&seed, UINT32_MAX));
    }
    for (struct player *player = ledger->players; player < ledger->end; player++)
        ck_assert_int_eq(pthread_create(&player->thread, NULL, play, player), 0);
    return ledger;
}

void ledger_await_writes(struct ledger *ledger, int count)
{
    size_t players = (size_t)(ledger->end - ledger->players);
    int *goals = keep(calloc(players, sizeof *goals));
    for (size_t i = 0; i < players; i++)
        goals[i] = ledger->players[i].write_log->count + count;
    for (size_t i = 0; i < players; i++)
        eventually(ledger->players[i].write_log->count >= goals[i]);
}

void ledger_cut_upload(struct ledger *ledger, int port, uint64_t *seed)
{
    struct player *player =
        &ledger->players[random_below(seed, (uint64_t)(ledger->end - ledger->players))];
    player->cut_port = port;
    eventually(player->cut_port == 0);
}

void ledger_stop(struct ledger *ledger)
{
    for (struct player *player = ledger->players; player < ledger->end; player++)
        player->should_stop = true;
    for (struct player *player = ledger->players; player < ledger->end; player++)
        pthread_join(player->thread, NULL);
}

int ledger_longest_wait_ms(const struct ledger *ledger, int64_t from_ms, int64_t until_ms)
{
    int64_t longest_ms = 0;
    for (const struct player *player = ledger->players; player < ledger->end; player++) {
        int64_t since_ms = from_ms;
        for (int i = 0; i < player->write_log->count && since_ms < until_ms; i++) {
            int64_t answered_ms = player->write_log->writes[i].acknowledged_ms;
            if (answered_ms > until_ms)
                answered_ms = until_ms;
            if (answered_ms - since_ms > longest_ms)
                longest_ms = answered_ms - since_ms;
            if (answered_ms > since_ms)
                since_ms = answered_ms;
        }
    }
    return (int)longest_ms;
}

void ledger_repeat(struct ledger *ledger, int64_t before_ms)
{
    for (struct player *player = ledger->players; player < ledger->end; player++) {
        const struct write *writes = player->write_log->writes;
        for (int i = player->write_log->count - 1, left = REPEATED_WRITES; i >= 0 && left > 0;
             i--) {
            if (writes[i].acknowledged_ms < before_ms) {
                ck_assert_pstr_eq(write_log_repeat(player->write_log, &writes[i]), writes[i].rev);
                left--;
            }
        }
    }
}

struct inspection {
    struct ledger *ledger;
    struct audit *audit;
};

static void audit_player(size_t index, void *context)
{
    const struct inspection *inspection = context;
    audit_write_log(inspection->audit, inspection->ledger->players[index].write_log);
}

void ledger_audit(struct ledger *ledger, struct audit *audit)
{
    race((size_t)(ledger->end - ledger->players), audit_player,
         &(struct inspection){ledger, audit});
}
