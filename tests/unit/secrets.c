/* Tokens, typed codes and password hashes. */
#include "server/api/input/secrets.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

TEST(a_players_token_splits_into_their_id_and_its_secret)
{
    struct token secret = token_secret();
    struct token token = token_for_player("00010203-0405-0607-0809-0a0b0c0d0e0f", &secret);
    unsigned char id[UUID_BYTES];
    ck_assert_pstr_eq(token_split(token.text, id), secret.text);
    for (size_t i = 0; i < sizeof id; i++)
        ck_assert_uint_eq(id[i], i);
    ck_assert_str_ne(token_secret().text, secret.text);

    ck_assert_ptr_null(token_split(token_for_operator().text, id));
    for (int length = 0; length <= (int)(strlen(token.text) - strlen(secret.text)) - 1; length++)
        ck_assert_ptr_null(token_split(textf("%.*s", length, token.text), id));
}

static bool same_code(const char *one, const char *other)
{
    struct sha256 hashes[] = {code_hash(one), code_hash(other)};
    return memcmp(&hashes[0], &hashes[1], sizeof *hashes) == 0;
}

TEST(a_code_is_the_same_however_a_person_types_it)
{
    ck_assert(same_code("0K11-2XDA", " okIl 2xda\r\n"));
    ck_assert(!same_code("0K11-2XDA", "0K11-2XDB"));
    ck_assert(!same_code("0K11-2XDA", textf("0K11-2XDA%sA", text_repeat(" ", 500))));
}

TEST(a_password_hash_is_salted_argon2id_at_19_mib)
{
    struct password_hash first, second;
    ck_assert(password_hash("a password", &first) && password_hash("a password", &second));
    ck_assert_str_ne(first.text, second.text);
    ck_assert_ptr_eq(strstr(first.text, "$argon2id$v=19$m=19456,t=2,"), first.text);
    ck_assert_int_eq(password_check("a password", first.text), PASSWORD_RIGHT);
    ck_assert_int_eq(password_check("A password", first.text), PASSWORD_WRONG);
    ck_assert_int_eq(password_check("a password", NULL), PASSWORD_WRONG);
    ck_assert_int_eq(password_check("a password", "$argon2id$"), PASSWORD_WRONG);
}

TEST(a_password_is_not_called_wrong_for_want_of_memory)
{
    struct password_hash hash;
    ck_assert(password_hash("a password", &hash));
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    size_t pages = strtoul(file_read("/proc/self/statm").data, NULL, 10);
    rlim_t tight = pages * (size_t)getpagesize() + 8 * MIB;
    setrlimit(RLIMIT_AS, &(struct rlimit){tight, before.rlim_max});
    enum password_verdict known = password_check("a password", hash.text);
    enum password_verdict unknown = password_check("a password", NULL);
    setrlimit(RLIMIT_AS, &before);
    ck_assert_int_eq(known, PASSWORD_UNCHECKED);
    ck_assert_int_eq(unknown, PASSWORD_UNCHECKED);
}
