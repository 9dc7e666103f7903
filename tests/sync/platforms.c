/* Signing in with a platform's ticket, or with a token from the studio's own back end. */
#include "tests/support/steam.h"
#include "tests/sync/devices.h"

static struct steam *steam;

static const char *steam_game(void)
{
    const char *game = new_game("{}");
    steam = steam_start();
    steam_add_to(steam, shared_server(), game);
    return game;
}

static saveslot_status sign_in_with(struct device *device, const char *ticket)
{
    saveslot_credentials credentials = {.provider = "steam", .ticket = ticket};
    return saveslot_sync_sign_in(device->sync, &credentials, SAVESLOT_GUEST_MERGE);
}

/* What a game does as it starts. */
static saveslot_status launch_as(struct device *device, const char *steam_id)
{
    device->options.platform_user = steam_id;
    device_restart(device);
    return sign_in_with(device, steam_ticket(steam_id));
}

#define expect_launch(device, steam_id, status)            \
    do {                                                   \
        saveslot_status got = launch_as(device, steam_id); \
        expect_status((device)->sync, got, status);        \
    } while (0)

static size_t session_count(struct device *device)
{
    struct reply reply = expect(call(player_of(device), "GET /v1/sessions"), 200);
    return json_array_size(json_at(reply.json, "sessions"));
}

TEST(a_first_launch_offline_loses_nothing_and_a_second_pc_gets_it_all)
{
    const char *game = steam_game();
    struct device *pc = device_new(.game = game), *laptop = device_new(.game = game);
    go_offline(pc);
    expect_launch(pc, STEAM_ANN, SAVESLOT_OFFLINE);
    save(pc->sync, "a", "offline");
    ok(pc->sync, saveslot_sync_update_stat(pc->sync, "gold", NULL, SAVESLOT_ADD, 5));
    go_online(pc);
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    ck_assert(!state_of(pc->sync).guest);
    flush_ok(pc);

    expect_launch(laptop, STEAM_ANN, SAVESLOT_OK);
    sync_ok(laptop);
    expect_load(laptop->sync, "a", "offline");
    ck_assert_double_eq(saveslot_sync_stat(laptop->sync, "gold", NULL), 5);
}

TEST(each_launch_keeps_the_devices_session_even_while_steam_is_down)
{
    struct device *pc = device_new(.game = steam_game());
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    const char *sessions = fields(call(player_of(pc), "GET /v1/sessions"), "sessions", "id");
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    ck_assert_str_eq(fields(call(player_of(pc), "GET /v1/sessions"), "sessions", "id"), sessions);

    steam->reply = STEAM_DOWN;
    expect_launch(pc, STEAM_ANN, SAVESLOT_RETRY_LATER);
    play(pc, "a", "during the outage");
    ck_assert_str_eq(history(pc, "a"), "during the outage");
    steam->reply = NULL;
    expect_status(pc->sync, sign_in_with(pc, "0badc0de"), SAVESLOT_SIGN_IN_NEEDED);
    play(pc, "a", "after a refused ticket");
}

TEST(two_steam_accounts_on_one_pc_never_mix_even_offline)
{
    struct device *pc = device_new(.game = steam_game());
    play(pc, "a", "from before Steam");
    go_offline(pc);
    expect_launch(pc, STEAM_ANN, SAVESLOT_OFFLINE);
    expect_load(pc->sync, "a", "from before Steam");
    save(pc->sync, "a", "Ann's");
    expect_launch(pc, STEAM_BOB, SAVESLOT_OFFLINE);
    ck_assert_str_eq(slot_names(pc->sync), "");
    save(pc->sync, "a", "Bob's");

    go_online(pc);
    expect_launch(pc, STEAM_BOB, SAVESLOT_OK);
    flush_ok(pc);
    ck_assert_str_eq(history(pc, "a"), "Bob's");
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    flush_ok(pc);
    ck_assert_str_eq(history(pc, "a"), "Ann's,from before Steam");
}

TEST(without_a_platform_user_another_accounts_ticket_still_takes_nothing_along)
{
    struct device *pc = device_new(.game = steam_game());
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    save(pc->sync, "a", "Ann's");
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_BOB)));
    sync_ok(pc);
    ck_assert_str_eq(slot_names(pc->sync), "");
    ok(pc->sync, saveslot_sync_sign_out(pc->sync));
    ck_assert(state_of(pc->sync).guest);
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    expect_load(pc->sync, "a", "Ann's");
}

TEST(after_a_restore_nobody_is_given_the_previous_players_account)
{
    struct device *pc = device_new(.game = steam_game());
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    play(pc, "a", "Ann's");
    struct server *restored = server_start(.database = database_copy(shared_server()));
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_BOB)));
    move_to(pc, restored);
    expect_status(pc->sync, saveslot_sync_refresh(pc->sync, PATIENCE_MS), SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_str_eq(slot_names(pc->sync), "");
}

TEST(a_guest_who_has_linked_steam_elsewhere_is_not_merged_into_another_account)
{
    struct device *phone = device_new(.game = steam_game());
    play(phone, "a", "Ann's");
    struct device *pc = device_beside(phone, "pc");
    sync_ok(pc);
    expect(call(player_of(phone), "PUT /v1/me/identities/steam",
                .json = textf("{'ticket': '%s'}", steam_ticket(STEAM_ANN))),
           201);
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_BOB)));
    sync_ok(pc);
    ck_assert_str_eq(slot_names(pc->sync), "");
}

TEST(signing_out_keeps_the_key_of_a_player_whom_a_restore_has_made_a_guest_again)
{
    struct device *pc = device_new(.game = steam_game(), .no_threads = true);
    play(pc, "a", "mine");
    struct server *restored = server_start(.database = database_copy(shared_server()));
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    move_to(pc, restored);
    expect_status(pc->sync, saveslot_sync_sign_out(pc->sync), SAVESLOT_REFUSED);
    play(pc, "a", "still mine");
    ck_assert_str_eq(history(pc, "a"), "still mine,mine");
}

TEST(a_player_whose_key_alone_is_lost_is_not_merged_into_another_account)
{
    struct device *pc = device_new(.game = steam_game());
    struct device *bobs = device_new(.game = pc->options.game);
    saveslot_credentials bob = {.username = unique_name(), .password = "correct horse"};
    ok(bobs->sync, saveslot_sync_register(bobs->sync, bob.username, bob.password, NULL));
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    const char *id = textf("%s", state_of(pc->sync).player_id);
    sql(pc->server, textf("DELETE FROM tokens WHERE player_id = '%s';"
                          "DELETE FROM sessions WHERE player_id = '%s'",
                          id, id));
    save(pc->sync, "a", "Ann's");

    ok(pc->sync, saveslot_sync_sign_in(pc->sync, &bob, SAVESLOT_GUEST_MERGE));
    sync_ok(pc);
    ck_assert_str_eq(slot_names(pc->sync), "");
    ok(pc->sync, saveslot_sync_sign_out(pc->sync));
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    flush_ok(pc);
    ck_assert_str_eq(history(pc, "a"), "Ann's");
}

TEST(signing_out_of_a_lost_player_who_has_no_username_keeps_a_way_back)
{
    struct device *pc = device_new(.game = steam_game(), .no_threads = true);
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    play(pc, "a", "the only copy");
    expect(call(player_of(pc), "DELETE /v1/me"), 204);
    proxy_set(pc->proxy, .mishap = LOSE_REQUEST, .only = "/v1/sessions", .after = 1);
    expect_status(pc->sync, saveslot_sync_sign_out(pc->sync), SAVESLOT_OFFLINE);
    go_online(pc);
    ok(pc->sync, saveslot_sync_sign_out(pc->sync));
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));

    ok(pc->sync, saveslot_sync_sign_out(pc->sync));
    ok(pc->sync, saveslot_sync_sign_in(pc->sync, NULL, SAVESLOT_GUEST_MERGE));
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    sync_ok(pc);
    ck_assert_str_eq(history(pc, "a"), "the only copy");
}

TEST(a_demos_player_carries_on_in_the_full_game)
{
    const char *game = steam_game();
    struct device *demo = device_new(.game = game), *full = device_new(.game = game);
    ok(demo->sync, sign_in_with(demo, steam_ticket_for(STEAM_ANN, STEAM_DEMO_APP, "saveslot")));
    play(demo, "a", "the first level");
    expect_launch(full, STEAM_ANN, SAVESLOT_OK);
    sync_ok(full);
    expect_load(full->sync, "a", "the first level");
}

TEST(a_launch_does_not_undo_an_erasure_but_the_player_can_send_the_saves_again)
{
    struct device *pc = device_new(.game = steam_game());
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    play(pc, "a", "kept here");
    expect(call(player_of(pc), "DELETE /v1/me"), 204);
    expect_launch(pc, STEAM_ANN, SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_str_eq(saveslot_sync_problem(pc->sync)->code, "unknown_device");

    struct device *laptop = device_new(.game = pc->options.game);
    expect_launch(laptop, STEAM_ANN, SAVESLOT_OK);
    expect_launch(pc, STEAM_ANN, SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_uint_eq(session_count(laptop), 1);
    ok(pc->sync, saveslot_sync_sign_in(pc->sync, NULL, SAVESLOT_GUEST_MERGE));
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    sync_ok(pc);
    sync_ok(laptop);
    expect_load(laptop->sync, "a", "kept here");
}

TEST(a_token_from_the_studios_back_end_ties_the_device_in)
{
    const char *game = new_game("{}");
    struct device *pc = device_new(.game = game);
    play(pc, "a", "as a guest");
    struct reply session =
        call(admin(shared_server()), textf("POST /v1/admin/games/%s/sessions", game),
             .json = "{'external_id': 'studio:7'}");
    saveslot_credentials credentials = {.token = field(session, "token")};
    for (int launch = 0; launch < 2; launch++) {
        ok(pc->sync, saveslot_sync_sign_in(pc->sync, &credentials, SAVESLOT_GUEST_MERGE));
        ck_assert_str_eq(state_of(pc->sync).player_id, field(session, "player.id"));
        ck_assert_uint_eq(session_count(pc), 2);
    }
    expect(call(signed_in(anonymous(shared_server()), session), "DELETE /v1/sessions/current"),
           204);
    play(pc, "a", "with the token gone");
    ck_assert_str_eq(history(pc, "a"), "with the token gone,as a guest");
    expect_status(pc->sync, saveslot_sync_sign_in(pc->sync, &credentials, SAVESLOT_GUEST_MERGE),
                  SAVESLOT_SIGN_IN_NEEDED);
    play(pc, "a", "and still signed in");
}

TEST(a_launch_leaves_the_players_pairing_codes_alone)
{
    struct device *pc = device_new(.game = steam_game());
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    const char *code = pairing_code_of(pc);
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    saveslot_sync *phone = device_new(.game = pc->options.game)->sync;
    ok(phone, saveslot_sync_sign_in(phone, &(saveslot_credentials){.pairing_code = code},
                                    SAVESLOT_GUEST_ASK));
}

TEST(a_launch_does_not_swap_an_account_for_an_empty_one)
{
    struct device *pc = device_new(.game = steam_game());
    play(pc, "a", "from before Steam");
    ok(pc->sync, saveslot_sync_register(pc->sync, unique_name(), "a long password", NULL));
    expect_launch(pc, STEAM_ANN, SAVESLOT_REFUSED);
    ck_assert_str_eq(saveslot_sync_problem(pc->sync)->code, "not_linked");
    expect_load(pc->sync, "a", "from before Steam");

    expect(call(player_of(pc), "PUT /v1/me/identities/steam",
                .json = textf("{'ticket': '%s'}", steam_ticket(STEAM_ANN))),
           201);
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    expect_load(pc->sync, "a", "from before Steam");
}

static const char *const joined_by[] = {"password", "ticket"};

TEST_EACH(a_launch_after_a_restore_gives_an_accounts_saves_to_no_other_player, joined_by)
{
    struct device *pc = device_new(.game = steam_game());
    struct device *bobs = device_new(.game = pc->options.game);
    saveslot_credentials bob = {.username = unique_name(), .password = "correct horse"};
    if (row == 1)
        expect_launch(bobs, STEAM_ANN, SAVESLOT_OK);
    ok(bobs->sync, saveslot_sync_register(bobs->sync, bob.username, bob.password, NULL));
    sync_ok(pc);
    struct server *restored = server_start(.database = database_copy(shared_server()));
    if (row == 1)
        expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    else
        ok(pc->sync, saveslot_sync_sign_in(pc->sync, &bob, SAVESLOT_GUEST_MERGE));
    play(pc, "a", "Bob's");

    move_to(pc, restored);
    move_to(bobs, restored);
    expect_launch(pc, STEAM_ANN, row == 1 ? SAVESLOT_OK : SAVESLOT_REFUSED);
    if (row == 0) {
        ck_assert_str_eq(saveslot_sync_problem(pc->sync)->code, "not_linked");
        ok(pc->sync, saveslot_sync_sign_in(pc->sync, &bob, SAVESLOT_GUEST_MERGE));
    }
    sync_ok(pc);
    sync_ok(bobs);
    expect_load(bobs->sync, "a", "Bob's");
}

static const char *const tokens[] = {"is in the backup", "is not"};

TEST_EACH(a_launch_does_not_link_a_player_whose_username_a_restore_took, tokens)
{
    struct device *pc = device_new(.game = steam_game());
    play(pc, "a", "Bob's");
    struct server *restored = server_start(.database = database_copy(shared_server()));
    if (row == 1)
        sql(restored, "DELETE FROM tokens");
    ok(pc->sync, saveslot_sync_register(pc->sync, unique_name(), "a long password", NULL));

    move_to(pc, restored);
    expect_launch(pc, STEAM_ANN, SAVESLOT_REFUSED);
    ck_assert_str_eq(saveslot_sync_problem(pc->sync)->code, "not_linked");
    saveslot_credentials ann = {.provider = "steam", .ticket = steam_ticket(STEAM_ANN)};
    ok(pc->sync, saveslot_sync_sign_in(pc->sync, &ann, SAVESLOT_GUEST_KEEP));
    ck_assert_str_eq(slot_names(pc->sync), "");
    ok(pc->sync, saveslot_sync_sign_out(pc->sync));
    expect_load(pc->sync, "a", "Bob's");
}

TEST(a_launch_keeps_an_account_whose_device_was_signed_out_from_elsewhere)
{
    struct device *pc = device_new(.game = steam_game());
    play(pc, "a", "from before Steam");
    ok(pc->sync, saveslot_sync_register(pc->sync, unique_name(), "a long password", NULL));
    const char *session = fields(call(player_of(pc), "GET /v1/sessions"), "sessions", "id");
    expect(call(player_of(pc), textf("DELETE /v1/sessions/%s", session)), 204);
    expect_launch(pc, STEAM_ANN, SAVESLOT_REFUSED);
    expect_load(pc->sync, "a", "from before Steam");
    ok(pc->sync, saveslot_sync_sign_out(pc->sync));
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
}

TEST(a_launch_does_not_undo_an_erasure_on_a_device_that_knew_only_the_guest)
{
    struct device *phone = device_new(.game = steam_game());
    play(phone, "a", "to be erased");
    struct device *pc = device_beside(phone, "pc");
    sync_ok(pc);
    expect_launch(phone, STEAM_ANN, SAVESLOT_OK);
    expect(call(player_of(phone), "DELETE /v1/me"), 204);
    expect_launch(pc, STEAM_ANN, SAVESLOT_SIGN_IN_NEEDED);
    ck_assert_str_eq(saveslot_sync_problem(pc->sync)->code, "unknown_device");

    ok(pc->sync, saveslot_sync_sign_in(pc->sync, NULL, SAVESLOT_GUEST_MERGE));
    expect_launch(pc, STEAM_ANN, SAVESLOT_OK);
    sync_ok(pc);
    ck_assert_str_eq(history(pc, "a"), "to be erased");
}

TEST(a_banned_player_does_not_keep_another_from_signing_in)
{
    struct device *pc = device_new(.game = steam_game());
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_ANN)));
    save(pc->sync, "a", "Ann's");
    expect(call(admin(shared_server()),
                textf("PATCH /v1/admin/games/%s/players/%s", pc->options.game,
                      state_of(pc->sync).player_id),
                .json = "{'banned': true}"),
           200);
    ok(pc->sync, sign_in_with(pc, steam_ticket(STEAM_BOB)));
    ck_assert_str_eq(slot_names(pc->sync), "");
}

TEST(a_token_that_may_not_replace_a_lost_player_leaves_no_session_behind)
{
    struct device *pc = device_new(.game = new_game("{}"));
    play(pc, "a", "kept here");
    expect(call(player_of(pc), "DELETE /v1/me"), 204);
    struct caller guest = new_guest_of(shared_server(), pc->options.game);
    saveslot_credentials credentials = {.token = guest.token};
    expect_status(pc->sync, saveslot_sync_sign_in(pc->sync, &credentials, SAVESLOT_GUEST_MERGE),
                  SAVESLOT_SIGN_IN_NEEDED);
    struct reply left = expect(call(guest, "GET /v1/sessions"), 200);
    ck_assert_uint_eq(json_array_size(json_at(left.json, "sessions")), 1);
    expect_load(pc->sync, "a", "kept here");
}
