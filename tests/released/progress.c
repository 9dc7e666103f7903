/* The progress that waited in a released store. */
#include "tests/released/fixtures.h"

#define STATS                                                                                  \
    "SELECT string_agg(concat(name, scope, value), ' ' ORDER BY player_id, name, scope) FROM " \
    "stats"

TEST(two_copies_of_a_released_store_count_what_waited_once)
{
    struct server *server = released_server(1);
    const char *before = sql(server, STATS);
    play(released_store("plain"), server, "sync");
    const char *after = sql(server, STATS);
    ck_assert_str_ne(after, before);
    play(released_store("plain"), server, "sync");
    ck_assert_str_eq(sql(server, STATS), after);
}
