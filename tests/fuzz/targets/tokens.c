/* Tokens and typed codes. The input is a line each of Authorization, Save-Player and a code. */
#include "server/api/input/secrets.h"
#include "tests/fuzz/served.h"

#include <ctype.h>
#include <stdio.h>

#define ID "5d1e8c7a-92b4-4f0e-8a3d-1c6b7e9f2a40"

static void prepare(void)
{
    seed_text("Bearer ssp_" ID "_Zm9yIHRlc3RzIG9ubHk-_\n\n7KQM-2XDA");
    seed_text("bearer   ssp_" ID "_s\n" ID "\n oil 0123 ");
    seed_text("Bearer ssp_" ID "_s\n0b0f6d0e3f0c4c579a536f0f1f7a2c11\n7KQM-2XHD-9RTB-4WNC");
    seed_text("Bearer " ADMIN_TOKEN "\n" ID "\n");
    seed_text("Basic YTpi\nnobody\n-");
}

/* Whether the text holds these hex digits, in either case, and otherwise only dashes. */
static bool spells(const char *text, size_t length, const unsigned char id[UUID_BYTES])
{
    char hex[2 * UUID_BYTES + 1];
    const char *digit = sodium_bin2hex(hex, sizeof hex, id, UUID_BYTES);
    for (size_t i = 0; i < length; i++)
        if (text[i] != '-' && (!*digit || tolower((unsigned char)text[i]) != *digit++))
            return false;
    return !*digit;
}

/* Every byte of a token is in its id or its hash, and only an operator's can name someone else. */
static void check_credential(const char *authorization, const char *acts_as)
{
    struct request request = {0};
    struct credential credential;
    served_begin(&request, "GET", "/v1/me");
    served_header(&request, "Authorization", authorization);
    served_header(&request, "Save-Player", acts_as);
    bool is_read = !credential_read(&request, &credential).is_null;
    holds(is_read == request_ok(&request));
    if (is_read) {
        const char *token = authorization + 6 + strspn(authorization + 6, " ");
        struct sha256 hash = secret_hash(credential.is_players ? token + sizeof("ssp_" ID) : token);
        holds(sha256_equal(&hash, &credential.secret_hash));
        holds(!credential.is_players || spells(token + 4, strlen(ID), credential.player_id));
        holds(!*acts_as || spells(acts_as, strlen(acts_as), credential.player_id));
        holds(credential.fields[0].is_null == (!credential.is_players && !*acts_as));
    }
    served_end(&request);
}

static void check_round_trip(const char *text)
{
    struct token secret;
    unsigned char id[UUID_BYTES];
    snprintf(secret.text, sizeof secret.text, "%.48s", text);
    struct token token = token_for_player(ID, &secret);
    const char *found = token_split(token.text, id);
    holds(found && strcmp(found, secret.text) == 0 && spells(ID, strlen(ID), id));
}

static void check_code(char *code)
{
    struct sha256 typed = code_hash(code);
    for (char *at = code; *at; at++)
        *at = (char)(*at == '0'   ? 'o'
                     : *at == '1' ? 'l'
                     : *at == '-' ? ' '
                                  : tolower((unsigned char)*at));
    struct sha256 retyped = code_hash(code);
    holds(sha256_equal(&typed, &retyped));
}

static void check_input(struct bytes input)
{
    const char *authorization = take_line(&input);
    check_credential(authorization, take_line(&input));
    check_round_trip(input.data);
    check_code(input.data);
}

const struct target tokens = {"tokens", false, 3000, prepare, check_input};
