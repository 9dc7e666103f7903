#include "tests/released/fixtures.h"

#include "tests/support/clock.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The lines of origin.txt. */
enum origin {
    ORIGIN_TIME,
    ORIGIN_SERVER,
    ORIGIN_TOOL_FOLDER
};

static const char *origin(enum origin wanted)
{
    char *rest = file_read(FIXTURES "/origin.txt").data;
    for (enum origin line = 0; line < wanted; line++)
        strsep(&rest, "\n");
    return strsep(&rest, "\n");
}

const char *database_as_of(int days_later)
{
    const char *database = database_create_with_clock();
    clock_set(database, origin(ORIGIN_TIME));
    clock_advance(database, days_later * DAY);
    return database;
}

struct server *released_server(int days_later)
{
    const char *database = database_as_of(days_later);
    expect_exit(run(built("saveslotd"), "restore", BACKUP, "--database", database), 0);
    return server_start(.database = database);
}

static void expect_files(struct caller player, const char *path, json_t *versions)
{
    size_t i, j;
    json_t *version, *file;
    json_array_foreach (versions, i, version) {
        json_array_foreach (json_object_get(version, "files"), j, file) {
            const char *line = textf("GET %s/%s/files/%s", path,
                                     json_string_value(json_object_get(version, "rev")),
                                     json_string_value(json_object_get(file, "path")));
            ck_assert_str_eq(sha256_hex(expect(call(player, line), 200).body),
                             json_string_value(json_object_get(file, "sha256")));
        }
    }
}

void expect_released_answers(const struct server *server)
{
    char *rest = file_read(FIXTURES "/answers.txt").data;
    for (char *line; *(line = strsep(&rest, "\n"));) {
        struct caller player = admin(server);
        player.header = textf("Save-Player: %s", strsep(&line, " "));
        const char *path = strsep(&line, " ");
        /* A board now shows a stand-in for a missing name. */
        if (strstr(path, "/leaderboards/"))
            line = text_replace(line, ",\"display_name\":null", "");
        struct reply reply = expect_json(call(player, textf("GET %s", path)), 200, line);
        expect_files(player, path, json_object_get(reply.json, "versions"));
    }
}

static const char *copy_of(const char *name)
{
    const char *folder = keep(realpath(temp_folder(), NULL));
    expect_exit(run("cp", "-r", textf(FIXTURES "/%s", name), folder), 0);
    return textf("%s/%s", folder, name);
}

const char *released_store(const char *name)
{
    return copy_of(name);
}

/* CLIENTS names a folder with the release's own `game` and `saveslot`, to use for today's. */
static const char *client_program(const char *todays, const char *released)
{
    const char *folder = getenv("CLIENTS");
    return folder ? textf("%s/%s", folder, released) : built(todays);
}

struct command game_command(const char *store, const struct server *server, const char *script)
{
    const char *name = strrchr(store, '/') + 1;
    return (struct command){.argv = {client_program("tests/released-game", "game"), store,
                                     server ? server->url : "", name,
                                     strcmp(name, "sealed") == 0 ? "sixteen bytes or more" : NULL},
                            .input = bytes_of(script)};
}

const char *play(const char *store, const struct server *server, const char *script)
{
    struct command command = game_command(store, server, script);
    return expect_exit(process_wait(process_start(&command)), 0).out.data;
}

const char *released_view(const char *name)
{
    return file_read(textf(FIXTURES "/%s.txt", name)).data;
}

/* The release names its files by a hash of the server's address, or of a folder's path. */
static const char *hashed(const char *text)
{
    return textf("%.32s", sha256_hex(bytes_of(text)));
}

static void rename_hashed(const char *parents, const char *old, const char *new)
{
    glob_t found = {0};
    glob(textf("%s/%s*", parents, hashed(old)), 0, NULL, &found);
    require(found.gl_pathc > 0, "nothing in %s is named for %s", parents, old);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        ck_assert_int_eq(rename(path, text_replace(path, hashed(old), hashed(new))), 0);
    }
    globfree(&found);
}

static const char *replace_in_file(const char *path, const char *old, const char *new)
{
    return file_write(path, bytes_of(text_replace(file_read(path).data, old, new)));
}

/* Returns the folder of the account's slots. */
static const char *move_account(const char *home, const char *old, const char *new)
{
    rename_hashed(textf("%s/accounts", home), textf("%s\ndungeon", old), textf("%s\ndungeon", new));
    replace_in_file(textf("%s/current.json", home), old, new);
    const char *path = textf("%s/accounts/%s.json", home, hashed(textf("%s\ndungeon", new)));
    json_t *account = json_load_file(replace_in_file(path, old, new), 0, NULL);
    const char *player = textf("%s", json_string_value(json_object_get(account, "player_id")));
    json_decref(account);

    const char *owner = textf("%s\n%s", new, player);
    rename_hashed(textf("%s/slots", home), textf("%s\n%s", old, player), owner);
    return textf("%s/slots/%s", home, hashed(owner));
}

/* How the release tells a folder from another that was made at the same path. */
static const char *birth_time(const char *folder)
{
    struct statx status;
    ck_assert_int_eq(statx(AT_FDCWD, folder, 0, STATX_BTIME, &status), 0);
    if (!(status.stx_mask & STATX_BTIME))
        return "undated";
    return textf("%lld.%u", (long long)status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
}

const char *released_tool_folder(const struct server *server)
{
    static const char *const slots[] = {"synced", "changed", "behind", "both", "run"};
    const char *folder = copy_of("tool");
    const char *account =
        move_account(textf("%s/home", folder), origin(ORIGIN_SERVER), server->url);
    for (size_t i = 0; i < COUNT(slots); i++) {
        const char *records = textf("%s/%s", account, hashed(slots[i]));
        const char *path = textf("%s/%s", folder, slots[i]);
        rename_hashed(records, textf("%s/%s", origin(ORIGIN_TOOL_FOLDER), slots[i]), path);
        file_write(textf("%s/%s.folder", records, hashed(path)), bytes_of(birth_time(path)));
    }
    return folder;
}

struct command tool_command_of(const char *folder, const char *const arguments[8])
{
    struct command command = {.argv = {client_program("saveslot", "saveslot")},
                              .env = {textf("SAVESLOT_HOME=%s/home", folder)},
                              .folder = folder};
    memcpy(command.argv + 1, arguments, 8 * sizeof *arguments);
    return command;
}
