/* Making tokens, codes and password hashes. The database only ever gets hashes. Any thread. */
#ifndef SERVER_API_INPUT_SECRETS_H
#define SERVER_API_INPUT_SECRETS_H

#include "server/content/sha256.h"
#include "server/db/value.h"

#include <sodium.h>

struct token {
    char text[96];
};

/* A player's token is the player's id and a secret, and only the secret is hashed. */
struct token token_secret(void);
struct token token_for_player(const char *player_id, const struct token *secret);
/* Takes a player's token apart, and returns its secret; NULL for any other token. */
const char *token_split(const char *token, unsigned char player_id[UUID_BYTES]);
/* An operator's token is hashed whole. */
struct token token_for_operator(void);

struct sha256 secret_hash(const char *secret);

/* A code for people to type, in groups of four, such as 7KQM-2XDA. At most 16 groups. */
struct token code_generate(size_t groups);
/* Its hash, whatever the case and spacing, and with O, I or L typed for 0 or 1. */
struct sha256 code_hash(const char *typed);

/* Argon2id, so each takes tens of milliseconds and belongs on the password lane. */
struct password_hash {
    char text[crypto_pwhash_STRBYTES];
};
/* False if memory runs out. */
bool password_hash(const char *password, struct password_hash *hash);
enum password_verdict {
    PASSWORD_RIGHT,
    PASSWORD_WRONG,
    PASSWORD_UNCHECKED /* memory ran out */
};
/* With no hash (a NULL), it spends the same time, so that no timing shows who has an account. */
enum password_verdict password_check(const char *password, const char *hash);

#endif
