/* The fields of an account: names, passwords and recovery codes. Faults become the problem. */
#ifndef SERVER_API_INPUT_ACCOUNTS_H
#define SERVER_API_INPUT_ACCOUNTS_H

#include "server/api/input/fields.h"

struct username {
    const char *shown; /* without outer spaces */
    const char *key;   /* also without case or Unicode form */
};

/* Both are NULL if the field `username` is absent. */
struct username field_username(const struct fields *fields);
/* In one Unicode form, since keyboards differ. NULL if it is absent. */
const char *field_password(const struct fields *fields, const char *name);
/* The required field `password`, as one that is being set. */
const char *field_new_password(const struct fields *fields);

/* Moves to the password lane, and hashes there. NULL if the request can't go on. */
const char *new_password_hash(struct request *request, const char *password);
/* `hash` may be NULL. Records a problem if the password could not be checked. */
bool password_matches(struct request *request, const char *password, const char *hash);

struct recovery_codes {
    json_t *shown; /* an array, which the request owns */
    struct db_value hashes;
};
struct recovery_codes recovery_codes_generate(struct request *request);

/* Answers with the members of `first`, which it takes, followed by those of an SQL reply's body. */
void reply_joined(struct request *request, unsigned status, json_t *first, const char *body);

#endif
