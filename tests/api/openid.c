/* Signing in with an ID token, against npm's oidc-provider. */
#include "tests/api/issuer.h"

#include <time.h>
#include <unistd.h>

#define AUDIENCES "['RS256', 'RS384', 'RS512', 'ES256', 'ES384']"

struct scene {
    const char *issuer;
    const char *game;
};

static struct reply set_provider(struct scene scene, const char *audiences, const char *more)
{
    return manage(scene.game, "PUT", "/providers/sso",
                  textf("{'kind': 'oidc', 'issuer': '%s', 'audiences': %s%s}", scene.issuer,
                        audiences, more));
}

static struct scene new_scene(void)
{
    struct scene scene = {issuer_start(), new_game("{}")};
    expect(set_provider(scene, AUDIENCES, ""), 201);
    return scene;
}

static struct reply present(struct scene scene, const char *token)
{
    return sign_in_by_ticket(shared_server(), scene.game, "sso", token);
}

static const char *token_of(struct scene scene, const char *client, const char *player)
{
    return field(issuer_steer(scene.issuer, "sign-in",
                              textf("{'client': '%s', 'player': '%s'}", client, player)),
                 "token");
}

static long long fetches(struct scene scene)
{
    return field_number(issuer_steer(scene.issuer, "state", "{}"), "fetches");
}

static void set_replies(struct scene scene, const char *json)
{
    issuer_steer(scene.issuer, "state", textf("{'replies': %s}", json));
}

TEST(a_providers_own_tokens_sign_in_with_each_algorithm_and_no_forgery_does)
{
    struct scene scene = new_scene();
    const char *ann =
        field(expect(present(scene, token_of(scene, "RS256", "ann")), 201), "player.id");
    const char *is_ann = textf("{'created': false, 'player': {'id': '%s'}}", ann);
    const char *const clients[] = {"RS384", "RS512", "ES256", "ES384"};
    for (size_t i = 0; i < COUNT(clients); i++)
        expect_json(present(scene, token_of(scene, clients[i], "ann")), 201, is_ann);
    expect_json(present(scene, token_of(scene, "RS256", "Ann")), 201, "{'created': true}");

    const char *const sound[] = {
        "{}", "{'aud': ['RS256']}", "{'azp': 'a phone'}",
        "{'aud': ['other', 'RS256'], 'azp': 'RS256'}",
        textf("{'exp': %lld, 'nbf': %lld}", (long long)time(NULL) - 5, (long long)time(NULL) + 50)};
    for (size_t i = 0; i < COUNT(sound); i++)
        expect_json(present(scene, issuer_sign(scene.issuer, sound[i])), 201, is_ann);
    ck_assert_int_eq(fetches(scene), 1);

    struct reply list = issuer_steer(scene.issuer, "forgeries", "{}");
    size_t count = json_array_size(json_at(list.json, "forgeries"));
    ck_assert_uint_gt(count, 30);
    for (size_t i = 0; i < count; i++) {
        struct reply reply = present(scene, field(list, textf("forgeries.%zu.2", i)));
        require(reply.status == 401 && strcmp(field(reply, "code"), "invalid_ticket") == 0 &&
                    strstr(field(reply, "detail"), field(list, textf("forgeries.%zu.1", i))),
                "%s: %s", field(list, textf("forgeries.%zu.0", i)), reply.body.data);
    }
    /* Two named unknown keys, which is worth one more look in a minute. */
    ck_assert_int_eq(fetches(scene), 2);

    struct caller guest = new_guest_of(shared_server(), scene.game);
    expect_problem(call(guest, "PUT /v1/me/identities/sso",
                        .json = textf("{'ticket': '%s'}",
                                      issuer_sign(scene.issuer, "{'sub': 'cy', 'aud': 'x'}"))),
                   401, "invalid_ticket");
    expect(call(guest, "PUT /v1/me/identities/sso",
                .json = textf("{'ticket': '%s'}", token_of(scene, "ES256", "cy"))),
           201);
    ck_assert_str_eq(field(present(scene, token_of(scene, "RS256", "cy")), "player.id"), guest.id);
}

TEST(keys_rotate_and_the_last_good_ones_outlast_an_outage)
{
    struct scene scene = new_scene();
    const char *old = token_of(scene, "RS256", "ann");
    expect(present(scene, old), 201);
    set_replies(scene, "{'/jwks': {'headers': {'cache-control': 'public, max-age=1'}}}");
    issuer_steer(scene.issuer, "rotate", "{}");
    const char *second = token_of(scene, "RS256", "ann");
    expect_json(present(scene, second), 201, "{'created': false}");
    expect_problem(present(scene, old), 401, "invalid_ticket");

    /* A key that is withdrawn stops working once Cache-Control has run out. */
    issuer_steer(scene.issuer, "rotate", "{}");
    const char *third = token_of(scene, "RS256", "ann");
    sleep_ms(1100);
    expect_problem(present(scene, second), 401, "invalid_ticket");

    set_replies(scene, "{'/jwks': {'status': 503}}");
    long long before = fetches(scene);
    sleep_ms(1100);
    expect(present(scene, third), 201);
    issuer_steer(scene.issuer, "rotate", "{}");
    expect_problem(present(scene, token_of(scene, "RS256", "ann")), 503, "provider_unavailable");
    expect(present(scene, third), 201);
    ck_assert_int_eq(fetches(scene), before + 1);
}

TEST(a_change_of_settings_holds_at_once_on_every_server)
{
    struct scene scene = new_scene();
    struct server *other = server_start_node();
    const char *token = issuer_sign(scene.issuer, "{}");
    expect(sign_in_by_ticket(other, scene.game, "sso", token), 201);
    expect(set_provider(scene, "['ES256']", ""), 200);
    expect_problem(sign_in_by_ticket(other, scene.game, "sso", token), 401, "invalid_ticket");
    expect(set_provider(scene, AUDIENCES, ""), 200);
    expect(sign_in_by_ticket(other, scene.game, " SSO ", token), 201);
    expect(manage(scene.game, "DELETE", "/providers/sso", NULL), 204);
    expect_problem(sign_in_by_ticket(other, scene.game, "sso", token), 404, "provider_not_found");

    /* Another issuer's "ann" is somebody else. */
    struct scene moved = {textf("%s/moved", scene.issuer), scene.game};
    expect_problem(set_provider(moved, AUDIENCES, ""), 409, "provider_in_use");
    expect(set_provider(moved, AUDIENCES,
                        textf(", 'keep_identities': true, 'keys_url': '%s/jwks'", scene.issuer)),
           201);
    expect_json(present(scene, issuer_sign(scene.issuer, textf("{'iss': '%s'}", moved.issuer))),
                201, "{'created': false}");
}

static void expect_fault(struct scene scene, int status, const char *cause)
{
    size_t logged = strlen(server_log(shared_server()));
    expect(set_provider(scene, AUDIENCES, ""), 200);
    struct reply reply = expect(present(scene, "eyJhbGciOiJSUzI1NiJ9.e30.AAAA"), status);
    ck_assert_str_eq(field(reply, "code"),
                     status == 500 ? "provider_misconfigured" : "provider_unavailable");
    assert_lacks(reply.body.data, "127.0.0.1");
    assert_contains(server_log(shared_server()) + logged, cause);
}

TEST(a_wrong_setting_and_an_outage_are_told_apart_and_the_log_names_the_cause)
{
    struct scene scene = new_scene();
    expect_fault((struct scene){textf("%s/", scene.issuer), scene.game}, 500,
                 "the issuer calls itself");
    expect_fault((struct scene){textf("%s/realm", scene.issuer), scene.game}, 500, "answered 404");
    set_replies(scene, "{'/jwks': {'status': 302, 'headers': {'location': '/trap'}}}");
    expect_fault(scene, 500, "answered 302");
    set_replies(scene, textf("{'/.well-known/openid-configuration': {'body': {'issuer': '%s', "
                             "'jwks_uri': 'file:///dev/null'}}}",
                             scene.issuer));
    expect_fault(scene, 500, "no jwks_uri with HTTPS");
    set_replies(scene, "{'/jwks': {'status': 500}}");
    expect_fault(scene, 503, "answered 500");
    set_replies(scene, "{}");
    issuer_steer(scene.issuer, "weaken", "{}");
    expect_fault(scene, 500, "no RSA or EC signing key");

    int port;
    close(wire_listen(&port));
    expect_fault((struct scene){textf("http://127.0.0.1:%d", port), scene.game}, 503, "connect");

    const char *folder = temp_folder();
    expect_exit(run_command(.argv = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                                     "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=127.0.0.1",
                                     "-keyout", "key", "-out", "certificate"},
                            .folder = folder),
                0);
    port = nginx_launch("ssl", textf("ssl_certificate %s/certificate; ssl_certificate_key %s/key;",
                                     folder, folder));
    expect_fault((struct scene){textf("https://127.0.0.1:%d", port), scene.game}, 500,
                 "certificate");
}

/* None of these is stored, so none is ever called. */
static const char *const bad_settings[][2] = {
    {"{'issuer': 'http://127.0.0.1:1'}", "kind"},
    {"{'kind': 'saml'}", "kind"},
    {"{'kind': 'oidc', 'issuer': 'http://127.0.0.1:1'}", "audiences"},
    {"{'kind': 'oidc', 'issuer': 'http://127.0.0.1:1', 'audiences': []}", "audiences"},
    {"{'kind': 'oidc', 'issuer': 'http://127.0.0.1:1', 'audiences': [' ']}", "audiences"},
    {"{'kind': 'oidc', 'issuer': 'http://127.0.0.1:1', 'audiences': ['a'], 'secret': 's'}",
     "secret"},
    {"{'kind': 'oidc', 'issuer': '', 'audiences': ['a']}", "issuer"},
    {"{'kind': 'oidc', 'issuer': 'http://id.invalid', 'audiences': ['a']}", "issuer"},
    {"{'kind': 'oidc', 'issuer': 'http://127.0.0.1.invalid', 'audiences': ['a']}", "issuer"},
    {"{'kind': 'oidc', 'issuer': 'http://127.0.0.1@id.invalid', 'audiences': ['a']}", "issuer"},
    {"{'kind': 'oidc', 'issuer': 'ftp://127.0.0.1', 'audiences': ['a']}", "issuer"},
    {"{'kind': 'steam', 'app_ids': [0.5], 'secret': 's', 'url': 'http://127.0.0.1:1'}", "app_ids"},
    {"{'kind': 'steam', 'app_ids': ['480'], 'url': 'http://127.0.0.1:1'}", "secret"},
};

TEST(a_faulty_provider_is_refused_by_its_field)
{
    const char *game = new_game("{}");
    for (size_t i = 0; i < COUNT(bad_settings); i++)
        assert_contains(
            field(expect(manage(game, "PUT", "/providers/p", bad_settings[i][0]), 400), "detail"),
            textf("\"%s\"", bad_settings[i][1]));
    expect_problem(manage(game, "DELETE", "/providers/a%20b", NULL), 400, "invalid_name");
    expect_json(manage(game, "GET", "/providers", NULL), 200, "{'providers': []}");
}
