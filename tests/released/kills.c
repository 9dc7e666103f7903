/* Migrations that are killed part way. KILL_STRIDE=1 tries every point, and not a sample. */
#include "tests/released/fixtures.h"
#include "tests/released/tracer.h"

static const char *const stores[] = {"plain", "sealed"};

TEST_EACH(a_store_whose_first_opening_is_killed_opens_whole, stores)
{
    const int stride = (int)setting("KILL_STRIDE", 23);
    int kills = 0;
    for (int change = 1 + row % stride;; change += stride, kills++) {
        const char *store = released_store(stores[row]);
        struct command open_and_close = game_command(store, NULL, "");
        if (!run_until_change(&open_and_close, change))
            break;
        ck_assert_str_eq(play(store, NULL, "show"), released_view(stores[row]));
        folder_remove(store);
    }
    ck_assert_int_gt(kills, 0);
}

/* After a chosen number of statements that change the schema, the next waits for lock 1. */
static const char pause_trigger[] =
    "CREATE SEQUENCE public.statements_left MINVALUE -1000000 MAXVALUE 1000000 INCREMENT -1;"
    "CREATE FUNCTION public.pause() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN"
    "  IF nextval('public.statements_left') = 0 THEN PERFORM pg_advisory_xact_lock(1); END IF;"
    "END $$;"
    "CREATE EVENT TRIGGER pause ON ddl_command_end EXECUTE FUNCTION public.pause()";

static bool is_paused(const struct server *server)
{
    return sql_number(server, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory'"
                              " AND datname = current_database()") > 0;
}

static bool is_migrated(const struct server *server)
{
    return sql_number(server,
                      "SELECT count(*) FROM pg_namespace WHERE nspname ~ '^saveslot_code'") > 0;
}

static bool is_disconnected(const struct server *server)
{
    return sql_number(server,
                      "SELECT count(*) FROM pg_stat_activity WHERE"
                      " backend_type = 'client backend' AND datname = current_database()") == 1;
}

/* Returns false if the server got through first. */
static bool kill_server_after(const struct server *database, int statements)
{
    sql(database, textf("SELECT setval('public.statements_left', %d)", statements));
    struct pg_conn *lock = sql_hold(database, "SELECT pg_advisory_xact_lock(1)");
    struct server *server = server_launch((struct server_options){.database = database->database});
    eventually(is_paused(server) || is_migrated(server));
    bool was_early = !is_migrated(server);
    server_kill(server);
    sql_release(lock);
    eventually(is_disconnected(server));
    return was_early;
}

TEST(a_database_whose_migration_is_killed_opens_whole)
{
    const int stride = (int)setting("KILL_STRIDE", 97);
    const struct server database = {.database = database_as_of(1)};
    expect_exit(run("pg_restore", "--no-owner", "--dbname", database.database, BACKUP), 0);
    sql(&database, pause_trigger);
    int kills = 0;
    while (kill_server_after(&database, 1 + stride / 20 + kills * stride)) {
        ck_assert_int_eq(sql_number(&database, "SELECT max(version) FROM schema_version"), 1);
        kills++;
    }
    ck_assert_int_gt(kills, 0);
    expect_released_answers(server_start(.database = database.database));
}
