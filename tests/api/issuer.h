/* A real OpenID provider on loopback, which issuer.js runs. It ends with the test. */
#ifndef SAVESLOT_TESTS_API_ISSUER_H
#define SAVESLOT_TESTS_API_ISSUER_H

#include "tests/api/steps.h"

/* Returns its address, which is also its name as an issuer. Its keys are at /jwks. */
const char *issuer_start(void);
/* Calls one of its routes under /test/. */
struct reply issuer_steer(const char *issuer, const char *route, const char *json);
/* A token of the client "RS256" for "ann", but for the claims that this JSON changes. */
const char *issuer_sign(const char *issuer, const char *claims);

struct reply sign_in_by_ticket(const struct server *server, const char *game, const char *provider,
                               const char *ticket);

#endif
