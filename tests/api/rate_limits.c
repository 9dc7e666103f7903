/* Guessing is slowed, and a stranger can't use that to lock a player out. */
#include "tests/api/steps.h"
#include "tests/support/clock.h"

/* Counts live in the shared database, so each test claims addresses of its own. */
static struct server *behind_a_proxy(void)
{
    return server_start(.rate_limit = true, .flags = {"--trusted-proxy", "10.0.0.0/8,127.0.0.1"});
}

/* The address is only text in a header: every request comes from loopback. */
static struct caller from(const struct server *server, const char *address)
{
    struct caller caller = anonymous(server);
    caller.header = textf("X-Forwarded-For: %s", address);
    return caller;
}

static struct reply try_password(struct caller caller, const char *username, const char *password)
{
    return call(caller, "POST /v1/sessions",
                .json = textf("{'username': '%s', 'password': '%s'}", username, password));
}

static struct reply try_pairing(struct caller caller)
{
    return call(caller, "POST /v1/sessions",
                .json = textf("{'pairing_code': 'AAAA-AAAA', 'device_key': '%s'}", unique_name()));
}

static void use_up_pairing_guesses(struct caller caller)
{
    for (int i = 0; i < 10; i++)
        expect_problem(try_pairing(caller), 401, "invalid_pairing_code");
}

TEST(failed_passwords_are_limited_without_locking_the_player_out)
{
    struct server *server = behind_a_proxy();
    struct caller stranger = from(server, "192.0.2.1");
    const char *name = unique_name();
    const char *key = unique_name();
    expect(sign_up(shared_server(), name, textf(", 'device_key': '%s'", key)), 201);
    for (int i = 0; i < 10; i++)
        expect(try_password(stranger, name, "just a guess"), 401);

    expect_problem(try_password(stranger, name, PASSWORD), 429, "rate_limited");
    expect(try_password(stranger, textf(" %s ", name), PASSWORD), 429);
    expect(try_password(via(behind_a_proxy(), stranger), name, PASSWORD), 429);
    expect(try_password(from(server, "192.0.2.2"), name, PASSWORD), 201);

    /* The player's own device gets in even from the stranger's address. */
    expect(call(stranger, "POST /v1/sessions", .json = textf("{'device_key': '%s'}", key)), 201);
    expect(call(stranger, "POST /v1/sessions",
                .json = textf("{'username': '%s', 'password': '" PASSWORD "', 'device_key': '%s'}",
                              name, key)),
           201);
}

TEST(good_passwords_are_not_counted)
{
    struct caller player = from(behind_a_proxy(), "192.0.2.3");
    const char *name = unique_name();
    expect(sign_up(shared_server(), name, ""), 201);
    for (int i = 0; i < 12; i++)
        expect(try_password(player, name, PASSWORD), 201);
}

TEST(recovery_codes_and_old_passwords_cannot_be_guessed_freely)
{
    struct server *server = behind_a_proxy();
    const char *name = unique_name();
    struct caller thief = signed_in(from(server, "192.0.2.4"), sign_up(shared_server(), name, ""));
    const char *reset =
        textf("{'username': '%s', 'recovery_code': 'AAAA', 'password': 'new password'}", name);
    const char *change = "{'old_password': 'just a guess', 'password': 'new password'}";
    for (int i = 0; i <= 10; i++) {
        expect(call(from(server, "192.0.2.5"), "POST /v1/password-resets", .json = reset),
               i < 10 ? 401 : 429);
        expect(call(thief, "PUT /v1/me/credentials", .json = change), i < 10 ? 403 : 429);
    }
}

TEST(pairing_more_devices_buys_few_more_guesses)
{
    struct server *server = behind_a_proxy();
    struct caller thief =
        signed_in(anonymous(shared_server()), sign_up(shared_server(), unique_name(), ""));
    const char *change = "{'old_password': 'just a guess', 'password': 'new password'}";
    int allowed = 0;
    for (int i = 0; i < 40; i++) {
        struct caller device = via(server, pair_device(thief, "another"));
        allowed += call(device, "PUT /v1/me/credentials", .json = change).status == 403;
    }
    /* The allowance refills while it is being used. */
    ck_assert_int_ge(allowed, 30);
    ck_assert_int_lt(allowed, 35);
}

static void guess_pairing(size_t index, void *context)
{
    struct reply reply = try_pairing(*(struct caller *)context);
    ck_assert_msg(reply.status == 401 || reply.status == 429, "guess %zu: %d", index, reply.status);
}

TEST(pairing_guesses_are_limited_also_when_made_at_once)
{
    struct caller stranger = from(behind_a_proxy(), "192.0.2.6");
    race(10, guess_pairing, &stranger);
    expect_problem(try_pairing(stranger), 429, "rate_limited");
}

TEST(sign_ups_are_limited_but_returning_devices_are_not)
{
    struct caller caller = from(behind_a_proxy(), "192.0.2.7");
    const char *game = new_game("{'limits': {'signups_per_hour': 2}}");
    const char *first = textf("{'game': '%s', 'device_key': '%s'}", game, unique_name());
    const char *account = "{'game': '%s', 'username': 'NAME', 'password': '" PASSWORD "'}";
    account = text_replace(account, "%s", game);
    expect(call(caller, "POST /v1/sessions", .json = first), 201);
    expect(call(caller, "POST /v1/players", .json = text_replace(account, "NAME", "one")), 201);

    expect(call(caller, "POST /v1/players", .json = text_replace(account, "NAME", "two")), 429);
    expect(call(caller, "POST /v1/sessions",
                .json = textf("{'game': '%s', 'device_key': '%s'}", game, unique_name())),
           429);
    expect(call(caller, "POST /v1/sessions", .json = first), 201);
}

TEST(limits_are_on_by_default_and_ignore_forwarded_addresses)
{
    struct server *server = server_start(.database = database_create(), .rate_limit = true);
    use_up_pairing_guesses(from(server, "192.0.2.8"));
    expect(try_pairing(from(server, "192.0.2.9")), 429);
    expect(try_pairing(anonymous(server_start(.database = server->database))), 401);
}

TEST(only_the_address_that_a_trusted_proxy_added_counts)
{
    struct server *server = behind_a_proxy();
    use_up_pairing_guesses(from(server, "192.0.2.10"));
    expect(try_pairing(from(server, "198.51.100.1, 192.0.2.10")), 429);
    expect(try_pairing(from(server, "192.0.2.10, 10.1.2.3")), 429);
    expect(call(from(server, "198.51.100.2"), "POST /v1/sessions",
                .json = textf("{'pairing_code': 'AAAA-AAAA', 'device_key': '%s'}", unique_name()),
                .headers = {"X-Forwarded-For: 192.0.2.10"}),
           429);
    expect(try_pairing(from(server, "192.0.2.10, 198.51.100.1")), 401);
}

TEST(an_ipv6_network_counts_as_one_address)
{
    struct server *server = behind_a_proxy();
    use_up_pairing_guesses(from(server, "2001:db8:0:1::1"));
    expect(try_pairing(from(server, "2001:db8:0:1::2")), 429);
    expect(try_pairing(from(server, "2001:db8:0:2::1")), 401);
}

TEST(one_address_cannot_try_a_password_on_every_username)
{
    struct caller stranger = from(behind_a_proxy(), "192.0.2.11");
    int allowed = 0;
    while (allowed < 120 && try_password(stranger, unique_name(), PASSWORD).status == 401)
        allowed++;
    /* The allowance refills while it is being used. */
    ck_assert_int_ge(allowed, 100);
    ck_assert_int_lt(allowed, 110);
}

static const int64_t clock_errors[] = {2 * HOUR, 890};

TEST_EACH(correcting_a_clock_that_was_ahead_locks_nobody_out, clock_errors)
{
    struct server *server =
        server_start(.database = database_create_with_clock(), .rate_limit = true);
    clock_advance(server->database, clock_errors[row]);
    expect(sign_up(server, "ann", ""), 201);
    expect(try_password(anonymous(server), "ann", PASSWORD), 201);
    use_up_pairing_guesses(anonymous(server));

    clock_advance(server->database, -clock_errors[row]);
    expect(try_password(anonymous(server), "ann", PASSWORD), 201);
    expect(sign_up(server, "bob", ""), 201);
    use_up_pairing_guesses(anonymous(server));
    expect_problem(try_pairing(anonymous(server)), 429, "rate_limited");
}
