/* The save manager, "overwrite your save?", and the chooser for a conflict. */
#include "frame.h"
#include "scenes.h"

#include <string.h>

enum {
    SLOT_COUNT = 3
};

static const char *const slot_names[SLOT_COUNT] = {"Slot 1", "Slot 2", "Slot 3"};

static void draw_save(const saveslot_sync_info *save)
{
    long long seconds = (long long)save->playtime;
    draw_text(save->deleted ? "Deleted" : save->label, 40);
    draw("\n             " DIM "%lld:%02lld played on ", seconds / 60, seconds % 60);
    draw_text(save->device ? save->device : "another device", 24);
    draw("%s" PLAIN, save->rev ? "" : ", not on the server yet");
    draw("%s", save->permadeath ? RED "  permadeath" PLAIN : "");
}

/* False if the player puts it off. */
static bool choose_side(saveslot_sync *sync, const char *slot)
{
    saveslot_sync_infos *sides;
    if (!succeeded(sync, saveslot_sync_sides(sync, slot, &sides), "Cannot compare the saves"))
        return false;
    int count = (int)sides->count, cursor = 0, key = KEY_NONE;
    count -= count > 0 && sides->items[count - 1].ancestor;
    while (count > 0 && key != KEY_ENTER && !is_back(key)) {
        frame_begin("Two devices saved. Which do you keep?");
        for (int i = 0; i < count; i++) {
            draw("  %s %-6s " PLAIN "   ", i == cursor ? REVERSE : "",
                 sides->items[i].mine ? "Yours" : "Other");
            draw_save(&sides->items[i]);
            draw("\n\n");
        }
        key = frame_end(sync, "arrows choose   Enter keep this one   q decide later");
        cursor = move_cursor(cursor, count, key);
    }
    bool settled =
        count == 0 ||
        (key == KEY_ENTER && succeeded(sync, saveslot_sync_choose(sync, sides->items[cursor].id),
                                       "Cannot keep that one"));
    bool kept_a_save = settled && (count == 0 || !sides->items[cursor].deleted);
    saveslot_free(sides);
    return kept_a_save;
}

static const saveslot_sync_info *find(const saveslot_sync_infos *saves, const char *slot)
{
    for (size_t i = 0; saves && i < saves->count; i++)
        if (strcmp(saves->items[i].slot, slot) == 0)
            return &saves->items[i];
    return NULL;
}

static void draw_slots(saveslot_sync *sync, const saveslot_sync_infos *saves, int cursor)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    for (int i = 0; i < SLOT_COUNT; i++) {
        const saveslot_sync_info *save = find(saves, slot_names[i]);
        draw("  %s %s " PLAIN "   ", i == cursor ? REVERSE : "", slot_names[i]);
        if (save)
            draw_save(save);
        else
            draw(DIM "%s" PLAIN "\n", state.refreshed ? "Empty" : "Empty on this device");
        draw("%s\n\n", save && save->conflict ? YELLOW "  conflict" PLAIN : "");
    }
}

static void act(saveslot_sync *sync, const char *slot, const saveslot_sync_info *save, int key)
{
    struct run run = {.sync = sync, .slot = slot, .permadeath = key == 'p'};
    if (key == KEY_ENTER && save) {
        if ((!save->conflict || choose_side(sync, slot)) && load_run(&run))
            play(&run);
    } else if (key == KEY_ENTER || key == 'n' || key == 'p') {
        if ((!save || confirm(sync, "Overwrite your save?", save->label)) && start_run(&run))
            play(&run);
    } else if (key == 'd' && save) {
        if (confirm(sync, "Delete your save?", save->label))
            succeeded(sync, saveslot_sync_delete(sync, slot), "Cannot delete");
    } else if (key == 's') {
        show_stats(sync);
    } else if (key == 'l') {
        link_devices(sync);
    } else if (key == 'r') {
        saveslot_sync_refresh(sync, 0);
    }
}

void manage_saves(saveslot_sync *sync)
{
    int cursor = 0;
    for (int key = KEY_NONE; !is_back(key);) {
        /* Listing reads the disk, so it is done again only when something may have changed. */
        saveslot_sync_infos *saves;
        if (!succeeded(sync, saveslot_sync_list(sync, &saves), "Cannot list the saves"))
            return;
        do {
            frame_begin("Your saves");
            draw_slots(sync, saves, cursor);
            key =
                frame_end(sync, "Enter play   n new game   p new game with permadeath   d delete\n"
                                "  s stats   l link a device   r refresh   q quit");
        } while (key == KEY_NONE && !frame_slots_changed());
        cursor = move_cursor(cursor, SLOT_COUNT, key);
        act(sync, slot_names[cursor], find(saves, slot_names[cursor]), key);
        saveslot_free(saves);
    }
}
