/* The runs in the release's store, which has no ids for them. */
#include "tests/api/steps.h"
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

/* What the release stores for the choice of "that run". */
static void choose_as_released(const char *store)
{
    sqlite3 *database;
    ck_assert_int_eq(sqlite3_open(textf("%s/saves.db", store), &database), SQLITE_OK);
    const char *script =
        "CREATE TEMP TABLE choice AS SELECT * FROM copies WHERE label = 'that run';"
        "INSERT INTO uses SELECT 1000, sha256 FROM uses JOIN choice ON copy = id;"
        "UPDATE copies SET side = 0 WHERE label = 'that run';"
        "UPDATE choice SET id = 1000, unsent = 1, onto = rev, resolves = '', rev = NULL, side = 0,"
        "  was_head = 0, base = (SELECT rev FROM copies WHERE label = 'this run');"
        "INSERT INTO copies SELECT * FROM choice;"
        "UPDATE slots SET previous = current, current = 1000 WHERE name = 'rivals';";
    ck_assert_int_eq(sqlite3_exec(database, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static const bool was_chosen_before_the_upgrade[] = {false, true};

TEST_EACH(a_choice_of_a_version_since_removed_outlives_the_run_that_lost,
          was_chosen_before_the_upgrade)
{
    struct server *server = released_server(1);
    const char *store = released_store("plain");
    if (was_chosen_before_the_upgrade[row])
        choose_as_released(store);
    else
        play(store, NULL, "choose rivals that run");
    play(store, NULL, "play rivals deeper");
    play(released_store("plain"), server, "delete rivals\nsync");
    play_elsewhere(server, "play rivals on\nsync\nplay rivals and on\nsync");
    sql(server,
        WITH_FUNCTIONS "SELECT versions_remove(owner_id, slot, ARRAY[version]) FROM versions"
                       " WHERE label = 'that run'");
    ck_assert_ptr_nonnull(strstr(play(store, server, "sync\nshow"), "rivals: label=deeper"));
}

TEST(the_death_of_a_chosen_run_spares_the_run_that_lost)
{
    struct server *server = released_server(1);
    const char *store = released_store("plain");
    play(store, NULL, "choose rivals that run\ndelete rivals");
    play_elsewhere(server, "delete rivals\nsync");
    play(store, server, "sync");
    ck_assert_int_eq(sql_number(server, "SELECT count(*) FROM deaths WHERE slot = 'rivals'"), 1);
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
