/* Addresses, TLS and accounts, through the library. */
#include "tests/client/steps.h"

/* Opening sends nothing, so these hosts are never contacted. */
static const struct {
    const char *typed, *normal; /* or NULL, if it is refused */
} addresses[] = {
    {" HTTP://LocalHost:8080/\r\n", "http://localhost:8080"},
    {"127.0.0.1:9", "http://127.0.0.1:9"},
    {"http://[::1]:9", "http://[::1]:9"},
    {"Saves.Example/game/", "https://saves.example/game"},
    {"https://saves.example:443", "https://saves.example"},
    {"http://saves.example", NULL},
    {"http://192.0.2.1", NULL},
    {"http://127.0.0.1.saves.example", NULL},
    {"http://localhost@saves.example", NULL},
    {"https://saves.example/?a=b", NULL},
    {"ftp://127.0.0.1", NULL},
    {"", NULL},
};

TEST_EACH(an_address_is_normalized_or_refused, addresses)
{
    saveslot_client *client;
    saveslot_status status =
        saveslot_open(&(saveslot_options){.server = addresses[row].typed}, &client);
    expect_status(client, status, addresses[row].normal ? SAVESLOT_OK : SAVESLOT_INVALID);
    ck_assert_pstr_eq(saveslot_server(client), addresses[row].normal);
    if (!saveslot_server(client))
        expect_status(client, saveslot_get_player(client, NULL), SAVESLOT_INVALID);
    saveslot_close(client);
}

TEST(plain_http_can_be_allowed)
{
    ck_assert_str_eq(
        saveslot_server(open_client(.server = "http://saves.example", .allow_plain_http = true)),
        "http://saves.example");
}

TEST(tls_is_verified)
{
    const char *token = new_guest().token, *certificate, *other;
    const char *url = nginx_start_tls("IP:127.0.0.1", &certificate);
    saveslot_client *trusting = open_client(.server = url, .token = token, .ca_file = certificate);
    save(trusting, "a", NULL, bytes_of("secret"));
    ck_assert_str_eq(load(trusting, "a").data, "secret");

    const char *misnamed = nginx_start_tls("DNS:saves.example", &other);
    saveslot_client *wary[] = {open_client(.server = url, .token = token),
                               open_client(.server = url, .token = token, .ca_file = other),
                               open_client(.server = misnamed, .token = token, .ca_file = other),
                               NULL};
    for (size_t i = 0; wary[i]; i++)
        expect_refusal(wary[i], saveslot_save(wary[i], "b", NULL, "x", 1, NULL), SAVESLOT_OFFLINE,
                       "untrusted_certificate");
}

static const saveslot_account *sign_in(saveslot_client *client, saveslot_credentials credentials)
{
    saveslot_account *account;
    expect_ok(client, saveslot_sign_in(client, &credentials, &account));
    return keep(account);
}

TEST(a_device_key_finds_its_guest_again)
{
    char key[SAVESLOT_KEY_BYTES];
    ck_assert_int_eq(saveslot_new_key(key), SAVESLOT_OK);
    saveslot_client *client = open_client(0);
    saveslot_credentials returning = {.device_key = key, .must_exist = true};
    expect_refusal(client, saveslot_sign_in(client, &returning, NULL), SAVESLOT_SIGN_IN_NEEDED,
                   "unknown_device");
    const saveslot_account *first = sign_in(client, (saveslot_credentials){.device_key = key});
    const saveslot_account *again = sign_in(client, returning);
    ck_assert(first->created && first->player.guest && !again->created);
    ck_assert_str_eq(again->player.id, first->player.id);
}

TEST(an_account_is_registered_recovered_and_erased)
{
    saveslot_client *client = open_client(0);
    const char *name = unique_name();
    saveslot_credentials credentials = {.username = textf("é勇者🎮%s", name),
                                        .password = "first one"};
    saveslot_account *account;
    expect_ok(client, saveslot_register(client, &credentials, &account));
    ck_assert_uint_eq(account->recovery_code_count, 8);

    credentials = (saveslot_credentials){.username = textf("e\xcc\x81勇者🎮%s", name),
                                         .password = "second one",
                                         .recovery_code = account->recovery_codes[0]};
    expect_ok(client, saveslot_reset_password(client, &credentials, NULL));
    expect_ok(client, saveslot_set_credentials(client, NULL, "third one", "second one", NULL));
    saveslot_player *player;
    expect_ok(client, saveslot_set_display_name(client, "勇者🎮", &player));
    ck_assert_str_eq(player->id, account->player.id);
    ck_assert_str_eq(player->display_name, "勇者🎮");
    ck_assert_uint_eq(player->file_bytes_limit, 256 * MIB);

    expect_ok(client, saveslot_erase_player(client));
    expect_status(client, saveslot_get_player(client, NULL), SAVESLOT_SIGN_IN_NEEDED);
    saveslot_free(player);
    saveslot_free(account);
}

TEST(a_paired_device_is_listed_with_its_refusal_and_signed_out)
{
    saveslot_client *first = guest_client(), *second = open_client(0);
    saveslot_pairing *pairing;
    expect_ok(first, saveslot_new_pairing_code(first, &pairing));
    const saveslot_account *account = sign_in(
        second, (saveslot_credentials){
                    .pairing_code = pairing->code, .device_key = unique_name(), .device = "Deck"});
    save(first, "a", NULL, bytes_of("one"));
    expect_status(second, saveslot_save(second, "a", NULL, "two", 3, NULL), SAVESLOT_CONFLICT);

    saveslot_sessions *sessions;
    expect_ok(first, saveslot_list_sessions(first, &sessions));
    ck_assert_uint_eq(sessions->count, 2);
    const saveslot_session *other = &sessions->items[sessions->items[0].current];
    ck_assert_str_eq(other->device, "Deck");
    ck_assert_str_eq(other->refused_code, "slot_exists");

    expect_ok(first, saveslot_sign_out(first, account->session_id, false));
    expect_status(second, saveslot_load(second, "a", NULL), SAVESLOT_SIGN_IN_NEEDED);
    expect_refusal(first, saveslot_sign_out(first, NULL, false), SAVESLOT_REFUSED, "last_device");
    saveslot_free(sessions);
    saveslot_free(pairing);
}

TEST(an_operator_calls_any_route_and_acts_as_a_player)
{
    struct caller player = new_guest();
    saveslot_client *acting = open_client(.token = ADMIN_TOKEN, .act_as_player = player.id);
    save(acting, "a", NULL, bytes_of("mended"));
    expect_text(call(player, "GET /v1/slots/a"), "mended");

    saveslot_client *client = open_client(.token = ADMIN_TOKEN);
    const char *target = textf("/v1/admin/games/%s", unique_name());
    saveslot_reply *reply;
    expect_ok(client,
              saveslot_call(client, "PUT", target, "{\"name\": \"Dungeon\"}", NULL, &reply));
    ck_assert_int_eq(reply->http_status, 201);
    assert_has(reply->json, "Dungeon");
    saveslot_free(reply);
    const char *typo = "{\"limits\": {\"slot\": 1}}";
    assert_has(expect_status(client, saveslot_call(client, "PUT", target, typo, NULL, NULL),
                             SAVESLOT_REFUSED)
                   ->pointer,
               "/limits/slot");
}
