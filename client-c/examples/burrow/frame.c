#include "frame.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    POPUP_SECONDS = 4,
    COLUMNS = 76
};

const struct achievement achievements[] = {
    {"ratcatcher", "Ratcatcher"}, {"secret_exit", "Off the map"}, {"crown", "Crowned"}, {0}};

static char popup[256];
static time_t popup_until;
static bool slots_changed;

static void pop_up(const char *heading, const char *text)
{
    size_t used = time(NULL) < popup_until && !strstr(popup, text) ? strlen(popup) : 0;
    used = used < COLUMNS / 2 ? used : 0;
    snprintf(popup + used, sizeof popup - used, "%s%s %.128s", used ? "   " : "", heading, text);
    popup_until = time(NULL) + POPUP_SECONDS;
}

static void take_events(saveslot_sync *sync)
{
    slots_changed = false;
    for (saveslot_sync_event event; saveslot_sync_poll(sync, &event);) {
        slots_changed = true;
        for (const struct achievement *each = achievements; each->id; each++)
            if (event.type == SAVESLOT_EVENT_UNLOCKED && strcmp(event.name, each->id) == 0)
                pop_up("★ Achievement:", each->name);
        if (event.type == SAVESLOT_EVENT_CONFLICT)
            pop_up("Another device has saved too. Both are kept:", event.name);
        if (event.type == SAVESLOT_EVENT_REFUSED || event.type == SAVESLOT_EVENT_DISK_ERROR)
            pop_up("!", event.detail);
    }
}

bool frame_slots_changed(void)
{
    return slots_changed;
}

static void draw_state(saveslot_sync *sync)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(sync, &state);
    if (state.online && !state.pending_saves && !state.pending_updates) {
        draw("  " GREEN "●" PLAIN DIM " All saved on the server" PLAIN);
    } else if (!*state.detail) {
        draw("  " YELLOW "●" PLAIN DIM " Saved here, syncing" PLAIN);
    } else {
        draw("  " RED "●" PLAIN DIM " Saved here only. ");
        draw_text(state.detail, COLUMNS - 19);
        draw(PLAIN);
    }
}

void frame_begin(const char *title)
{
    draw("\n  " BOLD YELLOW "B U R R O W" PLAIN "   " BOLD "%s" PLAIN "\n\n", title);
}

int frame_end(saveslot_sync *sync, const char *hints)
{
    take_events(sync);
    draw("\n  ");
    if (time(NULL) < popup_until) {
        draw(REVERSE YELLOW " ");
        draw_text(popup, COLUMNS - 2);
        draw(" " PLAIN);
    }
    draw("\n\n  " CYAN "%s" PLAIN "\n", hints);
    draw_state(sync);
    return screen_turn();
}

static int prompt(saveslot_sync *sync, const char *title, const char *detail, const char *hints)
{
    frame_begin(title);
    draw("  ");
    draw_text(detail, 4 * COLUMNS);
    draw("\n");
    return frame_end(sync, hints);
}

bool confirm(saveslot_sync *sync, const char *question, const char *detail)
{
    for (;;) {
        int key = prompt(sync, question, detail, "y yes   n no");
        if (key == 'y' || key == 'n' || is_back(key))
            return key == 'y';
    }
}

void tell(saveslot_sync *sync, const char *title, const char *detail)
{
    for (int key = KEY_NONE; key != KEY_ENTER && !is_back(key);)
        key = prompt(sync, title, detail, "Enter go on");
}

bool succeeded(saveslot_sync *sync, saveslot_status status, const char *title)
{
    if (status == SAVESLOT_OK)
        return true;
    char detail[512];
    snprintf(detail, sizeof detail, "%s", saveslot_sync_problem(sync)->detail);
    tell(sync, title, detail);
    return false;
}

int move_cursor(int cursor, int count, int key)
{
    return (cursor + count + (key == KEY_DOWN) - (key == KEY_UP)) % count;
}

bool is_back(int key)
{
    return key == KEY_ESCAPE || key == 'q';
}
