/* What belongs to the player rather than to a save: stats, achievements and devices. */
#include "frame.h"
#include "scenes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void draw_stats(saveslot_sync *sync, const char *level)
{
    draw("  %-8s%7.0f%7.0f%8.0f", level ? level : "In all",
         saveslot_sync_stat(sync, "kills", level), saveslot_sync_stat(sync, "coins", level),
         saveslot_sync_stat(sync, "deaths", level));
    if (level && saveslot_sync_stat(sync, "fewest_steps", level) > 0)
        draw("%14.0f", saveslot_sync_stat(sync, "fewest_steps", level));
    draw("\n");
}

void show_stats(saveslot_sync *sync)
{
    for (int key = KEY_NONE; key != KEY_ENTER && !is_back(key); key = frame_end(sync, "q back")) {
        frame_begin("Stats");
        draw(DIM "%17s%7s%8s%14s" PLAIN "\n", "Kills", "Coins", "Deaths", "Fewest steps");
        for (int level = 0; level < LEVEL_COUNT; level++)
            if (level != GROTTO || saveslot_sync_is_unlocked(sync, "secret_exit"))
                draw_stats(sync, levels[level].name);
        draw_stats(sync, NULL);
        draw("\n");
        for (const struct achievement *each = achievements; each->id; each++)
            draw("  %s %s" PLAIN "\n",
                 saveslot_sync_is_unlocked(sync, each->id) ? YELLOW "★" : DIM "☆", each->name);
        saveslot_sync_state state;
        saveslot_sync_get_state(sync, &state);
        draw("\n  " DIM "Player id, for support: ");
        draw_text(*state.player_id ? state.player_id : "none yet", 40);
        draw(PLAIN "\n");
    }
}

static void fetch_code(saveslot_sync *sync, char *code, size_t size)
{
    saveslot_client *client = NULL;
    saveslot_pairing *pairing = NULL;
    if (saveslot_sync_client(sync, &client) == SAVESLOT_OK)
        saveslot_new_pairing_code(client, &pairing);
    snprintf(code, size, "%s", pairing ? pairing->code : "(no code while offline)");
    saveslot_free(pairing);
    saveslot_close(client);
}

void link_devices(saveslot_sync *sync)
{
    char code[32], typed[16] = "";
    fetch_code(sync, code, sizeof code);
    for (int key = KEY_NONE; key != KEY_ENTER;) {
        frame_begin("Link a device");
        draw("  On the other device, enter this code:  " BOLD);
        draw_text(code, sizeof code);
        draw(PLAIN "\n\n  Or enter that device's code here:      " BOLD "%s" PLAIN "_\n", typed);
        key = frame_end(sync, "Enter link   Esc back");
        size_t size = strlen(typed);
        if (key == KEY_ESCAPE || (key == KEY_ENTER && size == 0))
            return;
        if (key == KEY_ERASE && size > 0)
            typed[size - 1] = '\0';
        else if (key < KEY_ERASE && isgraph(key) && size < sizeof typed - 1)
            typed[size] = (char)toupper(key);
    }
    /* This device's saves join the other's. Where both used a slot, the player gets to choose. */
    saveslot_credentials credentials = {.pairing_code = typed};
    if (succeeded(sync, saveslot_sync_sign_in(sync, &credentials, SAVESLOT_GUEST_MERGE),
                  "Cannot link"))
        saveslot_sync_refresh(sync, 3000);
}
