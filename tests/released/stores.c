/* The release's client stores, with today's server. */
#include "tests/released/fixtures.h"

#include <string.h>

static const struct {
    const char *name;
    int days_later;
} stores[] = {{"plain", 1}, {"sealed", 20}};

TEST_EACH(a_store_opens_whole_and_sends_what_waited_once, stores)
{
    const char *name = stores[row].name, *store = released_store(name);
    ck_assert_str_eq(play(store, NULL, "show"), released_view(name));

    struct server *server = released_server(stores[row].days_later);
    const char *synced = released_view(textf("%s-synced", name));
    ck_assert_str_eq(play(store, server, "sync\nshow"), synced);

    /* A new device sees what the server has, so nothing is only in the old store. */
    const char *other = textf("%s/other", temp_folder());
    const char *seen =
        play(other, server,
             textf("join %ssync\nchoose conflict here\nchoose rivals this run\nplay living four\n"
                   "delete synced\nadd gold 5\nsync\nshow",
                   play(store, server, "pair")));
    ck_assert_ptr_nonnull(strstr(seen, "unsent: label=three"));
    ck_assert_ptr_nonnull(strstr(seen, "living: label=four"));
    ck_assert_str_eq(text_replace(play(store, server, "sync\nshow"), "\"wide\"", "unset"), seen);
}

/* By then its token has expired, and so have the server's tombstones and idempotency keys. */
TEST(a_store_that_lay_unused_for_years_loses_nothing)
{
    struct server *server = released_server(3650);
    server_maintain(server);
    const char *store = released_store("plain");
    ck_assert_str_eq(play(store, server, "sync\nshow"), released_view("plain-synced"));
    ck_assert_ptr_nonnull(
        strstr(play(store, server, "sign-out\nsync\nshow"), "visitor: label=one"));
}
