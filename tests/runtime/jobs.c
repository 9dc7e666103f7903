/* `--jobs off`, with which a backup is served as it was. */
#include "tests/runtime/runtime.h"

/* A player whose slot "a" has a rollback waiting for a job to apply it. */
static struct caller with_work_waiting(const struct server *server)
{
    struct caller player = new_guest_of(server, "default");
    expect(put(player, "a?build=1.0", "good"), 201);
    expect(put(player, "a?build=1.1&base=1", "broken"), 200);
    expect_json(
        call(admin(server), "POST /v1/admin/games/default/rollbacks", .json = "{'build': '1.1'}"),
        201, "{'state': 'planned'}");
    sql(server, "UPDATE rollbacks SET state = 'applying'");
    return player;
}

TEST(with_jobs_off_work_waits_for_maintain)
{
    struct server *idle = server_start(.database = database_create(), .flags = {"--jobs", "off"});
    struct caller waiting = with_work_waiting(idle);

    /* A server that started later, with its jobs on, shows that the work is overdue. */
    struct caller served = with_work_waiting(server_start(.database = database_create()));
    eventually(strcmp(load(served, "a").body.data, "good") == 0);
    expect_text(load(waiting, "a"), "broken");

    server_maintain(idle);
    expect_text(load(waiting, "a"), "good");
}
