#include "tests/faults/outages.h"

#include "server/base/clock.h"

#include <stdio.h>

enum {
    CROWD = 40,
    PROMPT_MS = 15000, /* a few seconds, with room for a busy machine */
};

struct write_log *write_log_at(const struct server *server)
{
    return write_log_new(new_guest_of(server, write_log_game(server)), 1);
}

static void expect_503(size_t index, void *context)
{
    /* The second is more than a socket holds, and the third waits to be admitted. */
    static const size_t sizes[] = {KIB, 900 * KIB, 2 * MIB};
    const struct caller *player = context;
    struct reply reply =
        index < 3 * COUNT(sizes)
            ? put_bytes(*player, "spare", random_bytes(index, sizes[index % COUNT(sizes)]))
            : call(*player, index % 2 ? "GET /v1/slots/run" : "GET /readyz");
    expect_problem(reply, 503, "unavailable");
    ck_assert_ptr_nonnull(header(reply, "retry-after"));
}

void expect_outage(const struct write_log *write_log, const char *name)
{
    struct caller player = write_log->caller;
    int64_t start_ms = clock_ms();
    race(CROWD, expect_503, &player);
    int waited_ms = (int)(clock_ms() - start_ms);
    printf("%s: %d requests had their 503 within %d ms\n", name, CROWD, waited_ms);
    fflush(stdout);
    ck_assert_int_lt(waited_ms, PROMPT_MS);
    expect(call(player, "GET /healthz"), 200);
}

void expect_recovery(struct write_log *write_log)
{
    write_log_write(write_log, LARGE_SAVE);
    write_log_write(write_log, MULTIPART_SAVE);
    struct audit audit = {0};
    audit_write_log(&audit, write_log);
    expect_intact(audit);
}
