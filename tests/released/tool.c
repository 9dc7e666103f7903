/* The release's tool folder, with today's server. */
#include "tests/released/fixtures.h"

static struct outcome finish(struct command command, int status)
{
    return expect_exit(process_wait(process_start(&command)), status);
}

static void expect_synced(const char *folder, const char *slot, const char *text)
{
    finish(tool_command(folder, "sync", slot, slot), 0);
    ck_assert_str_eq(file_read(textf("%s/%s/save", folder, slot)).data, text);
    ck_assert_str_eq(finish(tool_command(folder, "get", slot, "--file", "save"), 0).out.data, text);
}

TEST(the_tool_knows_its_account_and_what_each_folder_held)
{
    const char *folder = released_tool_folder(released_server(100));
    expect_synced(folder, "synced", "one");
    expect_synced(folder, "changed", "here");
    expect_synced(folder, "behind", "there");
    expect_synced(folder, "run", "here");

    finish(tool_command(folder, "sync", "both", "both"), 4);
    finish(tool_command(folder, "sync", "both", "both", "--keep", "local"), 0);
    expect_synced(folder, "both", "here");

    finish(tool_command(folder, "run", "run", "run", "--", "rm", "run/save", "run/maps/cave"), 0);
    finish(tool_command(folder, "get", "run"), 3);
}
