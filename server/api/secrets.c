#include "server/api/secrets.h"

#include "server/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    SECRET_BYTES = 24,
    ID_DIGITS = 36,
    ARGON_PASSES = 2,
    ARGON_BYTES = 19 << 20
};

struct token token_secret(void)
{
    unsigned char bytes[SECRET_BYTES];
    struct token secret;
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2base64(secret.text, sizeof secret.text, bytes, sizeof bytes,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return secret;
}

struct token token_for_player(const char *player_id, const struct token *secret)
{
    struct token token;
    snprintf(token.text, sizeof token.text, "ssp_%.36s_%.48s", player_id, secret->text);
    return token;
}

const char *token_split(const char *token, unsigned char player_id[UUID_BYTES])
{
    const char *id = token + 4;
    bool is_players = strncmp(token, "ssp_", 4) == 0 && strlen(id) > ID_DIGITS &&
                      id[ID_DIGITS] == '_' && text_from_hex(id, ID_DIGITS, player_id, UUID_BYTES);
    return is_players ? id + ID_DIGITS + 1 : NULL;
}

struct token token_for_operator(void)
{
    struct token token;
    snprintf(token.text, sizeof token.text, "ssa_%.48s", token_secret().text);
    return token;
}

struct sha256 secret_hash(const char *secret)
{
    return sha256_of(secret, strlen(secret));
}

struct token code_draw(size_t groups)
{
    static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    struct token code = {0};
    for (size_t i = 0; i < groups * 5 - 1; i++)
        code.text[i] =
            (char)(i % 5 == 4 ? '-' : alphabet[randombytes_uniform(sizeof alphabet - 1)]);
    return code;
}

struct sha256 code_hash(const char *typed)
{
    struct token plain;
    size_t length = 0;
    for (; *typed && length < sizeof plain.text; typed++) {
        int symbol = toupper((unsigned char)*typed);
        if (isalnum(symbol))
            plain.text[length++] = (char)(symbol == 'O'          ? '0'
                                          : strchr("IL", symbol) ? '1'
                                                                 : symbol);
    }
    return sha256_of(plain.text, length);
}

bool password_hash(const char *password, struct password_hash *hash)
{
    return crypto_pwhash_str_alg(hash->text, password, strlen(password), ARGON_PASSES, ARGON_BYTES,
                                 crypto_pwhash_ALG_ARGON2ID13) == 0;
}

bool password_matches(const char *password, const char *hash)
{
    struct password_hash stored = {0};
    if (!hash) {
        password_hash(password, &stored);
        return false;
    }
    snprintf(stored.text, sizeof stored.text, "%s", hash);
    return crypto_pwhash_str_verify(stored.text, password, strlen(password)) == 0;
}
