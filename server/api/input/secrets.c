#include "server/api/input/secrets.h"

#include "server/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SECRET_BYTES = 24,
    ID_DIGITS = 36,
    DIGEST_BYTES = 32,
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

struct token code_generate(size_t groups)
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

static bool decode_exactly(const char *text, unsigned char *bytes, size_t size)
{
    size_t found;
    return sodium_base642bin(bytes, size, text, strlen(text), NULL, &found, NULL,
                             sodium_base64_VARIANT_ORIGINAL_NO_PADDING) == 0 &&
           found == size;
}

/* crypto_pwhash_str_verify() would call the right password wrong when memory is short. */
enum password_verdict password_check(const char *password, const char *hash)
{
    char kibibytes[12], passes[12], salt_text[32], digest_text[64];
    unsigned char salt[crypto_pwhash_SALTBYTES], stored[DIGEST_BYTES], found[DIGEST_BYTES];
    if (!hash)
        return password_hash(password, &(struct password_hash){0}) ? PASSWORD_WRONG
                                                                   : PASSWORD_UNCHECKED;
    if (sscanf(hash, "$argon2id$v=19$m=%9[0-9],t=%9[0-9],p=1$%31[^$]$%63s", kibibytes, passes,
               salt_text, digest_text) != 4 ||
        !decode_exactly(salt_text, salt, sizeof salt) ||
        !decode_exactly(digest_text, stored, sizeof stored))
        return PASSWORD_WRONG;
    if (crypto_pwhash(found, sizeof found, password, strlen(password), salt,
                      strtoul(passes, NULL, 10), strtoul(kibibytes, NULL, 10) << 10,
                      crypto_pwhash_ALG_ARGON2ID13) != 0)
        return PASSWORD_UNCHECKED;
    return sodium_memcmp(found, stored, sizeof found) == 0 ? PASSWORD_RIGHT : PASSWORD_WRONG;
}
