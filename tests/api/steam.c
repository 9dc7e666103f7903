/* Signing in with Steam, against a stand-in that gives each reply that Steam is known to. */
#include "tests/support/steam.h"

#include "tests/api/jam.h"

struct scene {
    struct steam *steam;
    const char *game;
};

static struct scene new_scene(void)
{
    struct scene scene = {steam_start(), new_game("{}")};
    steam_add_to(scene.steam, shared_server(), scene.game);
    return scene;
}

/* `more` is "" or further JSON fields, after a comma. */
static struct reply present(struct scene scene, const char *ticket, const char *more)
{
    return sign_in(shared_server(), textf("{'game': '%s', 'provider': 'steam', 'ticket': '%s'%s}",
                                          scene.game, ticket, more));
}

static struct caller enter(struct scene scene, const char *steam_id)
{
    struct caller player = anonymous(shared_server());
    player.device_key = unique_name();
    return signed_in(player, present(scene, steam_ticket(steam_id),
                                     textf(", 'device_key': '%s'", player.device_key)));
}

static struct reply link_to(struct caller player, const char *provider, const char *steam_id)
{
    return call(player, textf("PUT /v1/me/identities/%s", provider),
                .json = textf("{'ticket': '%s'}", steam_ticket(steam_id)));
}

static struct reply set_provider(struct scene scene, const char *name, const char *more)
{
    return manage(
        scene.game, "PUT", textf("/providers/%s", name),
        textf("{'kind': 'steam', 'app_ids': [480], 'url': '%s'%s}", scene.steam->url, more));
}

TEST(saves_follow_a_steam_account_from_the_demo_to_another_pc_and_no_other_account)
{
    struct scene scene = new_scene();
    struct reply first =
        present(scene, steam_ticket_for(STEAM_ANN, STEAM_DEMO_APP, "saveslot"), "");
    expect_json(first, 201, "{'created': true, 'player': {'guest': false}}");
    expect(put(signed_in(anonymous(shared_server()), first), "a", "from the demo"), 201);

    expect_text(load(enter(scene, STEAM_ANN), "a"), "from the demo");
    /* Both borrow the game from one family member. */
    expect_problem(load(enter(scene, STEAM_BOB), "a"), 404, "slot_not_found");
    expect_problem(load(enter(new_scene(), STEAM_ANN), "a"), 404, "slot_not_found");
    expect_problem(present(scene, steam_ticket("7"), ", 'create': false"), 401, "unknown_identity");
}

TEST(a_guest_brings_their_saves_to_steam_only_by_merging)
{
    struct scene scene = new_scene();
    struct caller guest = new_guest_of(shared_server(), scene.game);
    expect(put(guest, "a", "offline"), 201);
    enter(scene, STEAM_ANN);
    const char *key = textf(", 'device_key': '%s'", guest.device_key);
    expect_problem(present(scene, steam_ticket(STEAM_ANN), key), 409, "guest_has_data");
    expect(present(scene, steam_ticket(STEAM_ANN), textf("%s, 'merge': true", key)), 201);

    /* The key is now Ann's, and Bob gains nothing by bringing it. */
    struct caller bob =
        signed_in(guest, present(scene, steam_ticket(STEAM_BOB), textf("%s, 'merge': true", key)));
    ck_assert_str_eq(slot_names(bob), "");
    expect_text(load(enter(scene, STEAM_ANN), "a"), "offline");
}

TEST(a_guest_who_brings_a_new_identity_stays_the_same_player_on_every_device)
{
    struct scene scene = new_scene();
    struct caller pc = new_guest_of(shared_server(), scene.game);
    struct caller phone = pair_device(pc, "phone");
    expect(put(phone, "a", "from the phone"), 201);
    expect_json(present(scene, steam_ticket(STEAM_ANN),
                        textf(", 'device_key': '%s', 'merge': true", pc.device_key)),
                201, textf("{'created': false, 'player': {'id': '%s', 'guest': false}}", pc.id));
    expect_text(load(phone, "a"), "from the phone");
    ck_assert_str_eq(enter(scene, STEAM_ANN).id, pc.id);
}

static void enter_as_ann(size_t index, void *scene)
{
    (void)index;
    enter(*(struct scene *)scene, STEAM_ANN);
}

TEST(first_sign_ins_at_once_make_one_player)
{
    struct scene scene = new_scene();
    race(12, enter_as_ann, &scene);
    ck_assert_int_eq(
        sql_number(shared_server(),
                   textf("SELECT count(*) FROM players WHERE game = '%s'", scene.game)),
        1);
}

TEST(a_bad_ticket_is_refused_with_its_cause)
{
    struct scene scene = new_scene();
    const char *const tickets[][2] = {
        {"00", "can't read"},
        {"4141414141414141", "invalid"},
        {steam_ticket_for(STEAM_ANN, 999, "saveslot"), "app_ids"},
        {steam_ticket_for(STEAM_ANN, STEAM_GAME_APP, "another service"), "identity"},
        {"", "hex"},
        {"abc", "hex"},
        {textf("%s&identity=x", steam_ticket(STEAM_ANN)), "hex"},
        {text_repeat("00", 2561), "hex"},
    };
    for (size_t i = 0; i < COUNT(tickets); i++)
        assert_contains(
            field(expect_problem(present(scene, tickets[i][0], ""), 401, "invalid_ticket"),
                  "detail"),
            tickets[i][1]);
    ck_assert_int_eq(scene.steam->requests, 5);

    expect(set_provider(scene, "steam", ", 'identity': 'another service'"), 200);
    expect(present(scene, textf(" %s\\r\\n", tickets[3][0]), ""), 201);
    expect_problem(present(scene, "00", ", 'username': 'a'"), 400, "invalid_field");
    expect_problem(sign_in(shared_server(), "{'provider': 'steam', 'ticket': '00'}"), 404,
                   "provider_not_found");
}

TEST(an_outage_and_a_wrong_setting_are_no_refusals_and_a_known_device_goes_on)
{
    struct scene scene = new_scene();
    struct caller player = enter(scene, STEAM_ANN);
    struct steam *elsewhere = steam_start();
    const struct {
        const char *reply;
        int status;
    } replies[] = {
        {STEAM_DOWN, 503},
        {"429 Too Many Requests\r\n\r\n", 503},
        {"200 OK\r\n\r\n<html>Maintenance</html>", 503},
        {"200 OK\r\nContent-Length: 99\r\n\r\n{", 503},
        {"200 OK\r\n\r\n{\"response\":{}}", 503},
        {"200 OK\r\n\r\n{\"response\":{\"error\":{\"errorcode\":2}}}", 503},
        {"200 OK\r\n\r\n{\"response\":{\"params\":{\"result\":\"OK\",\"steamid\":\"1\\\"\"}}}",
         503},
        {"200 OK\r\n\r\n{\"response\":{\"params\":{\"result\":\"Denied\",\"steamid\":\"1\"}}}",
         503},
        {textf("200 OK\r\n\r\n%s", text_repeat(" ", MIB)), 503},
        {"400 Bad Request\r\n\r\n<html></html>", 500},
        {"403 Forbidden\r\n\r\n<html></html>", 500},
        {textf("302 Found\r\nLocation: %s\r\n\r\n", elsewhere->url), 500},
    };
    for (size_t i = 0; i < COUNT(replies); i++) {
        scene.steam->reply = replies[i].reply;
        ck_assert_str_eq(
            field(expect(present(scene, steam_ticket(STEAM_ANN), ""), replies[i].status), "code"),
            replies[i].status == 503 ? "provider_unavailable" : "provider_misconfigured");
    }
    ck_assert_int_eq(elsewhere->requests, 0);
    expect_json(
        sign_in(shared_server(), textf("{'game': '%s', 'device_key': '%s', 'create': false}",
                                       scene.game, player.device_key)),
        201, textf("{'player': {'id': '%s'}}", player.id));
}

TEST(a_silent_steam_delays_nobody_else_and_is_given_up)
{
    struct scene silent = new_scene();
    struct scene sound = new_scene();
    silent.steam->reply = STEAM_SILENT;
    const char *body = textf("{\"game\": \"%s\", \"provider\": \"steam\", \"ticket\": \"%s\"}",
                             silent.game, steam_ticket(STEAM_ANN));
    int waiting[48];
    for (size_t i = 0; i < COUNT(waiting); i++)
        waiting[i] = send_request(shared_server(), (struct caller){.token = "none"},
                                  "POST /v1/sessions", "", body);
    eventually(silent.steam->requests >= 16);

    expect(put_bytes(enter(sound, STEAM_BOB), "a", random_bytes(1, 2 * MIB)), 201);
    ck_assert_int_eq(silent.steam->requests, 16);
    for (size_t i = 0; i < COUNT(waiting); i++)
        assert_contains(reply_on(waiting[i]).data, "provider_unavailable");
}

TEST(a_secret_is_never_shown_or_sent_to_a_new_address)
{
    struct scene scene = new_scene();
    struct caller player = enter(scene, STEAM_ANN);
    assert_lacks(
        expect_json(set_provider(scene, "steam", ""), 200, "{'has_secret': true}").body.data,
        STEAM_KEY);
    enter(scene, STEAM_ANN);
    struct scene moved = {steam_start(), scene.game};
    expect_problem(set_provider(moved, "steam", ""), 400, "invalid_field");
    expect_problem(set_provider(moved, "steam", ", 'secret': 'a\\r\\nX: y'"), 400, "invalid_field");
    expect(set_provider(scene, "steam", ", 'secret': '" STEAM_KEY "0'"), 200);
    expect_problem(present(scene, steam_ticket(STEAM_ANN), ""), 500, "provider_misconfigured");
    assert_contains(server_log(shared_server()), "does not accept the provider's secret");

    const struct bytes shown[] = {
        expect_json(manage(scene.game, "GET", "/providers", NULL), 200,
                    "{'providers': [{'name': 'steam'}]}")
            .body,
        expect(manage(scene.game, "GET", "/audit", NULL), 200).body,
        expect(call(player, "GET /v1/me/export"), 200).body,
        bytes_of(server_log(shared_server())),
    };
    for (size_t i = 0; i < COUNT(shown); i++)
        ck_assert(!memmem(shown[i].data, shown[i].size, STEAM_KEY, strlen(STEAM_KEY)));
    assert_lacks(server_log(shared_server()), steam_ticket(STEAM_ANN));
}

TEST(identities_are_linked_listed_and_unlinked_but_never_the_last_way_in)
{
    struct scene scene = new_scene();
    expect(set_provider(scene, "Other", ", 'secret': '" STEAM_KEY "'"), 201);
    struct caller player = new_guest_of(shared_server(), scene.game);
    expect_json(link_to(player, "steam", STEAM_ANN), 201,
                "{'identities': [{'provider': 'steam', 'subject': '" STEAM_ANN "'}]}");
    expect(link_to(player, "STEAM", STEAM_ANN), 200);
    ck_assert_str_eq(enter(scene, STEAM_ANN).id, player.id);
    expect_problem(link_to(player, "steam", STEAM_BOB), 409, "already_linked");
    expect_problem(link_to(new_guest_of(shared_server(), scene.game), "steam", STEAM_ANN), 409,
                   "identity_taken");
    expect_problem(call(player, "DELETE /v1/me/identities/steam"), 409, "last_way_in");
    expect_problem(call(player, "DELETE /v1/me/identities/other"), 404, "identity_not_found");

    expect(link_to(player, "other", STEAM_BOB), 201);
    ck_assert_str_eq(fields(call(player, "GET /v1/me/identities"), "identities", "provider"),
                     "other,steam");
    expect(manage(scene.game, "DELETE", "/providers/other", NULL), 204);
    expect_problem(manage(scene.game, "DELETE", "/providers/other", NULL), 404,
                   "provider_not_found");
    expect_problem(call(player, "DELETE /v1/me/identities/steam"), 409, "last_way_in");
    expect(set_provider(scene, "other", ", 'secret': '" STEAM_KEY "'"), 201);
    expect(call(player, "DELETE /v1/me/identities/steam"), 204);
    ck_assert_str_ne(enter(scene, STEAM_ANN).id, player.id);

    expect(call(as_operator(player), "DELETE /v1/me/identities/other"), 204);
    expect_json(call(player, "GET /v1/me"), 200, "{'guest': true}");
}

TEST(an_operator_finds_bans_and_erases_a_player_by_their_identity)
{
    struct scene scene = new_scene();
    struct caller player = enter(scene, STEAM_ANN);
    enter(scene, STEAM_BOB);
    const char *found = textf(
        "{'players': [{'id': '%s', 'identities': [{'subject': '" STEAM_ANN "'}]}]}", player.id);
    expect_json(manage(scene.game, "GET", "/players?q=" STEAM_ANN, NULL), 200, found);
    expect_json(manage(scene.game, "GET", "/players?q=Steam:" STEAM_ANN, NULL), 200, found);
    const char *zip =
        file_write(textf("%s/export.zip", temp_folder()), call(player, "GET /v1/me/export").body);
    assert_contains(expect_exit(run("unzip", "-p", zip, "profile.json"), 0).out.data, STEAM_ANN);

    expect(manage(scene.game, "PATCH", textf("/players/%s", player.id), "{'banned': true}"), 200);
    expect_problem(present(scene, steam_ticket(STEAM_ANN), ""), 403, "banned");
    expect(call(as_operator(player), "DELETE /v1/me"), 204);
    expect_json(present(scene, steam_ticket(STEAM_ANN), ""), 201, "{'created': true}");
}

TEST(only_refused_tickets_count_against_an_address)
{
    struct scene scene = new_scene();
    struct caller sender =
        anonymous(server_start(.rate_limit = true, .flags = {"--trusted-proxy", "127.0.0.1"}));
    sender.header = "X-Forwarded-For: 192.0.2.170";
    const char *body = textf("{'game': '%s', 'provider': 'steam', 'ticket': '00'}", scene.game);
    scene.steam->reply = STEAM_DOWN;
    for (int i = 0; i < 101; i++)
        expect(call(sender, "POST /v1/sessions", .json = body), 503);
    scene.steam->reply = NULL;
    for (int i = 0; i < 100; i++)
        expect(call(sender, "POST /v1/sessions", .json = body), 401);
    /* One attempt comes back every nine seconds. */
    eventually(call(sender, "POST /v1/sessions", .json = body).status == 429);
}
