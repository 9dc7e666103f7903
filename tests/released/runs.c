/* The runs in the release's store, which has no ids for them. */
#include "tests/released/fixtures.h"

#include <sqlite3.h>
#include <string.h>

/* In the slot "rivals", the head is "that run", and the store's own "this run" is a conflict. */
static const char *play_elsewhere(const struct server *server, const char *script)
{
    const char *code = play(released_store("plain"), server, "pair");
    return play(textf("%s/other", temp_folder()), server, textf("join %ssync\n%s", code, script));
}

TEST(a_choice_and_the_saves_after_it_outlive_the_run_that_lost)
{
    struct server *server = released_server(1);
    const char *store = released_store("plain");
    play(store, NULL, "choose rivals this run\nplay rivals deeper");
    play_elsewhere(server, "delete rivals\nsync");
    play(store, server, "try");
    ck_assert_ptr_nonnull(strstr(play(store, server, "sync\nchoose rivals deeper\nsync\nshow"),
                                 "rivals: label=deeper"));
}

TEST(a_death_ends_a_side_that_has_been_played_on_elsewhere_and_no_other_run)
{
    struct server *server = released_server(1);
    const char *store = released_store("plain");
    play(released_store("plain"), server, "play rivals deeper\nsync");
    ck_assert_ptr_null(strstr(play(store, NULL, "delete rivals\nshow"), "rivals"));
    const char *shown = play(store, server, "sync\nshow");
    ck_assert_ptr_nonnull(strstr(shown, "rivals: label=that run"));
    ck_assert_ptr_null(strstr(shown, "deeper"));
}

/* The store took part in the death of "dead", and that of "dying" still waited in it. */
TEST(the_stores_deaths_are_remembered)
{
    const char *store = released_store("plain");
    play(store, NULL, "show");
    sqlite3 *database;
    sqlite3_stmt *names;
    ck_assert_int_eq(sqlite3_open(textf("%s/saves.db", store), &database), SQLITE_OK);
    sqlite3_prepare_v2(database,
                       "SELECT group_concat(name) FROM (SELECT name FROM deaths"
                       "  JOIN slots ON id = slot ORDER BY name)",
                       -1, &names, NULL);
    ck_assert_int_eq(sqlite3_step(names), SQLITE_ROW);
    ck_assert_str_eq((const char *)sqlite3_column_text(names, 0), "dead,dying");
    sqlite3_finalize(names);
    sqlite3_close(database);
}
