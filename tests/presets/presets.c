/* Google, Apple, Epic and Steam, as their own documentation describes them. None is reached. */
#include "tests/api/issuer.h"

#define EPIC "https://api.epicgames.dev"

static const struct {
    const char *kind;
    const char *claims;
    int status;
} tokens[] = {
    {"google", "'iss': 'https://accounts.google.com'", 201},
    {"google", "'iss': 'accounts.google.com', 'azp': 'the Android client'", 201},
    {"google", "'iss': 'https://accounts.google.com', 'aud': 'another game'", 401},
    {"google", "'iss': 'https://appleid.apple.com'", 401},
    {"apple", "'iss': 'https://appleid.apple.com', 'email_verified': 'true'", 201},
    {"apple", "'iss': 'https://appleid.apple.com', 'aud': 'another.app'", 401},
    {"epic", "'iss': '" EPIC "/epic/oauth/v2'", 201},
    {"epic", "'iss': '" EPIC "/epic/oauth/v1'", 201},
    {"epic", "'iss': '" EPIC ".invalid/epic/oauth/v2'", 401},
    {"epic", "'iss': '" EPIC "/auth/v1/oauth'", 401},
    {"epic_connect", "'iss': '" EPIC "/auth/v1/oauth', 'pfdid': 'live'", 201},
    {"epic_connect", "'iss': '" EPIC "/auth/v1/oauth', 'pfdid': 'development'", 401},
    {"epic_connect", "'iss': '" EPIC "/auth/v1/oauth'", 401},
};

static const char *game_with(const char *kind, const char *more)
{
    const char *game = new_game("{}");
    const char *needs = strcmp(kind, "steam") == 0 ? "'app_ids': [480], 'secret': 'none'"
                        : strcmp(kind, "epic_connect") == 0
                            ? "'audiences': ['RS256'], 'deployments': ['live']"
                            : "'audiences': ['RS256']";
    expect(manage(game, "PUT", "/providers/p", textf("{'kind': '%s', %s%s}", kind, needs, more)),
           201);
    return game;
}

TEST(a_preset_takes_its_own_issuers_tokens_and_no_others)
{
    const char *issuer = issuer_start();
    for (size_t i = 0; i < COUNT(tokens); i++) {
        const char *game = game_with(tokens[i].kind, textf(", 'keys_url': '%s/jwks'", issuer));
        struct reply reply = sign_in_by_ticket(
            shared_server(), game, "p", issuer_sign(issuer, textf("{%s}", tokens[i].claims)));
        require(reply.status == tokens[i].status, "%s, %s: %s", tokens[i].kind, tokens[i].claims,
                reply.body.data);
    }
}

static const char *const addresses[][2] = {
    {"google", "https://www.googleapis.com/oauth2/v3/certs"},
    {"apple", "https://appleid.apple.com/auth/keys"},
    {"epic", EPIC "/epic/oauth/v2/.well-known/jwks.json"},
    {"epic_connect", EPIC "/auth/v1/oauth/jwks"},
    {"steam", "https://partner.steam-api.com/ISteamUserAuth/AuthenticateUserTicket/v1/"},
};

TEST_EACH(a_preset_that_is_out_of_reach_is_an_outage_at_its_own_address, addresses)
{
    const char *ticket =
        strcmp(addresses[row][0], "steam") == 0 ? "00" : "eyJhbGciOiJSUzI1NiJ9.e30.AAAA";
    expect_problem(
        sign_in_by_ticket(shared_server(), game_with(addresses[row][0], ""), "p", ticket), 503,
        "provider_unavailable");
    assert_contains(server_log(shared_server()), textf("%s: ", addresses[row][1]));
}
