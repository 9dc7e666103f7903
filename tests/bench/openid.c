/* A returning player's sign-in with an ID token, against the same with the device's key alone. */
#include "tests/bench/device.h"
#include "tests/bench/suites.h"
#include "tests/bench/trial.h"

#include <arpa/inet.h>
#include <gnutls/abstract.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only a name: the provider is given the address of its keys. */
#define ISSUER "http://127.0.0.1/issuer"

static char **tokens; /* by player */

struct key_server {
    int listener;
    char *reply;
};

static char *base64url(const void *bytes, size_t size)
{
    size_t capacity = sodium_base64_encoded_len(size, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return sodium_bin2base64(allocate(capacity, 1), capacity, bytes, size,
                             sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

/* With claims as long as Google's. */
static char *sign_token(gnutls_privkey_t key, size_t player)
{
    static const char header[] = "{\"alg\":\"RS256\",\"kid\":\"1\",\"typ\":\"JWT\"}";
    char *claims = text_of(
        "{\"iss\":\"" ISSUER
        "\",\"aud\":\"game\",\"azp\":\"game\",\"sub\":\"%021zu\",\"iat\":1,\"exp\":9999999999,"
        "\"email\":\"player@example.com\",\"email_verified\":true,\"picture\":\"%0200d\"}",
        player, 0);
    char *parts[3] = {base64url(header, strlen(header)), base64url(claims, strlen(claims))};
    char *input = text_of("%s.%s", parts[0], parts[1]);
    gnutls_datum_t signature;
    if (gnutls_privkey_sign_data(key, GNUTLS_DIG_SHA256, 0,
                                 &(gnutls_datum_t){(unsigned char *)input, (unsigned)strlen(input)},
                                 &signature) != 0)
        die("cannot sign a token");
    parts[2] = base64url(signature.data, signature.size);
    char *token = text_of("%s.%s", input, parts[2]);
    for (size_t i = 0; i < COUNT(parts); i++)
        free(parts[i]);
    gnutls_free(signature.data);
    free(input);
    free(claims);
    return token;
}

static char *keys_reply(gnutls_privkey_t key)
{
    gnutls_datum_t modulus;
    gnutls_privkey_export_rsa_raw(key, &modulus, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    char *encoded = base64url(modulus.data, modulus.size);
    char *reply = text_of(
        "HTTP/1.1 200 "
        "OK\r\n\r\n{\"keys\":[{\"kty\":\"RSA\",\"kid\":\"1\",\"e\":\"AQAB\",\"n\":\"%s\"}]}",
        encoded);
    free(encoded);
    gnutls_free(modulus.data);
    return reply;
}

/* Only once, so a server that fetched them again would show errors. */
static void *serve_keys(void *context)
{
    const struct key_server *server = context;
    char request[4096];
    int connection = accept(server->listener, NULL, NULL);
    if (read(connection, request, sizeof request) <= 0 ||
        write(connection, server->reply, strlen(server->reply)) <= 0)
        die("cannot serve the keys");
    close(connection);
    close(server->listener);
    return NULL;
}

static void add_provider(const struct server *server, int listener)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        die("cannot listen on loopback");
    char *settings = text_of("{\"kind\":\"oidc\",\"issuer\":\"" ISSUER
                             "\",\"audiences\":[\"game\"],\"keys_url\":\"http://127.0.0.1:%d/\"}",
                             ntohs(address.sin_port));
    game_apply(server, "default/providers/bench", settings);
    free(settings);
}

static void ask_with_token(struct call *call)
{
    request_start(&call->request, "POST /v1/sessions");
    request_text(&call->request, "{\"device_key\":\"%s\",\"provider\":\"bench\",\"ticket\":\"%s\"}",
                 call->player->device_key, tokens[call->player - call->population->players]);
    request_finish(&call->request, NULL, "");
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    (void)corpus;
    gnutls_privkey_t key;
    if (gnutls_privkey_init(&key) != 0 || gnutls_privkey_generate(key, GNUTLS_PK_RSA, 2048, 0) != 0)
        die("cannot make a key");
    struct trial trial;
    trial_start(&trial, options);
    size_t count = trial.audience.population.count;
    tokens = allocate(count, sizeof *tokens);
    for (size_t i = 0; i < count; i++)
        tokens[i] = sign_token(key, i);
    struct key_server key_server = {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
                                    keys_reply(key)};
    add_provider(&trial.server, key_server.listener);
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve_keys, &key_server) != 0)
        die("cannot start a thread");

    double guests = trial_rate(&trial, SIGN_IN);
    struct operation operations[OPERATION_COUNT] = {[SIGN_IN] = saveslot_operations[SIGN_IN]};
    operations[SIGN_IN].ask = ask_with_token;
    trial.audience.operations = operations;
    audience_run_each(&trial.audience, SIGN_IN, 1, 1);
    print_slowdown_heading();
    print_slowdown("returning sign-in: as a guest, and with an RS256 token", guests,
                   trial_rate(&trial, SIGN_IN), 2);
    puts("");

    pthread_join(thread, NULL);
    for (size_t i = 0; i < count; i++)
        free(tokens[i]);
    free(tokens);
    free(key_server.reply);
    gnutls_privkey_deinit(key);
    return trial_end(&trial);
}

static const char *row_id(size_t index)
{
    return index == 0 ? "sign-in-openid" : NULL;
}

const struct suite openid_suite = {row_id, run_suite};
