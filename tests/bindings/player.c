/* The story's player, on saveslot_sync.h: a command a line in, a reply a line out. See story.js. */
#include "saveslot_sync.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 60000
};

static saveslot_sync *game;
static json_t *command, *reply;

static const char *text(const char *key)
{
    return json_string_value(json_object_get(command, key));
}

static double number(const char *key)
{
    return json_number_value(json_object_get(command, key));
}

static bool upgrade(void *user, int32_t from, saveslot_sync_loaded *save)
{
    (void)user, (void)from;
    char upgraded[256];
    snprintf(upgraded, sizeof upgraded, "%s (upgraded)", (const char *)save->data);
    return saveslot_sync_set_file(save, NULL, upgraded, strlen(upgraded)) == SAVESLOT_OK;
}

static saveslot_status open_store(void)
{
    saveslot_sync_options options = {.folder = text("folder"),
                                     .server = text("server"),
                                     .game = text("game"),
                                     .device = text("device"),
                                     .platform_user = text("platform_user"),
                                     .format = (int32_t)number("format"),
                                     .upgrades = (saveslot_sync_upgrade[]){upgrade},
                                     .upgrade_count = 1};
    return saveslot_sync_open(&options, &game);
}

static saveslot_status refresh(void)
{
    return saveslot_sync_refresh(game, PATIENCE_MS);
}

static saveslot_status flush(void)
{
    return saveslot_sync_flush(game, PATIENCE_MS);
}

static saveslot_status save(void)
{
    return saveslot_sync_save(game, text("slot"), text("text"), strlen(text("text")));
}

static saveslot_status load(void)
{
    saveslot_sync_loaded *loaded;
    saveslot_status status = saveslot_sync_load(game, text("slot"), &loaded);
    if (loaded)
        json_object_set_new(reply, "text", json_string(loaded->data));
    saveslot_free(loaded);
    return status;
}

static saveslot_status sides(void)
{
    saveslot_sync_infos *infos;
    saveslot_status status = saveslot_sync_sides(game, text("slot"), &infos);
    json_t *texts = json_array();
    json_object_set_new(reply, "texts", texts);
    for (size_t i = 0; !status && i < infos->count; i++) {
        saveslot_sync_loaded *side;
        status = saveslot_sync_peek(game, infos->items[i].id, &side);
        json_array_append_new(texts, json_string(side ? side->data : NULL));
        saveslot_free(side);
    }
    saveslot_free(infos);
    return status;
}

static saveslot_status choose(void)
{
    saveslot_sync_infos *infos;
    saveslot_status status = saveslot_sync_sides(game, text("slot"), &infos);
    size_t side = (size_t)number("side");
    if (!status)
        status = saveslot_sync_choose(game, side < infos->count ? infos->items[side].id : 0);
    saveslot_free(infos);
    return status;
}

static saveslot_status add_stat(void)
{
    return saveslot_sync_update_stat(game, text("name"), NULL, SAVESLOT_ADD, number("value"));
}

static saveslot_status get_stat(void)
{
    json_object_set_new(reply, "value", json_real(saveslot_sync_stat(game, text("name"), NULL)));
    return SAVESLOT_OK;
}

static saveslot_status unlock(void)
{
    return saveslot_sync_unlock(game, text("name"));
}

static saveslot_status is_unlocked(void)
{
    json_object_set_new(reply, "value",
                        json_boolean(saveslot_sync_is_unlocked(game, text("name"))));
    return SAVESLOT_OK;
}

static bool await_event(saveslot_event_type type, const char *name)
{
    saveslot_sync_event event;
    for (int waited_ms = 0; waited_ms < PATIENCE_MS;) {
        if (!saveslot_sync_poll(game, &event))
            waited_ms += usleep(1000) == 0;
        else if (event.type == type && strcmp(event.name, name) == 0)
            return true;
    }
    return false;
}

static saveslot_status await(void)
{
    bool is_conflict = strcmp(text("event"), "conflict") == 0;
    return await_event(is_conflict ? SAVESLOT_EVENT_CONFLICT : SAVESLOT_EVENT_UNLOCKED,
                       text("name"))
               ? SAVESLOT_OK
               : SAVESLOT_TIMED_OUT;
}

static saveslot_status run(saveslot_sync_call call, void **result)
{
    int32_t id;
    if (saveslot_sync_begin(game, &call, &id) == SAVESLOT_OK)
        await_event(SAVESLOT_EVENT_FINISHED, "");
    return saveslot_sync_finish(game, id, result);
}

static saveslot_status pairing_code(void)
{
    void *result;
    saveslot_status status = run((saveslot_sync_call){.type = SAVESLOT_CALL_PAIRING_CODE}, &result);
    const saveslot_pairing *pairing = result;
    if (pairing)
        json_object_set_new(reply, "pairing_code", json_string(pairing->code));
    saveslot_free(result);
    return status;
}

static saveslot_status sign_in(void)
{
    return run((saveslot_sync_call){.type = SAVESLOT_CALL_SIGN_IN,
                                    .credentials = {.pairing_code = text("pairing_code"),
                                                    .provider = text("provider"),
                                                    .ticket = text("ticket")},
                                    .guest_data = SAVESLOT_GUEST_MERGE},
               NULL);
}

static saveslot_status set_display_name(void)
{
    return run((saveslot_sync_call){.type = SAVESLOT_CALL_SET_DISPLAY_NAME, .name = text("name")},
               NULL);
}

static saveslot_status leaderboard(void)
{
    void *result;
    saveslot_status status =
        run((saveslot_sync_call){.type = SAVESLOT_CALL_LEADERBOARD, .name = text("name")}, &result);
    const saveslot_leaderboard *board = result;
    json_t *rows = json_array();
    json_object_set_new(reply, "rows", rows);
    for (size_t i = 0; board && i < board->count; i++) {
        const saveslot_ranking *row = &board->items[i];
        json_array_append_new(rows, json_pack("{sI ss sf}", "rank", (json_int_t)row->rank, //
                                              "name", row->display_name, "value",
                                              saveslot_number_to_double(row->value)));
    }
    saveslot_free(result);
    return status;
}

static const struct {
    const char *name;
    saveslot_status (*run)(void);
} verbs[] = {
    {"open", open_store},
    {"refresh", refresh},
    {"flush", flush},
    {"save", save},
    {"load", load},
    {"sides", sides},
    {"choose", choose},
    {"add_stat", add_stat},
    {"stat", get_stat},
    {"unlock", unlock},
    {"is_unlocked", is_unlocked},
    {"await", await},
    {"pairing_code", pairing_code},
    {"sign_in", sign_in},
    {"set_display_name", set_display_name},
    {"leaderboard", leaderboard},
};

int main(void)
{
    char line[4096];
    while (fgets(line, sizeof line, stdin) && (command = json_loads(line, 0, NULL)) &&
           strcmp(text("verb"), "close") != 0) {
        saveslot_status status = SAVESLOT_INVALID;
        reply = json_object();
        for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
            if (strcmp(verbs[i].name, text("verb")) == 0)
                status = verbs[i].run();
        json_object_set_new(reply, "status", json_string(saveslot_status_name(status)));
        json_object_set_new(reply, "detail", json_string(saveslot_sync_problem(game)->detail));
        json_dumpf(reply, stdout, JSON_COMPACT);
        puts("");
        fflush(stdout);
        json_decref(reply);
        json_decref(command);
    }
    json_decref(command);
    saveslot_sync_close(game);
    return 0;
}
