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
