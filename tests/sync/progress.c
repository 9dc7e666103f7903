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
    struct device *a = dungeon(), *b = device_beside(a, "b");
    struct server *node = server_start_node();
    proxy_set_server(a->proxy, node->port);
    proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "/v1/progress");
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
    ck_assert_int_lt(proxy_count(a->proxy, "/v1/progress"), 30);
}

TEST(names_work_with_outer_spaces_and_slashes)
{
    struct device *a = dungeon();
    ok(a->sync, saveslot_sync_update_stat(a->sync, " km/h ", " a\"b ", SAVESLOT_ADD, 2));
    ok(a->sync, saveslot_sync_unlock(a->sync, "first "));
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
    ok(a->sync, saveslot_sync_unlock(a->sync, "no-such"));
    ok(a->sync, saveslot_sync_unlock(a->sync, "first"));
    for (int i = 0; i < 8; i++)
        add(a, "gold", 1);
    save(a->sync, "a", "with the progress");
    go_online(a);
    flush_ok(a);
    expect_total(a, "kills", 298 * 400);
    expect_total(a, "gold", 5);
    ck_assert(saveslot_sync_is_unlocked(a->sync, "first") &&
              !saveslot_sync_is_unlocked(a->sync, "no-such"));
    ck_assert_str_eq(history(a, "a"), "with the progress");
    const char *refused = events(a->sync, SAVESLOT_EVENT_REFUSED);
    ck_assert(strstr(refused, "kills:") && strstr(refused, "no-such:") && strstr(refused, "gold:"));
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
        proxy_set(a->proxy, .mishap = LOSE_REPLY, .only = "/v1/progress");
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

TEST(two_copies_of_one_store_both_count)
{
    struct device *a = dungeon(), *b = device_new(.game = a->options.game);
    add(a, "kills", 1);
    play(a, "a", "one");
    device_shut(a);
    device_shut(b);
    file_write(textf("%s/saves.db", b->options.folder),
               file_read(textf("%s/saves.db", a->options.folder)));
    device_open(a);
    device_open(b);
    for (int i = 0; i < 6; i++) {
        add(i % 2 ? a : b, "kills", 1);
        play(i % 2 ? a : b, "a", textf("%d", i));
    }
    expect_total(a, "kills", 7);
    ck_assert_str_eq(history(a, "a"), "5,4,3,2,1,0,one");
}

TEST(a_batch_whose_key_another_copy_has_used_is_sent_under_a_new_one)
{
    struct device *a = dungeon();
    sync_ok(a);
    proxy_set(a->proxy, .mishap = LOSE_REQUEST, .only = "POST /v1/progress");
    add(a, "kills", 100);
    expect_flush(a, SAVESLOT_OFFLINE);
    device_shut(a);
    proxy_set(a->proxy, .mishap = ANSWER, .only = "POST /v1/progress", .times = 1,
              .answer = "422 No\r\nContent-Type: application/problem+json\r\n\r\n"
                        "{\"status\":422,\"code\":\"key_reused\",\"detail\":\"Used.\"}");
    device_open(a);
    flush_ok(a);
    expect_total(a, "kills", 100);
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
