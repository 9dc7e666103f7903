/* The release's backup, on today's server. */
#include "tests/released/fixtures.h"

static void expect_intact(const struct server *server)
{
    expect_exit(run(built("saveslotd"), "check", "--database", server->database), 0);
}

TEST(the_backup_opens_whole_and_its_games_go_on)
{
    struct server *server = released_server(1);
    expect_released_answers(server);
    ck_assert_int_gt(sql_number(server, "SELECT count(*) FROM contents WHERE base IS NOT NULL"), 0);
    server_maintain(server);
    expect_released_answers(server);
    expect_intact(server);

    struct caller ann = anonymous(server);
    ann = signed_in(ann, call(ann, "POST /v1/sessions",
                              .json = "{'game': 'dungeon', 'username': 'Ann',"
                                      " 'password': 'correct horse'}"));
    expect(call(ann, "PUT /v1/slots/synced?base=2&format=2", .text = "three"), 200);
    expect_problem(call(ann, "PUT /v1/slots/dead?base=1&format=2", .text = "back"), 410,
                   "slot_purged");
    expect(call(ann, "POST /v1/slots/gone/versions", .json = "{'from': {'version': 'head'}}"), 201);
    expect_text(call(ann, "GET /v1/slots/gone"), "one");

    /* A death ends its own run, and not the one that is in conflict with it. */
    expect(call(ann, "DELETE /v1/slots/rivals?base=1"), 204);
    expect(call(ann, "GET /v1/slots/rivals/versions/1/files/save"), 410);
    expect_text(call(ann, "GET /v1/slots/rivals/versions/2/files/save"), "this run");
    expect_intact(server);
}
