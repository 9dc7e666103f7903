/*
 * ID tokens and key sets. The input is a line each of a header, claims, a signature and a JWK set.
 */
#include "server/providers/jwt.h"
#include "tests/fuzz/fuzz.h"

#include <sodium.h>
#include <stdio.h>

/* A public key whose private half nobody kept, so no input can be signed by it. */
#define KEY                                                                                       \
    "{'kty':'EC','kid':'1','crv':'P-256','x':'ISkqJpFElb7CdmRFtdN3ZlCTpYOGSG8RjTklFH1T744','y':'" \
    "jxWavPnuplnsbTzZYPAGsveqkcSeYJcWiiOfk6ivBMc'}"
#define CLAIMS "{'iss':'http://127.0.0.1','aud':['a'],'sub':'ann','exp':1e9}"

static struct key_set *trusted;

static void prepare(void)
{
    trusted = keep(
        key_set_read(keep(json_loads(text_replace("{'keys':[" KEY "]}", "'", "\""), 0, NULL))));
    require(trusted, "the key was not read");
    const char *signature = text_repeat("Q", 86);
    seed_text(textf("{'alg':'ES256','kid':'1','typ':'JWT'}\n" CLAIMS "\n%s\n{'keys':[" KEY "]}",
                    signature));
    seed_text(textf("{'alg':'RS256'}\n" CLAIMS
                    "\n%s\n{'keys':[{'kty':'RSA','use':'sig','alg':'RS256','e':'AQAB','n':'%s'}]}",
                    text_repeat("Q", 342), textf("w%sQ", text_repeat("x", 340))));
    seed_text("{'alg':'none','crit':['b64']}\n{}\n\n{'keys':[{'kty':'oct','k':'AA'}]}");
    seed_text("eyJhbGciOiJSUzI1NiJ9.e30.AAAA");
}

static void check_token(const char *text, const struct key_set *keys)
{
    struct verdict verdict = {0};
    struct jwt *jwt = jwt_parse(text, &verdict);
    holds((jwt != NULL) == (verdict.outcome == OUTCOME_NONE));
    if (!jwt) {
        holds(verdict.outcome == OUTCOME_REFUSED && *verdict.cause);
        return;
    }
    json_t *claims =
        json_loads(jwt_claims(jwt), JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, NULL);
    holds(json_is_object(claims));
    json_decref(claims);
    holds(jwt_verify(jwt, trusted) != SIGNATURE_GOOD);
    holds(jwt_verify(jwt, NULL) == SIGNATURE_KEY_UNKNOWN);
    jwt_verify(jwt, keys);
    jwt_free(jwt);
}

static void check_input(struct bytes input)
{
    check_token(input.data, NULL);
    char parts[2][2 * MAX_INPUT_BYTES];
    for (size_t i = 0; i < 2; i++) {
        const char *line = take_line(&input);
        sodium_bin2base64(parts[i], sizeof parts[i], (const unsigned char *)line, strlen(line),
                          sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    }
    char token[5 * MAX_INPUT_BYTES + 3];
    snprintf(token, sizeof token, "%s.%s.%s", parts[0], parts[1], take_line(&input));
    json_t *document = json_loads(input.data, 0, NULL);
    struct key_set *keys = key_set_read(document);
    check_token(token, keys);
    key_set_free(keys);
    json_decref(document);
}

const struct target id_tokens = {"id_tokens", false, 1500, prepare, check_input};
