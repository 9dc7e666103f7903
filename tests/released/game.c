/*
 * A game that does as its standard input says, a command to a line. It uses only what 0.1.0
 * documents, so it builds against that release and against today's library.
 *
 *     game FOLDER SERVER DEVICE [SEAL_KEY]
 */
#include "saveslot_sync.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE_MS = 30000
};

static saveslot_sync *sync;

static void check(saveslot_status status)
{
    if (status == SAVESLOT_OK)
        return;
    fprintf(stderr, "%s: %s\n", saveslot_status_name(status), saveslot_sync_problem(sync)->detail);
    exit(EXIT_FAILURE);
}

static void play(const char *slot, const char *text, bool permadeath)
{
    saveslot_sync_loaded *save;
    saveslot_sync_load(sync, slot, &save);
    saveslot_sync_file files[] = {{"save", text, strlen(text)}, {"maps/cave", "a cave", 6}};
    saveslot_sync_draft draft = {.files = files,
                                 .file_count = 2,
                                 .label = text,
                                 .meta = "{\"hero\":\"Zoë\"}",
                                 .playtime = save ? save->info.playtime + 1.5 : 60,
                                 .progress = 0.25,
                                 .permadeath = permadeath};
    saveslot_free(save);
    check(saveslot_sync_write(sync, slot, &draft, NULL));
}

static void delete_slot(const char *slot)
{
    saveslot_sync_loaded *save;
    check(saveslot_sync_load(sync, slot, &save));
    saveslot_free(save);
    check(saveslot_sync_delete(sync, slot));
}

static void choose(const char *slot, const char *label)
{
    saveslot_sync_infos *sides;
    check(saveslot_sync_sides(sync, slot, &sides));
    int64_t id = 0;
    for (size_t i = 0; i < sides->count; i++)
        if (sides->items[i].label && strcmp(sides->items[i].label, label) == 0)
            id = sides->items[i].id;
    saveslot_free(sides);
    check(saveslot_sync_choose(sync, id));
}

static void print_save(const saveslot_sync_loaded *save)
{
    const saveslot_sync_info *info = &save->info;
    printf(" label=%s meta=%s playtime=%g progress=%g format=%d build=%s%s%s%s",
           info->label ? info->label : "", info->meta ? info->meta : "", info->playtime,
           info->progress, (int)info->format, info->build ? info->build : "",
           info->permadeath ? " permadeath" : "", info->rev ? "" : " unsent",
           save->recovery == SAVESLOT_INTACT ? "" : " recovered");
    for (size_t i = 0; i < save->file_count; i++)
        printf(" [%s: %s]", save->files[i].path, (const char *)save->files[i].data);
    putchar('\n');
}

static void show_slot(const char *slot)
{
    saveslot_sync_loaded *save;
    check(saveslot_sync_load(sync, slot, &save));
    printf("%s:", slot);
    print_save(save);
    saveslot_free(save);

    saveslot_sync_infos *sides;
    check(saveslot_sync_sides(sync, slot, &sides));
    for (size_t i = 0; i < sides->count; i++) {
        const saveslot_sync_info *side = &sides->items[i];
        check(saveslot_sync_peek(sync, side->id, &save));
        printf("  %s:", side->mine ? "mine" : side->ancestor ? "ancestor" : "theirs");
        print_save(save);
        saveslot_free(save);
    }
    saveslot_free(sides);
}

static void show(void)
{
    saveslot_sync_infos *slots;
    check(saveslot_sync_list(sync, &slots));
    for (size_t i = 0; i < slots->count; i++)
        show_slot(slots->items[i].slot);
    saveslot_free(slots);

    printf("gold=%g kills=%g kills:wizard=%g best=%g chapter=%g\n",
           saveslot_sync_stat(sync, "gold", NULL), saveslot_sync_stat(sync, "kills", NULL),
           saveslot_sync_stat(sync, "kills", "wizard"), saveslot_sync_stat(sync, "best", NULL),
           saveslot_sync_stat(sync, "chapter", NULL));
    printf("boss=%d ending=%d rat=%d troll=%d\n", saveslot_sync_is_unlocked(sync, "boss"),
           saveslot_sync_is_unlocked(sync, "ending"), saveslot_sync_entry(sync, "bestiary", "rat"),
           saveslot_sync_entry(sync, "bestiary", "troll"));
    const char *const settings[] = {"language", "music", "screen"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        printf("%s=%s\n", settings[i], saveslot_sync_setting(sync, settings[i], "unset"));
}

static void print_pairing_code(void)
{
    saveslot_client *client;
    saveslot_pairing *pairing;
    check(saveslot_sync_client(sync, &client));
    check(saveslot_new_pairing_code(client, &pairing));
    puts(pairing->code);
    saveslot_free(pairing);
    saveslot_close(client);
}

static void print_player(void)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    puts(state.player_id);
}

static void update_stat(saveslot_operation operation, char *name, const char *value)
{
    char *scope = strchr(name, ':');
    if (scope)
        *scope++ = '\0';
    check(saveslot_sync_update_stat(sync, name, scope, operation, strtod(value, NULL)));
}

static void obey(const char *verb, char *first, const char *second)
{
#define IS(word) (strcmp(verb, word) == 0)
    if (IS("play") || IS("run"))
        play(first, second, IS("run"));
    else if (IS("delete"))
        delete_slot(first);
    else if (IS("choose"))
        choose(first, second);
    else if (IS("start"))
        check(saveslot_sync_start(sync, first, second, false));
    else if (IS("add") || IS("set") || IS("max"))
        update_stat(IS("add")   ? SAVESLOT_ADD
                    : IS("set") ? SAVESLOT_SET
                                : SAVESLOT_MAX,
                    first, second);
    else if (IS("unlock"))
        check(saveslot_sync_unlock(sync, first));
    else if (IS("note"))
        check(saveslot_sync_note(sync, first, second, SAVESLOT_ENTRY_SEEN));
    else if (IS("setting") || IS("device-setting"))
        check(saveslot_sync_set_setting(sync, first, second, IS("device-setting")));
    else if (IS("sync"))
        check(saveslot_sync_refresh(sync, PATIENCE_MS)),
            check(saveslot_sync_flush(sync, PATIENCE_MS));
    else if (IS("try"))
        saveslot_sync_flush(sync, PATIENCE_MS);
    else if (IS("register"))
        check(saveslot_sync_register(sync, first, second, NULL));
    else if (IS("sign-in"))
        check(saveslot_sync_sign_in(sync,
                                    &(saveslot_credentials){.username = first, .password = second},
                                    SAVESLOT_GUEST_KEEP));
    else if (IS("join"))
        check(saveslot_sync_sign_in(sync, &(saveslot_credentials){.pairing_code = first},
                                    SAVESLOT_GUEST_KEEP));
    else if (IS("sign-out"))
        check(saveslot_sync_sign_out(sync));
    else if (IS("pair"))
        print_pairing_code();
    else if (IS("player"))
        print_player();
    else if (IS("show"))
        show();
    else
        fprintf(stderr, "no such command: %s\n", verb), exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    saveslot_sync_options options = {.folder = argv[1],
                                     .server = *argv[2] ? argv[2] : NULL,
                                     .game = "dungeon",
                                     .device = argv[3],
                                     .build = "1.0",
                                     .format = 2,
                                     .seal_key = argv[4],
                                     .seal_key_size = argv[4] ? strlen(argv[4]) : 0,
                                     .refresh_interval_ms = -1};
    check(saveslot_sync_open(&options, &sync));
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        char verb[32] = "", first[64] = "", second[128] = "";
        if (sscanf(line, "%31s %63s %127[^\n]", verb, first, second) > 0)
            obey(verb, first, second);
    }
    saveslot_sync_close(sync);
    return EXIT_SUCCESS;
}
