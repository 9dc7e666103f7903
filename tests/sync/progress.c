/* Stats, achievements, journals and settings, between a device and the server. */
#include "tests/sync/devices.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>

static struct device *dungeon(void)
{
    return device_new(
            .game = new_game(
                "{'settings': {'music': true},"
                " 'stats': {'kills': {'increment_only': true, 'max_change': 500}, 'gold': {'min': "
                "0, 'max': 5},"
                "           'depth': {'max_change': 10}, 'lap': {'total': 'min'}},"
                " 'achievements': {'first': {'name': 'First'}, 'second': {'name': 'Second'},"
                "                  'slayer': {'name': 'Slayer', 'when': [{'stat': 'kills', "
                "'at_least': 5}]}}}"));
}

static void define(const struct device *device, const char *document)
{
    expect(call(admin(device->server), textf("PUT /v1/admin/games/%s", device->options.game),
                .json = document),
           200);
}

static void add(struct device *device, const char *stat, double value)
{
    ok(device->sync, saveslot_sync_update_stat(device->sync, stat, NULL, SAVESLOT_ADD, value));
}

/* The server and the device agree on this total. */
static void expect_total(struct device *device, const char *stat, double total)
{
    struct reply stats = expect(call(player_of(device), "GET /v1/stats"), 200);
    double stored = json_number_value(json_at(stats.json, textf("stats.%s.total", stat)));
    double seen = saveslot_sync_stat(device->sync, stat, NULL);
    require(stored == total && seen == total, "%s is %f on the server and %f here", stat, stored,
            seen);
}

TEST(an_increment_whose_reply_was_lost_counts_once_and_unlocks_once)
{
    struct device *a = dungeon();
    define(a, "{'achievements': {'slayer': {'hidden': true, 'when': [{'stat': 'kills', 'at_least': "
              "5}]}}}");
    struct device *b = device_beside(a, "b");
    struct server *node = server_start_node();
    proxy_set_server(a->proxy, node->port);
    proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "/v1/progress ");
    add(a, "kills", 5);
    for (int i = 0; i < 3; i++) {
        expect_status(a->sync, saveslot_sync_refresh(a->sync, PATIENCE_MS), SAVESLOT_OFFLINE);
        ck_assert(saveslot_sync_stat(a->sync, "kills", NULL) == 5);
        device_restart(a);
    }
    server_kill(node);
    server_restart(node);
    add(b, "kills", 3);
    flush_ok(b);
    go_online(a);
    device_restart(a);
    sync_ok(a);
    expect_total(a, "kills", 8);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_UNLOCKED), "slayer:");
    ck_assert_str_eq(events(b->sync, SAVESLOT_EVENT_UNLOCKED), "");
}

static const char *unlocked_title(struct device *device)
{
    for (saveslot_sync_event event; saveslot_sync_poll(device->sync, &event);) {
        if (event.type == SAVESLOT_EVENT_UNLOCKED)
            return textf("%s", event.detail);
    }
    return "no event";
}

TEST(an_unlock_comes_with_the_achievements_name)
{
    struct device *a = dungeon();
    sync_ok(a);
    add(a, "kills", 5);
    flush_ok(a);
    ck_assert_str_eq(unlocked_title(a), "Slayer");
    go_offline(a);
    device_restart(a);
    ok(a->sync, saveslot_sync_unlock(a->sync, "first"));
    ck_assert_str_eq(unlocked_title(a), "First");
}

TEST(what_was_earned_offline_survives_a_kill)
{
    struct device *a = dungeon();
    go_offline(a);
    device_shut(a);
    expect_exit(process_wait(game_start(a, "earn-and-die", "")), 128 + SIGKILL);
    device_open(a);
    ck_assert_int_eq(state_of(a->sync).pending_updates, 3);
    go_online(a);
    sync_ok(a);
    ck_assert_int_eq(state_of(a->sync).pending_updates, 0);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_UNLOCKED), "");
    struct device *b = device_beside(a, "b");
    sync_ok(b);
    ck_assert(saveslot_sync_is_unlocked(b->sync, "first") &&
              saveslot_sync_is_unlocked(b->sync, "second"));
    expect_total(b, "kills", 1);
}

TEST(a_long_backlog_arrives_whole_in_few_requests_within_max_change)
{
    struct device *a = dungeon();
    go_offline(a);
    for (int i = 0; i < 30000; i++)
        add(a, "kills", 1 + i % 3);
    for (int i = 1; i <= 200; i++)
        ok(a->sync, saveslot_sync_update_stat(a->sync, "depth", NULL, SAVESLOT_SET, 7 * i));
    expect_flush(a, SAVESLOT_OFFLINE);
    go_online(a);
    flush_ok(a);
    expect_total(a, "kills", 60000);
    expect_total(a, "depth", 1400);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_REFUSED), "");
    ck_assert_int_lt(proxy_count(a->proxy, "/v1/progress "), 30);
}

TEST(names_work_with_outer_spaces_and_slashes)
{
    struct device *a = dungeon();
    ok(a->sync,
       saveslot_sync_update_stat(a->sync, "\u3000km/h\r\n", " a\"b\u00a0", SAVESLOT_ADD, 2));
    ok(a->sync, saveslot_sync_unlock(a->sync, "first "));
    expect_status(a->sync, saveslot_sync_unlock(a->sync, "tab\tinside"), SAVESLOT_INVALID);
    sync_ok(a);
    ck_assert(saveslot_sync_stat(a->sync, "km/h ", "a\"b ") == 2);
    ck_assert(saveslot_sync_is_unlocked(a->sync, " first"));
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_UNLOCKED), "first:");
    expect_total(a, "km/h", 2);
}

TEST(a_refused_update_is_reported_and_dropped_alone)
{
    struct device *a = dungeon();
    go_offline(a);
    for (int i = 0; i < 300; i++)
        add(a, "kills", i == 100 ? 501 : i == 200 ? -1 : 400);
    ok(a->sync, saveslot_sync_unlock(a->sync, "slayer"));
    ok(a->sync, saveslot_sync_unlock(a->sync, "first"));
    for (int i = 0; i < 8; i++)
        add(a, "gold", 1);
    save(a->sync, "a", "with the progress");
    go_online(a);
    flush_ok(a);
    expect_total(a, "kills", 298 * 400);
    expect_total(a, "gold", 5);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "first"));
    ck_assert_str_eq(history(a, "a"), "with the progress");
    const char *refused = events(a->sync, SAVESLOT_EVENT_REFUSED);
    ck_assert(strstr(refused, "kills:") && strstr(refused, "slayer:") && strstr(refused, "gold:"));
}

TEST(settings_journals_and_scopes_from_two_devices_all_survive)
{
    struct device *a = dungeon(), *b = device_beside(a, "b");
    sync_ok(a);
    ck_assert_str_eq(saveslot_sync_setting(a->sync, "music", NULL), "true");
    ok(a->sync, saveslot_sync_set_setting(a->sync, "music", "false", false));
    ok(a->sync, saveslot_sync_set_setting(a->sync, "fullscreen", "true", true));
    ok(a->sync, saveslot_sync_note(a->sync, "bestiary", "goblin", SAVESLOT_ENTRY_NEW));
    ok(a->sync, saveslot_sync_note(a->sync, "bestiary", "goblin", SAVESLOT_ENTRY_SEEN));
    ok(a->sync, saveslot_sync_update_stat(a->sync, "lap", "1", SAVESLOT_MIN, 54.2));
    flush_ok(a);
    ok(b->sync, saveslot_sync_set_setting(b->sync, "language", "\"fr\"", false));
    ok(b->sync, saveslot_sync_note(b->sync, "bestiary", "goblin", SAVESLOT_ENTRY_NEW));
    ok(b->sync, saveslot_sync_update_stat(b->sync, "lap", "2", SAVESLOT_MIN, 61));
    sync_ok(b);
    events(a->sync, SAVESLOT_EVENT_CHANGED);
    sync_ok(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_CHANGED), ":");

    ck_assert_str_eq(saveslot_sync_setting(a->sync, "language", NULL), "\"fr\"");
    ck_assert_str_eq(saveslot_sync_setting(b->sync, "music", NULL), "false");
    ck_assert_ptr_null(saveslot_sync_setting(b->sync, "fullscreen", NULL));
    ck_assert(saveslot_sync_entry(b->sync, "bestiary", "goblin") == SAVESLOT_ENTRY_SEEN);
    expect_total(b, "lap", 54.2);
    ok(b->sync, saveslot_sync_set_setting(b->sync, "music", NULL, false));
    flush_ok(b);
    ck_assert_str_eq(saveslot_sync_setting(b->sync, "music", NULL), "true");
}

TEST(an_operators_reset_stands_and_the_device_learns_of_it)
{
    struct device *a = dungeon();
    ok(a->sync, saveslot_sync_unlock(a->sync, "first"));
    sync_ok(a);
    expect(call(admin(a->server), textf("DELETE /v1/admin/games/%s/players/%s/achievements/first",
                                        a->options.game, state_of(a->sync).player_id)),
           204);
    device_restart(a);
    sync_ok(a);
    ck_assert(!saveslot_sync_is_unlocked(a->sync, "first"));
    ck_assert_int_eq(state_of(a->sync).pending_updates, 0);
}

TEST(progress_stays_with_its_player_and_joins_the_account_on_a_merge)
{
    struct device *a = dungeon();
    saveslot_credentials p = {.username = unique_name(), .password = "correct horse"};
    ok(a->sync, saveslot_sync_register(a->sync, p.username, p.password, NULL));
    for (int guest = 0; guest < 2; guest++) {
        proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "/v1/progress ");
        add(a, "kills", guest ? 20 : 1);
        expect_flush(a, SAVESLOT_OFFLINE);
        add(a, "kills", guest ? 40 : 2);
        if (!guest) {
            ok(a->sync, saveslot_sync_unlock(a->sync, "first"));
            ok(a->sync, saveslot_sync_sign_out(a->sync));
            sync_ok(a);
            expect_total(a, "kills", 0);
            ck_assert(!saveslot_sync_is_unlocked(a->sync, "first"));
        }
    }
    ok(a->sync, saveslot_sync_sign_in(a->sync, &p, SAVESLOT_GUEST_MERGE));
    go_online(a);
    device_restart(a);
    sync_ok(a);
    expect_total(a, "kills", 63);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "first"));
}

/* As a new phone gets it: the files as they are, whether or not the game is running. */
static struct device *copy_of(const struct device *original)
{
    struct device *copy =
        device_new_on(original->server, (saveslot_sync_options){.game = original->options.game});
    device_shut(copy);
    expect_exit(run("sh", "-c", "rm \"$1\"/* && cp \"$0\"/* \"$1\"", original->options.folder,
                    copy->options.folder),
                0);
    device_open(copy);
    return copy;
}

TEST(two_copies_of_one_store_both_count)
{
    struct device *a = dungeon();
    add(a, "kills", 1);
    play(a, "a", "one");
    device_shut(a);
    struct device *b = copy_of(a);
    device_open(a);
    for (int i = 0; i < 6; i++) {
        add(i % 2 ? a : b, "kills", 1);
        play(i % 2 ? a : b, "a", textf("%d", i));
    }
    expect_total(a, "kills", 7);
    ck_assert_str_eq(history(a, "a"), "5,4,3,2,1,0,one");
}

static const struct {
    bool is_running, copy_goes_first;
} copyings[] = {{false, false}, {false, true}, {true, false}, {true, true}};

TEST_EACH(what_waited_in_a_copied_store_counts_once, copyings)
{
    struct device *a = dungeon();
    add(a, "coins", 1);
    flush_ok(a);
    go_offline(a);
    add(a, "coins", 100);
    save(a->sync, "a", "which puts the update on disk");
    if (!copyings[row].is_running)
        device_shut(a);
    struct device *b = copy_of(a);
    if (!copyings[row].is_running)
        device_open(a);
    add(a, "coins", 100);
    add(b, "coins", 10);
    go_online(a);
    flush_ok(copyings[row].copy_goes_first ? b : a);
    sync_ok(a);
    sync_ok(b);
    sync_ok(a);
    expect_total(a, "coins", 211);
    expect_total(b, "coins", 211);
}

static struct server *backup_of(const struct device *device)
{
    return server_start(.database = database_copy(device->server));
}

static void restore(struct device *device, const struct server *backup)
{
    proxy_set_server(device->proxy, backup->port);
    device->server = backup;
}

static void earn_everything(struct device *device)
{
    for (int i = 0; i < 5; i++) {
        add(device, "kills", 100);
        flush_ok(device);
        device_restart(device);
    }
    ok(device->sync, saveslot_sync_unlock(device->sync, "boss"));
    ok(device->sync, saveslot_sync_note(device->sync, "bestiary", "goblin", SAVESLOT_ENTRY_SEEN));
    ok(device->sync, saveslot_sync_set_setting(device->sync, "music", "false", false));
    sync_ok(device);
    events(device->sync, SAVESLOT_EVENT_UNLOCKED);
}

static void expect_everything(struct device *device, double kills)
{
    expect_total(device, "kills", kills);
    expect_json(call(player_of(device), "POST /v1/progress/snapshot", .json = "{}"), 200,
                "{'unlocked': {'boss': true, 'hunter': true}, 'settings': {'music': false},"
                " 'journals': {'bestiary': {'goblin': 'seen'}}, 'defaults': {'speed': true}}");
    for (saveslot_sync_event event; saveslot_sync_poll(device->sync, &event);)
        require(event.type != SAVESLOT_EVENT_UNLOCKED && event.type != SAVESLOT_EVENT_REFUSED,
                "an event about %s: %s", event.name, event.detail);
}

static const char boss_game[] =
    "{'stats': {'kills': {'max_change': 100}}, 'settings': {'speed': 1}, 'achievements': {'boss': "
    "{},"
    " 'hunter': {'hidden': true, 'when': [{'stat': 'kills', 'at_least': 200}]}}}";

static struct server *boss_server(void)
{
    struct server *server = server_start(.database = database_create());
    expect(call(admin(server), "PUT /v1/admin/games/default", .json = boss_game), 200);
    return server;
}

TEST(starting_afresh_keeps_an_achievement_whose_stat_has_fallen_since)
{
    struct device *a = dungeon();
    define(a, "{'stats': {'rank': {'server_only': true}}, 'achievements': {"
              " 'rich': {'when': [{'stat': 'gold', 'at_least': 100}]},"
              " 'ranked': {'when': [{'stat': 'rank', 'at_least': 1}]}}}");
    sync_ok(a);
    add(a, "gold", 100);
    add(a, "gold", -60);
    expect(
        call(player_of(a), "POST /v1/progress", .json = "{'stats': [{'name': 'rank', 'set': 1}]}"),
        200);
    sync_ok(a);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "ranked"));
    expect(call(player_of(a), "DELETE /v1/me"), 204);

    ok(a->sync, saveslot_sync_sign_in(a->sync, NULL, 0));
    sync_ok(a);
    expect_total(a, "gold", 40);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "rich"));
    ck_assert(!saveslot_sync_is_unlocked(a->sync, "ranked"));
}

static const bool both_ways[] = {false, true};

TEST_EACH(what_a_restore_lost_is_sent_again_but_not_what_an_operator_reset, both_ways)
{
    struct device *a = device_new_on(boss_server(), (saveslot_sync_options){.game = "default"});
    add(a, "kills", 10);
    add(a, "cheats", 5);
    sync_ok(a);
    expect(call(admin(a->server), textf("DELETE /v1/admin/games/default/players/%s/stats/cheats",
                                        state_of(a->sync).player_id)),
           204);
    struct server *backup = backup_of(a);
    earn_everything(a);
    restore(a, backup);
    bool looks_first = both_ways[row];
    if (looks_first)
        sync_ok(a);
    add(a, "kills", 1);
    flush_ok(a);
    expect_everything(a, 511);
    expect_total(a, "cheats", 0);
}

TEST(a_guest_whom_the_server_lost_gets_their_progress_back_once_and_only_by_choice)
{
    struct server *server = boss_server(),
                  *backup = server_start(.database = database_copy(server));
    struct device *a = device_new_on(server, (saveslot_sync_options){.game = "default"});
    earn_everything(a);
    device_shut(a);
    struct device *b = copy_of(a);
    device_open(a);
    restore(a, backup);
    add(a, "kills", 1);
    expect_flush(a, SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_int_eq(sql_number(backup, "SELECT count(*) FROM stats"), 0);
    proxy_set(a->proxy, .mishap = LOSE_REQUEST, .only = "/v1/progress ");
    ok(a->sync, saveslot_sync_sign_in(a->sync, NULL, SAVESLOT_GUEST_ASK));
    struct server *second_backup = backup_of(a);
    go_online(a);
    sync_ok(a);
    expect_everything(a, 501);
    restore(a, second_backup);
    ok(a->sync, saveslot_sync_sign_in(a->sync, NULL, SAVESLOT_GUEST_ASK));
    sync_ok(a);
    expect_everything(a, 501);

    restore(b, second_backup);
    saveslot_credentials pairing = {.pairing_code = pairing_code_of(a)};
    ok(b->sync, saveslot_sync_sign_in(b->sync, &pairing, SAVESLOT_GUEST_MERGE));
    sync_ok(b);
    expect_everything(b, 501);
}

static void start_afresh(struct device *device)
{
    ok(device->sync, saveslot_sync_sign_in(device->sync, NULL, SAVESLOT_GUEST_ASK));
    sync_ok(device);
}

static void join(struct device *device, struct device *other)
{
    saveslot_credentials pairing = {.pairing_code = pairing_code_of(other)};
    ok(device->sync, saveslot_sync_sign_in(device->sync, &pairing, SAVESLOT_GUEST_MERGE));
    sync_ok(device);
    sync_ok(other);
}

static void lose_player(struct device *device)
{
    expect(call(player_of(device), "DELETE /v1/me"), 204);
}

/* Their player is lost, both start afresh, and then they become one player again. */
static void gather_after_loss(struct device *one, struct device *other, bool is_reversed)
{
    lose_player(one);
    go_online(one);
    start_afresh(is_reversed ? other : one);
    start_afresh(is_reversed ? one : other);
    join(one, other);
}

TEST_EACH(what_waited_in_a_copied_store_counts_once_after_its_player_is_lost, copyings)
{
    struct device *a = dungeon();
    add(a, "coins", 1);
    sync_ok(a);
    go_offline(a);
    add(a, "coins", 100);
    save(a->sync, "a", "which puts the update on disk");
    if (!copyings[row].is_running)
        device_shut(a);
    struct device *b = copy_of(a);
    if (!copyings[row].is_running)
        device_open(a);
    add(a, "coins", 100);
    add(b, "coins", 10);
    sync_ok(b);
    gather_after_loss(a, b, copyings[row].copy_goes_first);
    expect_total(a, "coins", 211);
}

TEST_EACH(an_update_that_only_another_device_saw_arrive_counts_once_after_a_loss, both_ways)
{
    struct device *a = dungeon(), *b = device_beside(a, "b");
    add(a, "coins", 100);
    sync_ok(a);
    proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "/v1/progress ");
    add(a, "coins", -30);
    expect_flush(a, SAVESLOT_OFFLINE);
    go_offline(a);
    add(b, "coins", -1);
    flush_ok(b);
    gather_after_loss(a, b, both_ways[row]);
    expect_total(a, "coins", 69);
}

TEST(a_device_that_only_saw_the_progress_can_bring_it_back_through_two_losses)
{
    struct device *a = dungeon(), *b = device_beside(a, "b");
    add(a, "coins", 100);
    flush_ok(a);
    sync_ok(b);
    for (int loss = 1; loss <= 2; loss++) {
        lose_player(b);
        start_afresh(b);
        add(b, "coins", 1);
        sync_ok(b);
    }
    start_afresh(a);
    join(a, b);
    expect_total(a, "coins", 102);
}

TEST(erasing_one_devices_new_guest_doubles_nothing_for_the_others)
{
    struct device *a = dungeon(), *b = device_beside(a, "b");
    add(b, "coins", 100);
    sync_ok(b);
    sync_ok(a);
    lose_player(a);
    start_afresh(a);
    start_afresh(b);
    lose_player(a);
    add(b, "coins", 1);
    sync_ok(b);
    sync_ok(b);
    expect_total(b, "coins", 101);
}

TEST(the_best_of_two_lost_guests_stays_a_best)
{
    struct device *a = dungeon(), *b = device_new(.game = a->options.game);
    for (int i = 0; i < 2; i++) {
        struct device *device = i ? b : a;
        ok(device->sync,
           saveslot_sync_update_stat(device->sync, "best", NULL, SAVESLOT_MAX, 5 + i));
        flush_ok(device);
        lose_player(device);
        start_afresh(device);
    }
    join(a, b);
    expect_total(a, "best", 6);
}

TEST(an_offer_that_still_waits_when_the_player_is_lost_again_counts_once)
{
    struct device *a = dungeon();
    add(a, "kills", 1);
    sync_ok(a);
    proxy_set(a->proxy, .mishap = LOSE_REQUEST, .only = "/v1/progress ");
    for (int loss = 0; loss < 2; loss++) {
        expect(call(player_of(a), "DELETE /v1/me"), 204);
        ok(a->sync, saveslot_sync_sign_in(a->sync, NULL, SAVESLOT_GUEST_ASK));
    }
    go_online(a);
    sync_ok(a);
    expect_total(a, "kills", 1);
}

TEST(an_unlock_that_is_not_defined_yet_waits_and_blocks_nothing)
{
    struct device *a = dungeon();
    ok(a->sync, saveslot_sync_unlock(a->sync, "dlc"));
    add(a, "kills", 1);
    sync_ok(a);
    expect_total(a, "kills", 1);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "dlc"));
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_REFUSED), "dlc:not_defined");
    define(a, "{'achievements': {'dlc': {}}}");
    struct reply list = expect(call(player_of(a), "GET /v1/achievements"), 200);
    ck_assert(json_is_string(json_at(list.json, "achievements.0.unlocked_at")));
}

/* A device whose clocks the test moves. */
struct clocks {
    int64_t wall_ms, monotonic_ms;
};

static int64_t read_wall(void *user)
{
    return ((struct clocks *)user)->wall_ms;
}

static int64_t read_monotonic(void *user)
{
    return ((struct clocks *)user)->monotonic_ms;
}

static void use_clocks(struct device *device, struct clocks *clocks)
{
    device->options.no_threads = true;
    device->options.host =
        (saveslot_host){.user = clocks, .wall_ms = read_wall, .monotonic_ms = read_monotonic};
    device_restart(device);
}

static void pick_chapter(struct device *device, int chapter)
{
    ok(device->sync,
       saveslot_sync_update_stat(device->sync, "chapter", NULL, SAVESLOT_SET, chapter));
    ok(device->sync,
       saveslot_sync_set_setting(device->sync, "chapter", textf("%d", chapter), false));
}

static void expect_chapter(struct device *device, int chapter)
{
    sync_ok(device);
    expect_total(device, "chapter", chapter);
    ck_assert_str_eq(saveslot_sync_setting(device->sync, "chapter", ""), textf("%d", chapter));
}

#define DAY_MS INT64_C(86400000)

TEST(the_later_choice_wins_whatever_the_devices_clocks_say)
{
    static struct clocks clocks = {.wall_ms = 30000 * DAY_MS};
    struct device *a = dungeon(), *b = device_beside(a, "b");
    use_clocks(b, &clocks);
    sync_ok(b);
    pick_chapter(b, 3);
    sleep_ms(5);
    pick_chapter(a, 9);
    flush_ok(a);
    clocks = (struct clocks){.wall_ms = DAY_MS, .monotonic_ms = DAY_MS};
    expect_chapter(b, 9);

    pick_chapter(b, 4);
    device_shut(b);
    clocks = (struct clocks){.wall_ms = 9 * DAY_MS};
    device_open(b);
    expect_chapter(b, 4);
}

TEST(points_from_days_ago_count_on_no_daily_board)
{
    static struct clocks clocks;
    struct device *a = dungeon();
    use_clocks(a, &clocks);
    define(a, "{'leaderboards': {'ever': {'stat': 'kills'}, 'daily': {'stat': 'kills', 'reset': "
              "'daily'}}}");
    add(a, "kills", 7);
    device_shut(a);
    clocks.wall_ms += 3 * DAY_MS;
    device_open(a);
    add(a, "kills", 2);
    flush_ok(a);
    expect_json(call(player_of(a), "GET /v1/leaderboards/ever"), 200, "{'me': {'value': 9}}");
    expect_json(call(player_of(a), "GET /v1/leaderboards/daily"), 200, "{'me': {'value': 2}}");
}

TEST(a_target_reached_offline_is_announced_at_once_and_only_once)
{
    struct device *a = dungeon();
    define(a, "{'achievements': {'rich': {'when': [{'stat': 'gold', 'at_least': 10}]},"
              " 'secret': {'hidden': true, 'when': [{'stat': 'gold', 'at_least': 10}]}}}");
    sync_ok(a);
    go_offline(a);
    add(a, "gold", 9);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_UNLOCKED), "");
    add(a, "gold", 1);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_UNLOCKED), "rich:");
    add(a, "gold", -10);
    device_restart(a);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "rich"));
    go_online(a);
    sync_ok(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_UNLOCKED), "secret:");
    ck_assert(saveslot_sync_is_unlocked(a->sync, "rich"));
}

static const char *const brief_conditions[] = {
    "'hidden': true, 'when': [{'stat': 'gold', 'at_least': 10}]",
    "'hidden': true, 'when': [{'stat': 'gold', 'scope': 'elf', 'at_least': 10}]",
    "'when': [{'stat': 'gold', 'at_least': 10, 'at_most': 20}]",
    "'when': [{'stat': 'kills', 'at_least': 2}, {'stat': 'deaths', 'at_most': 0}]",
    "'when': [{'stat': 'gold', 'at_least': 10}, {'stat': 'kills', 'at_least': 1}]"};

TEST_EACH(conditions_that_held_for_a_moment_offline_earn_their_achievement, brief_conditions)
{
    struct device *a = dungeon();
    define(a, textf("{'achievements': {'earned': {%s}, 'never': {'when': [{'stat': 'kills',"
                    " 'at_least': 3}, {'stat': 'deaths', 'at_most': 0}]}}}",
                    brief_conditions[row]));
    sync_ok(a);
    go_offline(a);
    add(a, "deaths", 0);
    add(a, "kills", 1);
    ok(a->sync, saveslot_sync_update_stat(a->sync, "gold", "elf", SAVESLOT_ADD, 10));
    ok(a->sync, saveslot_sync_update_stat(a->sync, "gold", "elf", SAVESLOT_ADD, -1));
    add(a, "kills", 1);
    add(a, "deaths", 1);
    add(a, "kills", 1);
    go_online(a);
    sync_ok(a);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_UNLOCKED), "earned:");
    expect_total(a, "kills", 3);
}

TEST(an_achievement_is_earned_though_the_server_stops_the_stat_at_its_bound)
{
    struct device *a = dungeon();
    define(a, "{'stats': {'fame': {'max': 10}},"
              " 'achievements': {'famous': {'when': [{'stat': 'fame', 'at_least': 10}]}}}");
    sync_ok(a);
    go_offline(a);
    for (int i = 0; i < 15; i++)
        add(a, "fame", 1);
    device_restart(a);
    add(a, "fame", -3);
    go_online(a);
    sync_ok(a);
    expect_total(a, "fame", 7);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "famous"));
}

TEST(a_peak_that_no_device_saw_is_not_announced)
{
    struct device *a = dungeon(), *b = device_beside(a, "b");
    define(a, "{'achievements': {'rich': {'when': [{'stat': 'gold', 'at_least': 100}]}}}");
    sync_ok(b);
    go_offline(b);
    device_restart(b);
    add(b, "gold", 60);
    add(b, "gold", -60);
    expect_flush(b, SAVESLOT_OFFLINE);
    add(a, "gold", 50);
    flush_ok(a);
    go_online(b);
    sync_ok(b);
    expect_total(b, "gold", 50);
    ck_assert_str_eq(events(b->sync, SAVESLOT_EVENT_UNLOCKED), "");
}

TEST(a_backlog_of_achievements_shares_one_request)
{
    struct device *a = dungeon();
    const char *achievements = "";
    for (int i = 1; i <= 20; i++)
        achievements = textf("%s%s'a%d': {'when': [{'stat': 'gold', 'at_least': %d}]}",
                             achievements, i > 1 ? ", " : "", i, i);
    define(a, textf("{'achievements': {%s}}", achievements));
    sync_ok(a);
    go_offline(a);
    for (int i = 1; i <= 20; i++)
        add(a, "gold", 1);
    ck_assert_int_eq(proxy_count(a->proxy, "/v1/progress "), 0);
    go_online(a);
    flush_ok(a);
    ck_assert_int_eq(proxy_count(a->proxy, "/v1/progress "), 1);
    json_t *listed = json_at(call(player_of(a), "GET /v1/achievements").json, "achievements");
    for (size_t i = 0; i < 20; i++)
        ck_assert(json_is_string(json_object_get(json_array_get(listed, i), "unlocked_at")));
}

TEST(a_total_and_a_default_follow_the_games_rules_offline)
{
    struct device *a = dungeon();
    define(a, "{'stats': {'depth': {'total': 'max'}, 'potions': {'default': 3}}}");
    sync_ok(a);
    go_offline(a);
    ok(a->sync, saveslot_sync_update_stat(a->sync, "depth", "elf", SAVESLOT_ADD, 4));
    ok(a->sync, saveslot_sync_update_stat(a->sync, "depth", "monk", SAVESLOT_ADD, 5));
    ck_assert(saveslot_sync_stat(a->sync, "potions", NULL) == 3);
    ck_assert(saveslot_sync_stat(a->sync, "potions", "elf") == 3);
    ok(a->sync, saveslot_sync_update_stat(a->sync, "potions", "elf", SAVESLOT_ADD, -1));
    ck_assert(saveslot_sync_stat(a->sync, "depth", NULL) == 5);
    ck_assert(saveslot_sync_stat(a->sync, "potions", "elf") == 2);
}

TEST(a_banned_player_still_gets_a_client_to_erase_their_data)
{
    struct device *a = dungeon();
    sync_ok(a);
    const char *player =
        textf("/v1/admin/games/%s/players/%s", a->options.game, state_of(a->sync).player_id);
    expect(call(admin(a->server), textf("PATCH %s", player), .json = "{'banned': true}"), 200);
    sql(a->server, textf("DELETE FROM tokens WHERE player_id = '%s'", state_of(a->sync).player_id));
    saveslot_client *client;
    ok(a->sync, saveslot_sync_client(a->sync, &client));
    ck_assert_int_eq(saveslot_erase_player(client), SAVESLOT_OK);
    saveslot_close(client);
    expect(call(admin(a->server), textf("GET %s", player)), 404);
}

TEST(a_decimal_comma_changes_no_number)
{
    const char *locales = temp_folder();
    expect_exit(run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", textf("%s/comma", locales)), 0);
    setenv("LOCPATH", locales, 1);
    struct device *a = dungeon(), *b = device_beside(a, "b");
    device_shut(a);
    device_shut(b);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    ck_assert_str_eq(textf("%.1f", 1.5), "1,5");
    device_open(a);
    device_open(b);
    add(a, "distance", 1.5);
    ok(a->sync, write_text(a->sync, "a", "x", .progress = 0.1, .meta = "{\"speed\":0.1}"));
    flush_ok(a);
    sync_ok(b);
    device_restart(b);
    expect_total(b, "distance", 1.5);
    ck_assert(load(b->sync, "a").info.progress == 0.1);
}
