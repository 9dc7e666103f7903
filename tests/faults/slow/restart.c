/* The crashes stop PostgreSQL in immediate mode. Here it has no chance even to tidy up. */
#include "tests/faults/outages.h"
#include "tests/faults/postmaster.h"

TEST(a_dead_private_postgresql_is_started_again)
{
    struct write_log *write_log = write_log_at(shared_server());
    pid_t postmaster = postmaster_of(shared_server());
    postmaster_kill(postmaster);
    expect_recovery(write_log);
    ck_assert_int_ne(postmaster_of(shared_server()), postmaster);
}
