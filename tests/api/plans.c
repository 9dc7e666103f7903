/* A call's work follows its own size, whatever the planner has been told about the tables. */
#include "tests/api/steps.h"

enum {
    FILES = 500
};

static struct bytes small_file(size_t number)
{
    return random_text(number, 50);
}

TEST(a_small_write_reads_none_of_the_players_other_content)
{
    struct server *server = server_start(.database = database_create(), .flags = {"--jobs", "off"});
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "small", "one row for each player"), 201);
    sql(server, "ALTER TABLE contents SET (autovacuum_enabled = off); ANALYZE contents");
    expect(post_folder(player, "large", FILES, small_file), 201);
    expect(post(player, "copy", "{'from': {'slot': 'small', 'version': 1}}"), 201);
    expect(call(player, "DELETE /v1/slots/copy?base=1&purge=true"), 204);

    /* A connection reports its counts as it ends. */
    server_stop(server);
    eventually(sql_number(server,
                          "SELECT count(*) FROM pg_stat_activity WHERE"
                          " datname = current_database() AND application_name ~ '_code_'") == 0);
    eventually(
        sql_number(server, "SELECT n_tup_ins FROM pg_stat_user_tables WHERE relname = 'contents'") >
        FILES);
    ck_assert_int_lt(
        sql_number(server,
                   "SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = 'contents'"),
        FILES / 10);
}
