/* Guests, accounts, and several players on one device. */
#include "tests/sync/devices.h"

#define PASSWORD "correct horse"

static const char *enrol(struct device *device)
{
    const char *username = textf("Zoé %s", unique_name());
    ok(device->sync, saveslot_sync_register(device->sync, username, PASSWORD, NULL));
    return username;
}

static saveslot_status sign_in(struct device *device, const char *username,
                               saveslot_guest_data data)
{
    saveslot_credentials credentials = {.username = username, .password = PASSWORD};
    return saveslot_sync_sign_in(device->sync, &credentials, data);
}

TEST(a_guest_registers_and_signs_in_elsewhere_or_recovers)
{
    struct device *a = device_new(0), *b = device_new(0), *c = device_new(0);
    play(a, "a", "mine");
    const char *id = unique_name();
    saveslot_account *account;
    ok(a->sync, saveslot_sync_register(a->sync, textf("Zo\xc3\xa9%s", id), PASSWORD, &account));
    ck_assert_str_eq(state_of(a->sync).username, textf("Zo\xc3\xa9%s", id));

    expect_status(b->sync, sign_in(b, "nobody", SAVESLOT_GUEST_ASK), SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_str_eq(saveslot_sync_problem(b->sync)->code, "invalid_credentials");
    ok(b->sync, sign_in(b, textf(" zoe\xcc\x81%s", id), SAVESLOT_GUEST_ASK));
    sync_ok(b);
    expect_load(b->sync, "a", "mine");

    saveslot_credentials reset = {.username = account->player.username,
                                  .password = "a new password",
                                  .recovery_code = account->recovery_codes[0]};
    ok(c->sync, saveslot_sync_sign_in(c->sync, &reset, SAVESLOT_GUEST_ASK));
    ck_assert_str_eq(state_of(c->sync).player_id, account->player.id);
    saveslot_free(account);
}

TEST(a_guests_data_is_never_left_behind_unawares)
{
    struct device *a = device_new(0), *b = device_new(0);
    const char *username = enrol(a);
    save(b->sync, "a", "the guest's");
    expect_status(b->sync, saveslot_sync_sign_out(b->sync), SAVESLOT_INVALID);
    expect_status(b->sync, sign_in(b, username, SAVESLOT_GUEST_ASK), SAVESLOT_REFUSED);
    ck_assert_str_eq(saveslot_sync_problem(b->sync)->code, "guest_has_data");

    ok(b->sync, sign_in(b, username, SAVESLOT_GUEST_KEEP));
    sync_ok(b);
    expect_load(b->sync, "a", "no_save");
    ok(b->sync, saveslot_sync_sign_out(b->sync));
    expect_load(b->sync, "a", "the guest's");
}

static const enum mishap merge_mishaps[] = {PASS, LOSE_REPLY};

TEST_EACH(merging_keeps_both_sets_of_saves, merge_mishaps)
{
    struct device *a = device_new(0), *b = device_new(0);
    play(a, "both", "on the PC");
    const char *username = enrol(a);
    play(b, "both", "on the Deck");
    play(b, "deck", "only here");
    proxy_set(b->proxy, .mishap = merge_mishaps[row], .only = "/v1/sessions", .times = 1);
    expect_status(b->sync, sign_in(b, username, SAVESLOT_GUEST_MERGE),
                  row ? SAVESLOT_OFFLINE : SAVESLOT_OK);
    sync_ok(b);
    ck_assert_str_eq(state_of(b->sync).username, username);
    save(b->sync, "both", "on the Deck, later");
    flush_ok(b);
    sync_ok(a);
    ck_assert_str_eq(side_texts(a->sync, "both"), "on the PC,on the Deck, later");
    expect_load(a->sync, "deck", "only here");
}

static const char *const ways_to_an_account[] = {"an unanswered sign-in", "registering elsewhere"};

TEST_EACH(leaving_a_guest_who_has_become_an_account_leaves_no_way_into_it, ways_to_an_account)
{
    struct device *phone = device_new(0), *shared = device_new(.no_threads = true);
    play(shared, "a", "the first guest's");
    sync_ok(phone);
    saveslot_credentials pairing = {.pairing_code = pairing_code_of(phone)};
    ok(shared->sync, saveslot_sync_sign_in(shared->sync, &pairing, SAVESLOT_GUEST_KEEP));
    sync_ok(shared);
    if (row == 0) {
        const char *username = enrol(device_new(0));
        proxy_set(shared->proxy, .mishap = LOSE_REPLY, .only = "/v1/sessions", .times = 1);
        expect_status(shared->sync, sign_in(shared, username, SAVESLOT_GUEST_MERGE),
                      SAVESLOT_OFFLINE);
        go_offline(shared);
        expect_status(shared->sync, saveslot_sync_sign_out(shared->sync), SAVESLOT_OFFLINE);
        go_online(shared);
    } else {
        enrol(phone);
    }

    ok(shared->sync, saveslot_sync_sign_out(shared->sync));
    expect_load(shared->sync, "a", "the first guest's");
    expect_status(shared->sync, saveslot_sync_sign_out(shared->sync), SAVESLOT_INVALID);
}

TEST(a_restore_from_before_a_merge_leaves_a_guest_who_can_merge_again)
{
    struct device *a = device_new(0), *b = device_new(0);
    play(a, "pc", "the account's");
    const char *username = enrol(a);
    play(b, "deck", "the guest's");
    struct server *restored = server_start(.database = database_copy(shared_server()));
    ok(b->sync, sign_in(b, username, SAVESLOT_GUEST_MERGE));
    sync_ok(b);
    play(b, "deck", "after the merge");

    move_to(a, restored);
    move_to(b, restored);
    sync_ok(b);
    ck_assert(state_of(b->sync).guest);
    expect_load(b->sync, "pc", "the account's");
    ok(b->sync, sign_in(b, username, SAVESLOT_GUEST_MERGE));
    sync_ok(b);
    sync_ok(a);
    ck_assert_str_eq(side_texts(a->sync, "deck"), "the guest's,after the merge");
    expect_load(a->sync, "pc", "the account's");
}

TEST(a_players_unsent_data_waits_for_that_player_alone)
{
    struct device *device = device_new(0), *other = device_new(0);
    const char *p = enrol(device), *q = enrol(other);
    struct caller as_p = player_of(device);
    go_offline(device);
    ok(device->sync, write_text(device->sync, "a", "P's", .queued = true));
    ok(device->sync, saveslot_sync_sign_out(device->sync));
    go_online(device);

    ok(device->sync, sign_in(device, q, SAVESLOT_GUEST_MERGE));
    device_restart(device);
    sync_ok(device);
    ck_assert_str_eq(slot_names(device->sync), "");
    ck_assert_int_eq(state_of(device->sync).pending_saves, 0);
    expect(call(as_p, "GET /v1/slots/a"), 404);

    ok(device->sync, saveslot_sync_sign_out(device->sync));
    save(device->sync, "a", "a guest's, meanwhile");
    ok(device->sync, sign_in(device, p, SAVESLOT_GUEST_MERGE));
    sync_ok(device);
    const char *versions = history(device, "a");
    ck_assert(strstr(versions, "P's") && strstr(versions, "a guest's, meanwhile"));
    ck_assert(load(device->sync, "a").info.conflict);
    expect(call(player_of(other), "GET /v1/slots/a"), 404);
}

TEST(signing_out_ends_the_session)
{
    struct device *a = device_new(0);
    enrol(a);
    struct caller player = player_of(a);
    ok(a->sync, saveslot_sync_sign_out(a->sync));
    expect_json(call(player, "GET /v1/sessions"), 200, "{'sessions': []}");
}

TEST(a_device_that_was_signed_out_elsewhere_keeps_its_saves_until_it_signs_in)
{
    struct device *a = device_new(0);
    const char *username = enrol(a);
    play(a, "a", "one");
    struct caller player = player_of(a);
    const char *session = field(call(player, "GET /v1/sessions"), "sessions.0.id");
    expect(call(player, textf("DELETE /v1/sessions/%s", session)), 204);
    save(a->sync, "a", "two");
    expect_flush(a, SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_str_eq(events(a->sync, SAVESLOT_EVENT_SIGN_IN_NEEDED), ":device_revoked");
    expect_status(a->sync, saveslot_sync_sign_in(a->sync, NULL, 0), SAVESLOT_SIGN_IN_NEEDED);
    ok(a->sync, sign_in(a, username, SAVESLOT_GUEST_ASK));
    flush_ok(a);
    ck_assert_str_eq(history(a, "a"), "two,one");
}

static const bool joins_an_account[] = {false, true};

TEST_EACH(a_signed_out_guests_saves_go_only_to_the_account_that_it_became, joins_an_account)
{
    struct device *phone = device_new(0), *pc = device_beside(phone, "pc");
    const char *bob = enrol(device_new(0)), *ann;
    play(pc, "a", "sent");
    go_offline(pc);
    save(pc->sync, "a", "unsent");
    if (joins_an_account[row]) {
        ann = enrol(device_new(0));
        ok(phone->sync, sign_in(phone, ann, SAVESLOT_GUEST_MERGE));
    } else {
        ann = enrol(phone);
        expect(call(player_of(phone), "PUT /v1/me/credentials",
                    .json = "{'password': '" PASSWORD "'}"),
               200);
        ok(phone->sync, sign_in(phone, ann, SAVESLOT_GUEST_ASK));
    }
    go_online(pc);

    expect_status(pc->sync, saveslot_sync_sign_in(pc->sync, NULL, 0), SAVESLOT_SIGN_IN_NEEDED);
    ok(pc->sync, sign_in(pc, bob, SAVESLOT_GUEST_MERGE));
    sync_ok(pc);
    ck_assert_str_eq(slot_names(pc->sync), "");
    ok(pc->sync, saveslot_sync_sign_out(pc->sync));
    ck_assert_str_eq(slot_names(pc->sync), "");
    ok(pc->sync, sign_in(pc, ann, SAVESLOT_GUEST_MERGE));
    sync_ok(pc);
    sync_ok(phone);
    expect_load(phone->sync, "a", "unsent");
}

TEST(a_signed_out_guests_saves_can_be_merged_after_the_server_has_lost_its_account)
{
    struct device *phone = device_new(0), *pc = device_beside(phone, "pc");
    const char *ann = enrol(device_new(0));
    play(phone, "b", "the guest's");
    ok(phone->sync, sign_in(phone, ann, SAVESLOT_GUEST_MERGE));
    save(pc->sync, "a", "unsent");
    expect_flush(pc, SAVESLOT_SIGN_IN_NEEDED);
    expect(call(player_of(phone), "DELETE /v1/me"), 204);
    struct device *again = device_new(0);
    ok(again->sync, saveslot_sync_register(again->sync, ann, PASSWORD, NULL));

    expect_status(pc->sync, sign_in(pc, ann, SAVESLOT_GUEST_ASK), SAVESLOT_REFUSED);
    ok(pc->sync, sign_in(pc, ann, SAVESLOT_GUEST_MERGE));
    flush_ok(pc);
    ck_assert_str_eq(history(again, "a"), "unsent");
}

TEST(signing_out_reaches_each_guest_that_the_device_has_kept)
{
    struct device *device = device_new(0);
    const char *const texts[] = {"first", "second", "third"};
    play(device, "a", texts[0]);
    for (int i = 1; i < 3; i++) {
        struct device *other = device_new(0);
        play(other, "a", texts[i]);
        saveslot_credentials pairing = {.pairing_code = pairing_code_of(other)};
        ok(device->sync, saveslot_sync_sign_in(device->sync, &pairing, SAVESLOT_GUEST_KEEP));
        sync_ok(device);
    }
    for (int i = 0; i < 3; i++) {
        ok(device->sync, saveslot_sync_sign_out(device->sync));
        expect_load(device->sync, "a", texts[i]);
    }
}

static const bool tries_to_sign_out[] = {false, true};

TEST_EACH(a_restore_from_before_a_registration_leaves_a_guest_who_can_register, tries_to_sign_out)
{
    struct device *a = device_new(0);
    play(a, "a", "mine");
    device_shut(device_beside(a, "since wiped"));
    struct server *restored = server_start(.database = database_copy(shared_server()));
    const char *username = enrol(a);
    move_to(a, restored);
    if (tries_to_sign_out[row])
        expect_status(a->sync, saveslot_sync_sign_out(a->sync), SAVESLOT_REFUSED);
    ok(a->sync, saveslot_sync_register(a->sync, username, PASSWORD, NULL));

    struct device *b = device_new_on(restored, (saveslot_sync_options){.game = a->options.game});
    ok(b->sync, sign_in(b, username, SAVESLOT_GUEST_ASK));
    sync_ok(b);
    expect_load(b->sync, "a", "mine");
}

static void erase(struct device *device)
{
    saveslot_client *client;
    ok(device->sync, saveslot_sync_client(device->sync, &client));
    ck_assert(saveslot_erase_player(client) == SAVESLOT_OK);
    saveslot_close(client);
}

TEST(a_player_whom_the_server_has_lost_keeps_the_saves_and_can_start_afresh)
{
    struct device *a = device_new(0);
    play(a, "a", "long game");
    const char *old_id = textf("%s", state_of(a->sync).player_id);
    erase(a);

    device_restart(a);
    expect_status(a->sync, saveslot_sync_refresh(a->sync, PATIENCE_MS), SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_str_eq(state_of(a->sync).player_id, old_id);
    expect_load(a->sync, "a", "long game");
    ok(a->sync, saveslot_sync_sign_in(a->sync, NULL, 0));
    sync_ok(a);
    ck_assert_str_ne(state_of(a->sync).player_id, old_id);
    ck_assert_str_eq(history(a, "a"), "long game");
}

static const struct {
    bool signs_out, registers_here;
} returns[] = {{false, false}, {true, false}, {true, true}};

TEST_EACH(a_lost_accounts_saves_follow_its_name_when_that_is_registered_again, returns)
{
    struct device *a = device_new(0), *other = device_new(0);
    const char *username = enrol(a);
    play(a, "sent", "one");
    struct device *eraser = device_new(0);
    ok(eraser->sync, sign_in(eraser, username, SAVESLOT_GUEST_ASK));
    erase(eraser);
    save(a->sync, "unsent", "two");
    if (returns[row].signs_out) {
        expect_flush(a, SAVESLOT_SIGN_IN_NEEDED);
        ok(a->sync, saveslot_sync_sign_out(a->sync));
        save(a->sync, "sent", "a guest's");
    }
    struct device *first = returns[row].registers_here ? a : other;
    ok(first->sync, saveslot_sync_register(first->sync, username, PASSWORD, NULL));
    if (first != a)
        ok(a->sync, sign_in(a, username, SAVESLOT_GUEST_KEEP));
    flush_ok(a);
    ck_assert_ptr_nonnull(strstr(history(first, "sent"), "one"));
    ck_assert_str_eq(history(first, "unsent"), "two");
    expect_load(a->sync, "unsent", "two");
}

TEST(a_name_that_passed_to_another_player_brings_nothing_with_it)
{
    struct device *a = device_new(0), *other = device_new(0);
    const char *username = enrol(a);
    play(a, "a", "mine");
    saveslot_client *client;
    ok(a->sync, saveslot_sync_client(a->sync, &client));
    ck_assert(saveslot_set_credentials(client, unique_name(), PASSWORD, PASSWORD, NULL) ==
              SAVESLOT_OK);
    saveslot_close(client);
    ok(other->sync, saveslot_sync_register(other->sync, username, PASSWORD, NULL));
    ok(a->sync, sign_in(a, username, SAVESLOT_GUEST_ASK));
    sync_ok(a);
    ck_assert_str_eq(slot_names(a->sync), "");
}

TEST(a_game_in_play_neither_continues_nor_ends_the_next_accounts_save)
{
    struct device *a = device_new(0);
    const char *username = enrol(a);
    play(a, "a", "P's");
    ok(a->sync, saveslot_sync_sign_out(a->sync));
    play(a, "a", "the guest's");
    ok(a->sync, sign_in(a, username, SAVESLOT_GUEST_KEEP));
    expect_status(a->sync, write_text(a->sync, "a", "the guest's, later", 0), SAVESLOT_CONFLICT);
    expect_status(a->sync, saveslot_sync_delete(a->sync, "a"), SAVESLOT_NO_SAVE);
    flush_ok(a);
    ck_assert_str_eq(history(a, "a"), "P's");
}

TEST(a_store_that_began_without_a_server_syncs_once_it_has_one)
{
    struct device *a = device_new(0);
    device_shut(a);
    saveslot_sync *alone = open_store(.folder = a->options.folder);
    save(alone, "a", "one");
    expect_status(alone, saveslot_sync_flush(alone, PATIENCE_MS), SAVESLOT_OFFLINE);
    saveslot_sync_close(alone);
    device_open(a);
    flush_ok(a);
    ck_assert_str_eq(history(a, "a"), "one");
}
