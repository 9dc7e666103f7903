/* Requests made from openapi.yaml by requests.js, against the real server. */
#include "tests/fuzz/fuzz.h"

#include <inttypes.h>
#include <stdio.h>

TEST(no_request_fails_the_server_and_every_reply_fits_the_spec)
{
    const struct server *server = shared_server();
    struct outcome outcome = run("node", "tests/fuzz/requests.js", server->url, ADMIN_TOKEN,
                                 textf("%" PRIu64, setting("FUZZ_SEED", 1)),
                                 textf("%" PRIu64, setting("FUZZ_REQUESTS", 400)));
    fputs(outcome.out.data, stdout);
    fflush(stdout);
    server_maintain(server);
    require(!strstr(server_log(server), " failed with "), "SQL failed:\n%s", server_log(server));
    expect_exit(outcome, 0);
    expect_exit(run(built("saveslotd"), "check", "--database", server->database), 0);
}
