/* Every command of the tool, from its start to its exit. */
#include "tests/bench/wide/world.h"
#include "tests/support/steam.h"

#include <ctype.h>

static struct device device;

void require_commands(void)
{
    char *lines = expect_exit(run(built("saveslot"), "--help"), 0).out.data;
    for (const char *line; (line = strsep(&lines, "\n"));) {
        if (strncmp(line, "  ", 2) != 0 || !islower((unsigned char)line[2]))
            continue;
        const char *end = line += 2;
        while (islower((unsigned char)*end) ||
               ((*end == ' ' || *end == '-') && islower((unsigned char)end[1])))
            end++;
        table_require(textf("%.*s", (int)(end - line), line));
    }
}

/* Returns what the command printed. No argument holds a space. */
static const char *time_typed(const char *input, const char *command, const char *arguments,
                              const char *typed)
{
    const char *words[16] = {0};
    char *rest = textf("%s%s%s", command, *arguments ? " " : "", arguments);
    for (size_t i = 0; rest; i++)
        words[i] = strsep(&rest, " ");
    timing_start();
    struct outcome outcome = process_wait(cli_start(device, typed, words));
    timing_stop(command, input);
    return printed(expect_exit(outcome, 0));
}

static const char *timed(const char *input, const char *command, const char *arguments)
{
    return time_typed(input, command, arguments, "");
}

static const char *id_in(const char *json)
{
    const char *id = strstr(json, "\"id\":") + strlen("\"id\":");
    id += *id == '"';
    return textf("%.*s", (int)strcspn(id, "\","), id);
}

static void time_transfers(const struct world *world)
{
    place_bytes(device, "big", world->big);
    timed(BIG, "put", "big big");
    timed(BIG, "get", "big big-again");
    timed(BIG, "rm", "big --purge --yes");

    for (size_t i = 0; i < world->file_count; i++)
        place_bytes(device, textf("world/%s", file_path(i)), world->files[i]);
    timed(FILES, "put", "world world");
    timed(FILES, "get", "world again");
    place(device, textf("world/%s", file_path(0)), random_edit(1, world->files[0], 3).data);
    timed(ONE_CHANGE, "put", "world world");
    timed(ONE_CHANGE, "sync", "world again");
    timed(FILES ", none changed", "sync", "world again");
    timed(FILES ", none changed", "run", "world again true");
    timed(FILES ", none changed", "status", "");
    timed(FILES, "admin template put", "world world");
    timed(FILES, "admin template get", "world template");
}

static void time_slots(const struct world *world)
{
    timed(FILES, "ls", "world");
    timed(SLOTS, "ls", "");
    timed(HISTORY, "history", "long");
    timed(FILES, "restore", "world 1");
    timed(FILES, "copy", "world copy");
    timed(FILES, "new", "fresh world");
    timed(FILES, "pin", "world");
    timed(FILES, "unpin", "world");
    expect(call(world->player, "PUT /v1/slots/long?on_conflict=keep", .text = "theirs"), 202);
    timed(HISTORY, "resolve", "long head");
    timed(FILES, "rm", "copy");
    timed("", "templates", "");
    timed("", "admin template ls", "");
    timed(FILES, "admin template history", "world");
    timed(FILES, "admin template restore", "world 1");
    timed("", "admin template rm", "0");
    timed(SLOTS " and " FILES, "export", "all.zip");
}

static void time_progress(const struct world *world)
{
    place(device, "updates.json", stat_updates(world));
    timed("1,000 stats and unlocks", "progress", "updates.json");
    timed("", "stats", "");
    timed("", "achievements", "");
    timed("", "journals", "");
    timed("", "settings", "music=false");
    timed("", "leaderboard", "board --limit 1000");
}

static void time_support(const struct world *world)
{
    static const char *const commands[][2] = {
        {"player show", ""},
        {"player ban", ""},
        {"player unban", ""},
        {"player rename", " Cy --lock"},
        {"player unlock-name", ""},
        {"player hide", ""},
        {"player unhide", ""},
        {"player pair", ""},
        {"player link", " store:2"},
        {"player unlink", ""},
        {"stat set", " s0=9"},
        {"stat reset", " s0"},
        {"achievement unlock", " found"},
        {"achievement reset", " found"},
        {"journal reset", " log"},
        {"audit", ""},
    };
    for (size_t i = 0; i < COUNT(commands); i++)
        timed("", textf("admin %s", commands[i][0]),
              textf("%s%s", world->player.id, commands[i][1]));
    expect(call(world->player, "PUT /v1/slots/run?permadeath=true", .text = "a run"), 201);
    expect(call(world->player, "DELETE /v1/slots/run?base=head"), 204);
    timed("", "admin player revive", textf("%s run", world->player.id));
    timed("", "admin player session", "store:1");
    timed("", "admin player erase", "store:1 --yes");

    timed("", "admin rollback cancel",
          id_in(timed(SLOTS, "admin rollback plan", "--build bad --json")));
    const char *id = id_in(timed(SLOTS, "admin rollback plan", "--build bad --json"));
    timed(SLOTS, "admin rollback apply", id);
    timed("", "admin rollback show", id);
    timed(SLOTS, "admin rollback slots", textf("%s --limit 1000", id));
    timed("", "admin rollback ls", "");
}

static void time_operators(const struct world *world)
{
    place(device, "game.json", world->document);
    timed("2,000 definitions", "admin game apply", "game.json");
    timed("", "admin game get", "");
    timed("", "admin game ls", "");
    timed("", "admin overview", "");
    timed("", "admin stats", "");
    timed("", "admin leaderboard", "board --limit 1000");
    timed("", "admin player ls", "--limit 1000");
    timed("", "admin token rm", id_in(timed("", "admin token add", "shop --json")));
    timed("", "admin token ls", "");
    timed("", "admin key rm", id_in(timed("", "admin key add", "shop --json")));
    timed("", "admin key ls", "");
    timed("", "admin call", "GET /v1/admin/audit?limit=1000");
    time_support(world);
}

static void time_account(void)
{
    timed("", "whoami", "");
    timed("", "name", "Bo");
    timed("", "pair", "");
    timed("", "devices", "");
    const char *account = time_typed("", "register", "ann --json", PASSWORD "\n");
    place(device, "steam.json", text_replace(steam_settings(steam_start()), "'", "\""));
    timed("", "admin provider set", "timed steam.json");
    timed("", "admin provider ls", "");
    time_typed("Steam on loopback", "link", "timed", textf("%s\n", steam_ticket(STEAM_ANN)));
    timed("", "identities", "");
    timed("", "unlink", "timed");
    timed("", "admin provider rm", "timed");
    time_typed("", "passwd", "", PASSWORD "\n" PASSWORD "\n");
    timed("", "logout", "");
    time_typed("", "recover", "ann",
               textf("%s\n" PASSWORD "\n", json_text(account, "recovery_codes.0")));
    timed(SLOTS " and " FILES, "erase", "--yes");
}

void time_commands(const struct world *world)
{
    device = new_device();
    timed("", "login",
          textf("--server %s --game %s --code %s", world->url, world->game, pairing_code(world)));
    time_transfers(world);
    time_slots(world);
    time_progress(world);
    time_operators(world);
    time_account();
    const char *spare = new_game("{}");
    timed("an empty one", "admin game delete", textf("--game %s --confirm %s", spare, spare));
    folder_remove(device.folder);
}
