#include "saving.h"

#include "frame.h"

#include <saveslot_fields.h>
#include <stdio.h>
#include <string.h>

static const saveslot_field thing_fields[] = {
    SAVESLOT_FIELD(struct thing, sign, SAVESLOT_INT('$')),
    SAVESLOT_FIELD(struct thing, x, SAVESLOT_INT(0)),
    SAVESLOT_FIELD(struct thing, y, SAVESLOT_INT(0)),
    SAVESLOT_FIELD(struct thing, health, SAVESLOT_INT(0)),
    SAVESLOT_END,
};

static const saveslot_field game_fields[] = {
    SAVESLOT_FIELD(struct game, health, SAVESLOT_INT(MOST_HEALTH)),
    SAVESLOT_FIELD(struct game, gold, SAVESLOT_INT(0)),
    SAVESLOT_FIELD(struct game, seconds, SAVESLOT_REAL(0)),
    SAVESLOT_ARRAY(struct game, cleared, SAVESLOT_BOOL(false)),
    SAVESLOT_FIELD(struct game, found_secret_exit, SAVESLOT_BOOL(false)),
    SAVESLOT_FIELD(struct game, level, SAVESLOT_INT(ON_THE_MAP)),
    SAVESLOT_FIELD(struct game, x, SAVESLOT_INT(0)),
    SAVESLOT_FIELD(struct game, y, SAVESLOT_INT(0)),
    SAVESLOT_FIELD(struct game, steps, SAVESLOT_INT(0)),
    SAVESLOT_LIST(struct game, things, thing_count, SAVESLOT_STRUCT(thing_fields)),
    SAVESLOT_END,
};

static bool write_run(const struct run *run, saveslot_sync_draft draft)
{
    const struct game *game = &run->game;
    char *json, label[64];
    saveslot_fields_problem problem;
    if (saveslot_fields_write(game_fields, game, NULL, &json, &problem) != SAVESLOT_OK) {
        tell(run->sync, "The game was not saved", problem.detail);
        return false;
    }
    snprintf(label, sizeof label, "%s, %d of %d cleared, %d gold",
             game->level == ON_THE_MAP ? "Map" : levels[game->level].name,
             world_count_cleared(game), LEVEL_COUNT, game->gold);
    draft.files = &(saveslot_sync_file){.data = json, .size = strlen(json)};
    draft.file_count = 1;
    draft.label = label;
    draft.playtime = game->seconds;
    draft.progress = world_count_cleared(game);
    saveslot_status status = saveslot_sync_write(run->sync, run->slot, &draft, NULL);
    saveslot_free(json);
    return succeeded(run->sync, status, "The game was not saved");
}

bool start_run(struct run *run)
{
    /* A new game is a save with nothing in it: every field gets its default. */
    saveslot_fields_read(game_fields, &run->game, NULL, "{}", 2, NULL);
    return write_run(run, (saveslot_sync_draft){.replace = true, .permadeath = run->permadeath});
}

bool save_run(const struct run *run)
{
    return write_run(run, (saveslot_sync_draft){0});
}

void autosave_run(const struct run *run)
{
    write_run(run, (saveslot_sync_draft){.queued = true});
}

bool load_run(struct run *run)
{
    saveslot_sync_loaded *save;
    if (!succeeded(run->sync, saveslot_sync_load(run->sync, run->slot, &save), "Cannot load"))
        return false;
    run->permadeath = save->info.permadeath;
    saveslot_fields_problem problem;
    bool fits = saveslot_fields_read(game_fields, &run->game, NULL, save->data, save->size,
                                     &problem) == SAVESLOT_OK;
    bool sound = fits && world_is_sound(&run->game);
    if (!sound)
        tell(run->sync, "Cannot load", fits ? "The save breaks the rules." : problem.detail);
    else if (save->recovery == SAVESLOT_FROM_PREVIOUS)
        tell(run->sync, "The save was damaged", "This is the one before it.");
    saveslot_free(save);
    return sound;
}
