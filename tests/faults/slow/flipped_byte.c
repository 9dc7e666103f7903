/* A byte of a save flips in PostgreSQL's own files, and the operator follows the runbook. */
#include "tests/faults/slow/runbook.h"

/* These are stored in a row, beside a row, and in pieces. */
static const size_t sizes[] = {300, 20 * KIB, 3 * MIB};

static void flip_on_disk(struct server *server, struct bytes content)
{
    char *paths =
        sql(server, "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relkind IN ('r', 't')");
    server_stop(server);
    int flips = 0;
    for (const char *name; (name = strsep(&paths, "\n"));) {
        const char *path = textf("%s/postgres/%s", server->options.data, name);
        struct bytes stored = file_read(path);
        char *place = memmem(stored.data, stored.size, content.data + 100, 32);
        if (place) {
            *place ^= 1;
            file_write(path, stored);
            flips++;
        }
    }
    ck_assert_int_eq(flips, 1);
    server_restart(server);
}

static struct outcome as_player(struct caller player, const char *command, const char *argument)
{
    return run_command(.argv = {built("saveslot"), command, "quick", argument, "--as", player.id,
                                "--server", player.url},
                       .env = {textf("SAVESLOT_ADMIN_TOKEN=%s", ADMIN_TOKEN),
                               textf("SAVESLOT_HOME=%s", temp_folder())});
}

TEST_EACH(a_flipped_byte_is_a_named_error_and_the_rescue_loses_nothing_else, sizes)
{
    struct server *server = server_start(.data = textf("%s/data", temp_folder()));
    struct caller player = new_guest_of(server, "default"), other = new_guest_of(server, "default");
    struct bytes save = random_bytes(1, sizes[row]);
    const char *sound = rev(advance(player, "quick", "", "sound"));
    expect(put_bytes(player, "quick?base=1", save), 200);
    expect(put(other, "quick", "in no backup"), 201);
    flip_on_disk(server, save);

    expect_problem(load(player, "quick"), 500, "content_damaged");
    const char *folder = temp_folder(), *backup = textf("%s/rescue.backup", folder);
    assert_contains(expect_exit(follow(server, "Damage", folder, ""), 1).err.data, "invalid page");
    expect_exit(run(built("saveslotd"), "backup", backup, "--data", server->options.data), 1);

    expect_exit(follow(server, "A damaged page", folder, backup), 0);
    struct outcome check = expect_exit(follow(server, "Restore everything", folder, backup), 1);
    assert_contains(check.out.data, "slot \"quick\" version 2 file \"save\"");
    assert_contains(check.out.data, "Faults: 1\n");
    expect_text(load(other, "quick"), "in no backup");
    expect_json(load(player, "quick"), 500, textf("{'sound_version': '%s'}", sound));

    expect_exit(as_player(player, "restore", sound), 0);
    expect_text(load(player, "quick"), "sound");
    expect_exit(follow(server, "Damage", folder, ""), 1);
    expect(put_bytes(player, "quick?base=3", save), 200);
    expect_body(load_file(player, "quick", "2", "save"), 200, save);
    expect_exit(follow(server, "Damage", folder, ""), 0);
}
