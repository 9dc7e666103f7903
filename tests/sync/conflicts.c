/* Two or three devices, and what each did without knowing of the others. */
#include "tests/sync/devices.h"

#include <signal.h>

struct pair {
    struct device *a, *b;
};

/* Both hold "start" in slot "a", and have loaded it. */
static struct pair in_step(saveslot_sync_options options, bool permadeath)
{
    options.device = "PC";
    struct pair pair = {.a = device_new_on(shared_server(), options)};
    pair.b = device_beside(pair.a, "Deck");
    ok(pair.a->sync, write_text(pair.a->sync, "a", "start", .permadeath = permadeath));
    flush_ok(pair.a);
    sync_ok(pair.b);
    expect_load(pair.b->sync, "a", "start");
    return pair;
}

/* The head is "by a", and b's own side is "by b". */
static struct pair in_conflict(void)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    play(pair.a, "a", "by a");
    ok(pair.b->sync, write_text(pair.b->sync, "a", "by b", .label = "Cave", .playtime = 60));
    sync_ok(pair.b);
    sync_ok(pair.a);
    return pair;
}

static void expect_agreement(struct pair pair, const char *text)
{
    struct device *devices[] = {pair.a, pair.b};
    for (int i = 0; i < 3; i++)
        sync_ok(devices[i % 2]);
    for (int i = 0; i < 2; i++) {
        expect_load(devices[i]->sync, "a", text);
        ck_assert_str_eq(side_texts(devices[i]->sync, "a"), "");
    }
}

TEST(both_devices_get_all_that_a_chooser_needs_and_keep_it_offline)
{
    struct pair pair = in_conflict();
    ck_assert_str_eq(events(pair.b->sync, SAVESLOT_EVENT_CONFLICT), "a:");
    ck_assert_str_eq(side_texts(pair.b->sync, "a"), "by b,by a,(was start)");
    go_offline(pair.a);
    device_restart(pair.a);
    ck_assert_str_eq(events(pair.a->sync, SAVESLOT_EVENT_CONFLICT), "a:");
    ck_assert_str_eq(side_texts(pair.a->sync, "a"), "by a,by b,(was start)");
    ck_assert(load(pair.a->sync, "a").info.conflict);

    saveslot_sync_infos *sides;
    ok(pair.a->sync, saveslot_sync_sides(pair.a->sync, "a", &sides));
    ck_assert(sides->items[0].mine && !sides->items[1].mine && sides->items[1].playtime == 60);
    ck_assert_str_eq(sides->items[1].device, "Deck");
    ck_assert_str_eq(sides->items[1].label, "Cave");
    saveslot_free(sides);
}

static const struct {
    bool by_a;
    const char *text;
} choices[] = {
    {true, "by a"}, {true, "by b"}, {false, "by a"}, {false, "by b"}, {false, "(was start)"}};

TEST_EACH(either_device_can_choose_any_side_and_the_loser_stays_in_history, choices)
{
    struct pair pair = in_conflict();
    choose(choices[row].by_a ? pair.a->sync : pair.b->sync, "a", choices[row].text);
    expect_agreement(pair, *choices[row].text == '(' ? "start" : choices[row].text);
    ck_assert_ptr_nonnull(strstr(history(pair.a, "a"), "by b,by a,start"));
}

/* Two new games in one slot, of which the server has heard nothing. */
static struct pair in_unsent_conflict(saveslot_policy policy)
{
    struct pair pair = {.a = device_new(.on_conflict = policy)};
    pair.b = device_beside(pair.a, "Deck");
    go_offline(pair.a);
    device_shut(pair.a);
    saveslot_sync *sync =
        open_store(.folder = pair.a->options.folder, .game = pair.a->options.game);
    ok(sync, write_text(sync, "a", "old", .new_game = true, .playtime = 1));
    ok(sync, write_text(sync, "a", "new", .new_game = true, .keep_both = true, .playtime = 2));
    saveslot_sync_close(sync);
    device_open(pair.a);
    return pair;
}

static const struct {
    saveslot_policy policy;
    const char *text;
} unsent_choices[] = {
    {SAVESLOT_KEEP_BOTH, "new"}, {SAVESLOT_KEEP_BOTH, "old"}, {SAVESLOT_HIGHER_PLAYTIME, "old"}};

TEST_EACH(a_choice_between_unsent_saves_holds, unsent_choices)
{
    struct pair pair = in_unsent_conflict(unsent_choices[row].policy);
    choose(pair.a->sync, "a", unsent_choices[row].text);
    go_online(pair.a);
    expect_agreement(pair, unsent_choices[row].text);
    ck_assert_ptr_nonnull(strstr(history(pair.a, "a"), "new,old"));
}

TEST(a_deletion_of_two_unsent_saves_holds)
{
    struct pair pair = in_unsent_conflict(SAVESLOT_KEEP_BOTH);
    ck_assert_str_eq(side_texts(pair.a->sync, "a"), "new,old");
    ok(pair.a->sync, saveslot_sync_delete(pair.a->sync, "a"));
    go_online(pair.a);
    expect_agreement(pair, "no_save");
}

TEST(a_choice_holds_when_only_one_side_had_been_sent)
{
    struct pair pair = in_unsent_conflict(SAVESLOT_KEEP_BOTH);
    proxy_set(pair.a->proxy, .mishap = LOSE_REQUEST, .only = "POST /v1/slots", .after = 1);
    expect_flush(pair.a, SAVESLOT_OFFLINE);
    ck_assert_str_eq(history(pair.a, "a"), "old");
    choose(pair.a->sync, "a", "new");
    go_online(pair.a);
    expect_agreement(pair, "new");
}

TEST(a_side_that_lost_and_is_refused_stops_waiting)
{
    struct device *a = device_new(.game = new_game("{'limits': {'file_bytes': 1000}}"));
    save(a->sync, "a", text_repeat("x", 1001));
    ok(a->sync, write_text(a->sync, "a", "fits", .new_game = true, .keep_both = true));
    expect_flush(a, SAVESLOT_REFUSED);
    choose(a->sync, "a", "fits");
    saveslot_sync_flush(a->sync, PATIENCE_MS);
    flush_ok(a);
    ck_assert_int_eq(state_of(a->sync).pending_saves, 0);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "fits");
}

TEST(a_choice_does_not_replace_a_save_that_was_no_part_of_it)
{
    struct pair pair = in_unsent_conflict(SAVESLOT_HIGHER_PLAYTIME);
    choose(pair.a->sync, "a", "new");
    expect(
        call(player_of(pair.b), "PUT /v1/slots/a?format=2&playtime=1", .text = "a newer build's"),
        201);
    go_online(pair.a);
    sync_ok(pair.a);
    expect_text(call(player_of(pair.b), "GET /v1/slots/a"), "a newer build's");
}

TEST(a_refused_merge_still_settles_the_conflict_through_the_next_save)
{
    struct pair pair = in_conflict();
    proxy_set(pair.b->proxy, .mishap = ANSWER, .only = "POST /v1/slots",
              .answer = "413 Full\r\nContent-Type: application/problem+json\r\n\r\n"
                        "{\"status\":413,\"code\":\"quota_exceeded\",\"detail\":\"No room.\"}");
    side_texts(pair.b->sync, "a");
    ok(pair.b->sync, write_text(pair.b->sync, "a", "merged", .resolve = true));
    expect_flush(pair.b, SAVESLOT_REFUSED);
    save(pair.b->sync, "a", "smaller");
    go_online(pair.b);
    flush_ok(pair.b);
    expect_agreement(pair, "smaller");
}

TEST(autosaves_during_a_conflict_neither_pile_up_nor_nag)
{
    struct pair pair = in_conflict();
    events(pair.b->sync, SAVESLOT_EVENT_CONFLICT);
    play(pair.b, "a", "b 2");
    play(pair.a, "a", "a 2");
    play(pair.b, "a", "b 3");
    ck_assert_str_eq(events(pair.b->sync, SAVESLOT_EVENT_CONFLICT), "");
    go_offline(pair.b);
    save(pair.b->sync, "a", "b 4");
    ck_assert_str_eq(side_texts(pair.b->sync, "a"), "b 4,a 2,(was start)");
    choose(pair.b->sync, "a", "b 4");
    save(pair.b->sync, "a", "b 5");
    go_online(pair.b);
    expect_agreement(pair, "b 5");
}

TEST(a_device_whose_side_was_chosen_elsewhere_plays_on)
{
    struct pair pair = in_conflict();
    choose(pair.a->sync, "a", "by b");
    flush_ok(pair.a);
    sync_ok(pair.b);
    save(pair.b->sync, "a", "b 2");
    expect_agreement(pair, "b 2");
}

TEST(a_merge_settles_only_the_sides_that_the_game_has_seen)
{
    struct pair pair = in_conflict();
    side_texts(pair.a->sync, "a");
    play(pair.b, "a", "b 2");
    sync_ok(pair.a);
    expect_status(pair.a->sync, write_text(pair.a->sync, "a", "merged", .resolve = true),
                  SAVESLOT_CONFLICT);
    side_texts(pair.a->sync, "a");
    ok(pair.a->sync, write_text(pair.a->sync, "a", "merged", .resolve = true));
    expect_agreement(pair, "merged");
}

TEST(a_save_continues_what_was_loaded_not_what_arrived_since)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    play(pair.a, "a", "by a");
    sync_ok(pair.b);
    save(pair.b->sync, "a", "by b");
    flush_ok(pair.b);
    ck_assert_str_eq(side_texts(pair.b->sync, "a"), "by b,by a,(was start)");
}

TEST(a_save_can_name_what_it_continues_across_runs)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    int64_t start = load(pair.b->sync, "a").info.id;
    play(pair.a, "a", "by a");
    device_restart(pair.b);
    sync_ok(pair.b);
    expect_load(pair.b->sync, "a", "by a");
    ok(pair.b->sync, write_text(pair.b->sync, "a", "by b", .continues = start));
    flush_ok(pair.b);
    ck_assert_str_eq(side_texts(pair.b->sync, "a"), "by b,by a,(was start)");
}

static const struct {
    const char *text;
    saveslot_policy policy;
} blanks[] = {{"blank", SAVESLOT_REJECT}, {"", SAVESLOT_KEEP_BOTH}, {"blank", SAVESLOT_OVERWRITE}};

TEST_EACH(a_fresh_installs_blank_save_never_replaces_the_real_one, blanks)
{
    struct device *a = device_new(.on_conflict = blanks[row].policy);
    play(a, "a", "long game");
    struct device *b = device_beside(a, "b");
    go_offline(b);
    expect_load(b->sync, "a", "not_synced");
    save(b->sync, "a", blanks[row].text);
    go_online(b);
    sync_ok(b);
    ck_assert_str_eq(events(b->sync, SAVESLOT_EVENT_CONFLICT), "a:");
    save(b->sync, "a", "blank, a minute on");
    sync_ok(b);
    expect_text(call(player_of(a), "GET /v1/slots/a"), "long game");
    choose(b->sync, "a", "long game");
    expect_agreement((struct pair){a, b}, "long game");
}

TEST(a_save_that_was_killed_before_it_synced_is_not_overwritten)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    device_shut(pair.a);
    proxy_set(pair.a->proxy, .mishap = LOSE_REQUEST);
    expect_exit(process_wait(game_start(pair.a, "save-and-die", "by a")), 128 + SIGKILL);
    play(pair.b, "a", "by b");
    go_online(pair.a);
    device_open(pair.a);
    sync_ok(pair.a);
    ck_assert_str_eq(side_texts(pair.a->sync, "a"), "by a,by b,(was start)");
}

TEST(the_longer_game_wins_if_the_game_says_so)
{
    struct pair pair =
        in_step((saveslot_sync_options){.on_conflict = SAVESLOT_HIGHER_PLAYTIME}, false);
    ok(pair.a->sync, write_text(pair.a->sync, "a", "long", .playtime = 90));
    flush_ok(pair.a);
    ok(pair.b->sync, write_text(pair.b->sync, "a", "short", .playtime = 10));
    expect_agreement(pair, "long");
    ck_assert_str_eq(history(pair.a, "a"), "short,long,start");
}

static const saveslot_policy policies[] = {SAVESLOT_KEEP_BOTH, SAVESLOT_OVERWRITE};

TEST_EACH(an_old_build_cannot_overwrite_a_newer_save, policies)
{
    struct pair pair = in_step((saveslot_sync_options){.on_conflict = policies[row]}, false);
    expect(call(player_of(pair.a), "PUT /v1/slots/a?format=2&on_conflict=overwrite", .text = "new"),
           200);
    save(pair.b->sync, "a", "old");
    flush_ok(pair.b);
    ck_assert_str_eq(side_texts(pair.b->sync, "a"), "old,new,(was start)");
    sync_ok(pair.a);
    expect_load(pair.a->sync, "a", "incompatible");
}

TEST(a_deleted_save_stays_deleted_and_an_edit_of_it_is_a_conflict)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    struct device *c = device_beside(pair.a, "c");
    sync_ok(c);
    go_offline(c);
    load(c->sync, "a");
    save(c->sync, "a", "edit");

    ok(pair.a->sync, saveslot_sync_delete(pair.a->sync, "a"));
    expect_agreement(pair, "no_save");
    ck_assert_str_eq(slot_names(pair.b->sync), "");
    save(pair.a->sync, "a", "new game");
    expect_agreement(pair, "new game");
    go_online(c);
    sync_ok(c);
    ck_assert_str_eq(side_texts(c->sync, "a"), "edit,new game,(was start)");
}

static const struct {
    bool by_a;
    const char *side, *result;
} endings[] = {{true, "(deleted)", "no_save"},
               {true, "edit", "edit"},
               {false, "(deleted)", "no_save"},
               {false, "edit", "edit"}};

TEST_EACH(a_deletion_and_an_edit_are_sides_like_any_other, endings)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    ok(pair.a->sync, saveslot_sync_delete(pair.a->sync, "a"));
    flush_ok(pair.a);
    save(pair.b->sync, "a", "edit");
    flush_ok(pair.b);
    sync_ok(pair.a);
    ck_assert_str_eq(slot_names(pair.a->sync), "a");
    choose(endings[row].by_a ? pair.a->sync : pair.b->sync, "a", endings[row].side);
    expect_agreement(pair, endings[row].result);
}

TEST(a_deletion_gives_way_to_a_save_that_it_had_not_seen)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    play(pair.a, "a", "newer");
    ok(pair.b->sync, saveslot_sync_delete(pair.b->sync, "a"));
    flush_ok(pair.b);
    ck_assert_str_eq(events(pair.b->sync, SAVESLOT_EVENT_REFUSED), "a:stale_base");
    expect_agreement(pair, "newer");
    ok(pair.b->sync, saveslot_sync_delete(pair.b->sync, "a"));
    expect_agreement(pair, "no_save");
}

TEST(a_save_that_arrived_unseen_survives_a_deletion_or_a_new_game_until_it_is_listed)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    play(pair.a, "a", "newer");
    sync_ok(pair.b);
    ok(pair.b->sync, saveslot_sync_delete(pair.b->sync, "a"));
    expect_agreement(pair, "newer");

    play(pair.a, "a", "newest");
    sync_ok(pair.b);
    ok(pair.b->sync, write_text(pair.b->sync, "a", "new game", .replace = true));
    flush_ok(pair.b);
    choose(pair.b->sync, "a", "newest");
    expect_agreement(pair, "newest");

    play(pair.a, "a", "last");
    sync_ok(pair.b);
    ck_assert_str_eq(slot_names(pair.b->sync), "a");
    ok(pair.b->sync, saveslot_sync_delete(pair.b->sync, "a"));
    expect_agreement(pair, "no_save");
}

static const bool is_next_run[] = {false, true};

TEST_EACH(a_death_ends_the_run_that_was_played_and_no_other, is_next_run)
{
    struct pair pair = in_step((saveslot_sync_options){0}, true);
    ok(pair.a->sync,
       write_text(pair.a->sync, "a", "later", .permadeath = true, .replace = is_next_run[row]));
    flush_ok(pair.a);
    sync_ok(pair.b);
    ck_assert_str_eq(slot_names(pair.b->sync), "a");
    ok(pair.b->sync, saveslot_sync_delete(pair.b->sync, "a"));
    expect_agreement(pair, is_next_run[row] ? "later" : "no_save");
}

/* The head is a's "theirs", and b's own side is a run that began without knowing of it. */
static struct pair two_games(bool is_theirs_a_run)
{
    struct pair pair = {.a = device_new(0)};
    pair.b = device_beside(pair.a, "b");
    load(pair.b->sync, "a");
    ok(pair.a->sync, write_text(pair.a->sync, "a", "theirs", .permadeath = is_theirs_a_run));
    flush_ok(pair.a);
    ok(pair.b->sync, write_text(pair.b->sync, "a", "run", .permadeath = true));
    flush_ok(pair.b);
    ck_assert_str_eq(side_texts(pair.b->sync, "a"), "run,theirs");
    return pair;
}

static const bool is_theirs_a_run[] = {false, true};

TEST_EACH(a_run_that_is_chosen_outlives_the_game_that_lost, is_theirs_a_run)
{
    struct pair pair = two_games(is_theirs_a_run[row]);
    choose(pair.b->sync, "a", "run");
    flush_ok(pair.b);
    ok(pair.a->sync, saveslot_sync_delete(pair.a->sync, "a"));
    saveslot_sync_flush(pair.a->sync, PATIENCE_MS);
    expect_agreement(pair, "run");
    ck_assert(load(pair.a->sync, "a").info.permadeath);
    ck_assert_str_eq(slot_names(pair.b->sync), "a");
}

TEST_EACH(a_death_spares_the_other_game_in_a_conflict, is_theirs_a_run)
{
    struct pair pair = two_games(is_theirs_a_run[row]);
    ok(pair.b->sync, saveslot_sync_delete(pair.b->sync, "a"));
    flush_ok(pair.b);
    ck_assert_ptr_nonnull(strstr(history(pair.a, "a"), "theirs"));
    expect_text(call(player_of(pair.a), "GET /v1/slots/a"), "theirs");
    expect_load(pair.b->sync, "a", "theirs");
    ck_assert_str_eq(events(pair.b->sync, SAVESLOT_EVENT_REFUSED), "");
    expect_agreement(pair, "theirs");
}

TEST(two_runs_in_a_conflict_die_one_by_one)
{
    struct pair pair = two_games(true);
    ok(pair.a->sync, saveslot_sync_delete(pair.a->sync, "a"));
    flush_ok(pair.a);
    sync_ok(pair.b);
    expect_load(pair.b->sync, "a", "run");
    ok(pair.b->sync, saveslot_sync_delete(pair.b->sync, "a"));
    flush_ok(pair.b);
    expect_agreement(pair, "no_save");
}

TEST(an_offline_copy_cannot_undo_a_death)
{
    struct pair pair = in_step((saveslot_sync_options){0}, true);
    play(pair.a, "a", "deeper");
    ok(pair.a->sync, saveslot_sync_delete(pair.a->sync, "a"));
    flush_ok(pair.a);
    for (int i = 0; i < 2; i++) {
        save(pair.b->sync, "a", "still alive");
        flush_ok(pair.b);
        ck_assert_str_eq(events(pair.b->sync, SAVESLOT_EVENT_REFUSED), "a:slot_purged");
    }
    expect_agreement(pair, "no_save");
    ck_assert_str_eq(slot_names(pair.b->sync), "");
    ok(pair.b->sync, write_text(pair.b->sync, "a", "next run", .permadeath = true));
    expect_agreement(pair, "next run");
    ok(pair.a->sync, write_text(pair.a->sync, "a", "a calm game", .replace = true));
    expect_agreement(pair, "a calm game");
    ck_assert(!load(pair.b->sync, "a").info.permadeath);
}

TEST(a_save_in_a_purged_slot_is_kept_under_a_new_name)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    expect(call(player_of(pair.a), "DELETE /v1/slots/a?base=1&purge=true"), 204);
    save(pair.b->sync, "a", "edit");
    flush_ok(pair.b);
    ck_assert_str_eq(events(pair.b->sync, SAVESLOT_EVENT_REFUSED), "a:slot_purged");
    expect_agreement(pair, "no_save");
    expect_load(pair.a->sync, "a (recovered)", "edit");
}

static const char *const after_restore[] = {NULL, "another 8"};

TEST_EACH(a_server_restored_from_a_backup_gets_the_newer_saves_again, after_restore)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    const char *backup = database_copy(shared_server());
    play(pair.a, "a", "8");
    play(pair.a, "a", "9");
    play(pair.a, "late", "only after the backup");
    move_to(pair.a, server_start(.database = backup));
    move_to(pair.b, pair.a->server);
    if (after_restore[row]) {
        play(pair.b, "a", after_restore[row]);
        sync_ok(pair.a);
        ck_assert_str_eq(side_texts(pair.a->sync, "a"), "9,another 8");
        choose(pair.a->sync, "a", "9");
    }
    expect_agreement(pair, "9");
    expect_load(pair.b->sync, "late", "only after the backup");
}

static const char *played_at(struct device *device, size_t side)
{
    saveslot_sync_infos *sides;
    ok(device->sync, saveslot_sync_sides(device->sync, "a", &sides));
    ck_assert_ptr_nonnull(sides->items[side].played_at);
    const char *time = textf("%s", sides->items[side].played_at);
    saveslot_free(sides);
    return time;
}

TEST(each_side_shows_when_it_was_played_not_when_it_was_sent)
{
    struct pair pair = in_step((saveslot_sync_options){0}, false);
    go_offline(pair.b);
    save(pair.b->sync, "a", "on Monday");
    device_shut(pair.b);
    skew_clock(86400);
    play(pair.a, "a", "on Tuesday");
    skew_clock(2LL * 86400);
    device_open(pair.b);
    go_online(pair.b);
    sync_ok(pair.b);
    sync_ok(pair.a);
    const char *monday = played_at(pair.b, 0);
    ck_assert_int_lt(strncmp(monday, played_at(pair.b, 1), sizeof "2000-01-01"), 0);
    ck_assert_str_eq(played_at(pair.a, 1), monday);

    choose(pair.a->sync, "a", "on Monday");
    flush_ok(pair.a);
    ck_assert_str_eq(field(call(player_of(pair.a), "GET /v1/slots/a/versions/head"), "played_at"),
                     monday);
}

static const bool had_met_in_conflict[] = {true, false};

TEST_EACH(a_restored_server_gets_back_a_save_that_its_device_had_left_behind, had_met_in_conflict)
{
    struct device *a = device_new(0);
    sync_ok(a);
    const char *backup = database_copy(shared_server());
    play(a, "a", "first");
    if (!had_met_in_conflict[row])
        go_offline(a);
    ok(a->sync, write_text(a->sync, "a", "second", .new_game = true, .keep_both = true));
    save(a->sync, "a", "second, later");
    saveslot_sync_flush(a->sync, PATIENCE_MS);
    move_to(a, server_start(.database = backup));
    go_online(a);
    sync_ok(a);
    ck_assert_str_eq(side_texts(a->sync, "a"), "second, later,first");
    ck_assert_ptr_nonnull(strstr(history(a, "a"), "first"));
}

TEST(an_accounts_save_that_the_server_has_lost_survives_a_guests_merge)
{
    struct device *a = device_new(0);
    saveslot_credentials ann = {.username = unique_name(), .password = "correct horse"};
    ok(a->sync, saveslot_sync_register(a->sync, ann.username, ann.password, NULL));
    const char *backup = database_copy(shared_server());
    play(a, "a", "Ann's");
    move_to(a, server_start(.database = backup));
    ok(a->sync, saveslot_sync_sign_out(a->sync));
    play(a, "a", "the guest's");
    ok(a->sync, saveslot_sync_sign_in(a->sync, &ann, SAVESLOT_GUEST_MERGE));
    sync_ok(a);
    ck_assert_str_eq(side_texts(a->sync, "a"), "the guest's,Ann's");
}
