/* Tickets and identities, through the library and the tool. */
#include "tests/client/steps.h"
#include "tests/support/steam.h"

#include <stdlib.h>

TEST(the_library_tells_a_refusal_an_outage_and_a_wrong_setting_apart)
{
    struct steam *steam = steam_start();
    const char *game = new_game("{}");
    steam_add_to(steam, shared_server(), game);
    saveslot_client *client = open_client(.game = game);
    saveslot_credentials ann = {unique_name(), .provider = "steam",
                                .ticket = steam_ticket(STEAM_ANN), .must_exist = true};
    expect_refusal(client, saveslot_sign_in(client, &ann, NULL), SAVESLOT_SIGN_IN_NEEDED,
                   "unknown_identity");
    ann.must_exist = false;
    expect_ok(client, saveslot_sign_in(client, &ann, NULL));
    save(client, "a", NULL, bytes_of("level 3"));

    saveslot_credentials forged = {.provider = "steam", .ticket = "00"};
    expect_refusal(client, saveslot_sign_in(client, &forged, NULL), SAVESLOT_SIGN_IN_NEEDED,
                   "invalid_ticket");
    steam->reply = "403 Forbidden\r\n\r\n";
    expect_refusal(client, saveslot_sign_in(client, &ann, NULL), SAVESLOT_RETRY_LATER,
                   "provider_misconfigured");
    steam->reply = STEAM_DOWN;
    expect_refusal(client, saveslot_sign_in(client, &ann, NULL), SAVESLOT_RETRY_LATER,
                   "provider_unavailable");
    expect_ok(client,
              saveslot_sign_in(client, &(saveslot_credentials){ann.device_key, .must_exist = true},
                               NULL));
    ck_assert_str_eq(load(client, "a").data, "level 3");

    saveslot_identities *identities;
    expect_ok(client, saveslot_list_identities(client, &identities));
    ck_assert_uint_eq(identities->count, 1);
    ck_assert_str_eq(identities->items[0].subject, STEAM_ANN);
    saveslot_free(identities);
    expect_refusal(client, saveslot_unlink_identity(client, "steam"), SAVESLOT_REFUSED,
                   "last_way_in");
    expect_status(client, saveslot_link_identity(client, NULL, "00", NULL), SAVESLOT_INVALID);
}

TEST(the_tool_sets_a_provider_up_and_links_signs_in_and_unlinks)
{
    const char *game = new_game("{}");
    struct device desk = guest_device(NULL, game);
    setenv("SAVESLOT_ADMIN_TOKEN", ADMIN_TOKEN, 1);
    place(
        desk, "steam.json",
        textf(
            "\xef\xbb\xbf{\"kind\": \" Steam\",\r\n\"app_ids\": [\"480\"], \"secret\": \"" STEAM_KEY
            " \", \"url\": \"%s\"}\r\n",
            steam_start()->url));
    assert_has(cli(desk, 0, "admin", "provider", "set", "steam", "steam.json"), "Added");
    assert_has(cli(desk, 0, "admin", "provider", "ls"), "480");

    const char *ticket = textf("%s\r\n", steam_ticket(STEAM_ANN));
    cli_with_input(desk, "level 3", 0, "put", "a", "-");
    assert_has(cli_with_input(desk, ticket, 0, "link", "steam"), STEAM_ANN);
    assert_has(cli(desk, 0, "admin", "player", "show", textf("steam:%s", STEAM_ANN)), STEAM_ANN);

    struct device deck = guest_device(NULL, game);
    assert_has(cli_with_input(deck, "00\n", 5, "login", "--provider", "steam"),
               "ticket was refused");
    assert_has(cli_with_input(deck, ticket, 0, "login", "--provider", "steam"), "as a player");
    ck_assert_str_eq(cli(deck, 0, "get", "a"), "level 3");
    assert_has(cli(deck, 0, "identities"), STEAM_ANN);
    assert_has(cli(deck, 1, "unlink", "steam"), "only way");
    cli_with_input(deck, "a long password\n", 0, "register", "ann");
    cli(deck, 0, "unlink", "steam");
    cli(desk, 0, "admin", "provider", "rm", "steam");
    assert_has(cli(desk, 0, "admin", "provider", "ls"), "no sign-in providers");
}

static const char *player_id(struct device device)
{
    return json_text(cli(device, 0, "whoami", "--json"), "id");
}

static const char *const first_players[] = {"signed in by Steam", "linked to Steam elsewhere"};

TEST_EACH(after_a_restore_the_tool_gives_nobody_the_previous_players_account, first_players)
{
    const char *game = new_game("{}"), *ann = textf("%s\n", steam_ticket(STEAM_ANN));
    steam_add_to(steam_start(), shared_server(), game);
    struct relay *relay = relay_start(shared_server());
    struct device pc = guest_device(relay->url, game);
    if (row == 0)
        cli_with_input(pc, ann, 0, "login", "--provider", "steam");
    else
        cli_with_input(paired_device(pc), ann, 0, "link", "steam");
    cli_with_input(pc, "Ann's", 0, "put", "a", "-");
    struct server *restored = server_start(.database = database_copy(shared_server()));

    cli_with_input(pc, textf("%s\n", steam_ticket(STEAM_BOB)), 0, "login", "--provider", "steam");
    relay->server_port = restored->port;
    cli(pc, 5, "get", "a");
    cli(pc, 5, "login");
}

TEST(after_a_restore_the_tool_does_not_turn_back_into_the_guest_unasked)
{
    const char *game = new_game("{}"), *name = unique_name();
    struct relay *relay = relay_start(shared_server());
    struct device pc = guest_device(relay->url, game), deck = guest_device(relay->url, game);
    cli_with_input(deck, "open sesame\n", 0, "register", name);
    cli_with_input(pc, "the guest's", 0, "put", "a", "-");
    struct server *restored = server_start(.database = database_copy(shared_server()));

    cli_with_input(pc, "open sesame\n", 0, "login", name, "--merge");
    relay->server_port = restored->port;
    assert_has(cli_with_input(pc, "the account's", 5, "put", "b", "-"), "another player");
    cli_with_input(pc, "open sesame\n", 0, "login", name, "--merge");
    ck_assert_str_eq(cli(deck, 0, "get", "a"), "the guest's");
}

TEST(after_a_restore_from_before_a_registration_the_tool_keeps_the_guests_key)
{
    const char *game = new_game("{}"), *name = unique_name();
    struct relay *relay = relay_start(shared_server());
    struct device pc = guest_device(relay->url, game);
    cli_with_input(pc, "the guest's", 0, "put", "a", "-");
    struct server *restored = server_start(.database = database_copy(shared_server()));
    cli_with_input(pc, "open sesame\n", 0, "register", unique_name());

    relay->server_port = restored->port;
    const char *other = unique_name();
    cli_with_input(guest_device(relay->url, game), "open sesame\n", 0, "register", other);
    assert_has(cli_with_input(pc, "open sesame\n", 1, "login", other), "--merge");
    cli_with_input(pc, "open sesame\n", 0, "register", name);
    ck_assert_str_eq(cli(pc, 0, "get", "a"), "the guest's");
}

TEST(signing_in_again_by_ticket_leaves_no_spare_device_in_the_list)
{
    const char *game = new_game("{}"), *ann = textf("%s\n", steam_ticket(STEAM_ANN));
    steam_add_to(steam_start(), shared_server(), game);
    struct device pc = guest_device(NULL, game);
    cli_with_input(pc, ann, 0, "login", "--provider", "steam", "--device", "first");
    const char *id = player_id(pc);
    cli_with_input(pc, ann, 0, "login", "--provider", "steam", "--device", "second");
    ck_assert_str_eq(player_id(pc), id);
    ck_assert_ptr_null(strstr(cli(pc, 0, "devices"), "first"));
}
