/* The release's tool folder becomes today's a record at a time, wherever that is cut short. */
#include "tests/released/fixtures.h"
#include "tests/released/tracer.h"

#include <string.h>

static const char *finish(struct command command, int status)
{
    struct outcome outcome = expect_exit(process_wait(process_start(&command)), status);
    return bytes_join(outcome.out, outcome.err).data;
}

TEST(a_tool_folder_whose_first_sync_is_killed_loses_nothing)
{
    const int stride = (int)setting("KILL_STRIDE", 13);
    const struct server *server = released_server(100);
    int kills = 0;
    for (int change = 1;; change += stride, kills++) {
        const char *folder = released_tool_folder(server);
        struct command sync = tool_command(folder, "sync", "behind", "behind");
        bool was_killed = run_until_change(&sync, change);
        finish(sync, 0);
        ck_assert_str_eq(file_read(textf("%s/behind/save", folder)).data, "there");
        ck_assert(!file_exists(textf("%s/home/set-aside", folder)));
        ck_assert_str_eq(file_read(textf("%s/home/version", folder)).data, "2\n");
        if (was_killed)
            continue;
        file_write(textf("%s/home/version", folder), bytes_of("3\n"));
        ck_assert_ptr_nonnull(strstr(finish(sync, 1), "a later release"));
        break;
    }
    ck_assert_int_gt(kills, 0);
}
