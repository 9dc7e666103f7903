#include "tests/simulation/devices.h"

#include "tests/simulation/model.h"
#include "tests/simulation/network.h"

#include <dirent.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_STEPS_FOR_A_CALL = 60
};

/* The device whose call is running, and the one whose request that overtook. */
static struct device *calling, *waiting;

/* A store's tables with no rows, since creating them took a seventh of each run's time. */
static struct bytes empty_store;

static const char *new_folder(void)
{
    static int count;
    const char *folder = textf("%s/%d", this_run.folder, count++);
    mkdir(folder, 0700);
    return folder;
}

static const char *copy_of(const char *folder)
{
    const char *copy = new_folder();
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (*entry->d_name != '.')
            file_write(textf("%s/%s", copy, entry->d_name),
                       file_read(textf("%s/%s", folder, entry->d_name)));
    if (listing)
        closedir(listing);
    return copy;
}

static int before_commit(void *unused)
{
    (void)unused;
    if (calling && fault_strikes(calling, FAULT_KILL_AT_COMMIT)) {
        trace("    %s, after %d requests", fault_names[FAULT_KILL_AT_COMMIT], calling->requests);
        device_kill(calling);
    }
    return 0;
}

static int watch_commits(sqlite3 *connection, const char **error, const sqlite3_api_routines *api)
{
    (void)error, (void)api;
    sqlite3_commit_hook(connection, before_commit, NULL);
    return SQLITE_OK;
}

void devices_prepare(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* for speed */
    sqlite3_auto_extension((void (*)(void))watch_commits);
    saveslot_sync_options options = {.folder = temp_folder(), .no_threads = true};
    saveslot_sync *sync;
    require(saveslot_sync_open(&options, &sync) == SAVESLOT_OK, "a store does not open");
    saveslot_sync_close(sync);

    const char *path = textf("%s/saves.db", options.folder);
    sqlite3 *database;
    sqlite3_open(path, &database);
    require(sqlite3_exec(database, "DELETE FROM store; DELETE FROM accounts", NULL, NULL, NULL) ==
                SQLITE_OK,
            "%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    empty_store = file_read(path);
}

static bool upgrade(void *user, int32_t from, saveslot_sync_loaded *save)
{
    (void)user, (void)from;
    return saveslot_sync_set_file(save, "inventory", "", 0) == SAVESLOT_OK;
}

static saveslot_sync *open_store(struct device *device, const char *folder, const char *server)
{
    static const saveslot_sync_upgrade upgrades[] = {NULL, upgrade};
    static const char key[] = "sixteen bytes or more";
    saveslot_sync_options options = {.folder = folder,
                                     .server = server,
                                     .device = device->name,
                                     .format = device->format,
                                     .upgrades = upgrades,
                                     .upgrade_count = (size_t)device->format,
                                     .seal_key = has_option(OPTION_SEALED) ? key : NULL,
                                     .seal_key_size = has_option(OPTION_SEALED) ? sizeof key : 0,
                                     .on_conflict = policy(),
                                     .host = host_of(device),
                                     .no_threads = true};
    saveslot_sync *sync;
    if (saveslot_sync_open(&options, &sync) != SAVESLOT_OK)
        violation("a store opens", "%s: %s", device->name, saveslot_sync_problem(sync)->detail);
    return sync;
}

static void forget_slots(struct device *device, bool is_untouched)
{
    for (int slot = 0; slot < SLOTS; slot++)
        device->slots[slot] = (struct memory){.played = UNKNOWN_SAVE, .is_untouched = is_untouched};
}

void device_notice_account(struct device *device)
{
    const char *id = textf("%s", state_of(device).player_id);
    if (strcmp(id, device->player_id) != 0) {
        forget_slots(device, false);
        memset(device->held, 0, sizeof device->held);
    }
    device->player_id = id;
    device->has_been_bob |= person_at(device) == BOB;
}

void device_open(struct device *device)
{
    this_run.had_format_2 |= device->format == 2;
    device->sync = open_store(device, device->folder, this_run.world->server->url);
    device_notice_account(device);
    forget_slots(device, true);
}

void device_install(struct device *device, const struct device *original)
{
    *device = original ? *original
                       : (struct device){.format = has_option(OPTION_NEW_BUILDS) ? 2 : 1,
                                         .player_id = ""};
    device->name[0] = (char)('A' + (device - this_run.devices));
    device->folder = original ? copy_of(original->folder) : new_folder();
    if (!original)
        file_write(textf("%s/saves.db", device->folder), empty_store);
    device->booted_ms =
        this_run.world->now_ms - 1000 * (int64_t)random_below(&this_run.random, 100000);
    device->is_busy = false;
    device->fault = FAULT_NONE;
    /* What the original had only queued may not be in the copy. */
    memset(device->held, 0, sizeof device->held);
    device_open(device);
}

void device_close(struct device *device)
{
    saveslot_sync_close(device->sync);
    model_all_on_disk(device);
}

void device_kill(struct device *device)
{
    device->remains = copy_of(device->folder);
    device->is_cut_off = true;
    device->fault = FAULT_NONE;
    model_queue_dropped(device);
}

saveslot_sync *device_inspect(struct device *device)
{
    return open_store(device, copy_of(device->folder), NULL);
}

void device_begin_step(struct device *device, enum fault fault, int countdown)
{
    device->is_busy = true;
    device->fault = fault;
    device->fault_countdown = countdown;
    device->requests = 0;
    waiting = calling;
    calling = device;
}

/* Returns whether a call has ended. */
static bool read_events(struct device *device)
{
    bool has_ended = false;
    for (saveslot_sync_event event; saveslot_sync_poll(device->sync, &event);) {
        if (event.type == SAVESLOT_EVENT_DAMAGED || event.type == SAVESLOT_EVENT_DISK_ERROR)
            violation("a sound store stays sound", "%s: %s %s", device->name, event.name,
                      event.detail);
        if (event.type == SAVESLOT_EVENT_REFUSED)
            trace("    %s is told that \"%s\" was refused: %s", device->name, event.name,
                  event.code);
        has_ended |= event.type == SAVESLOT_EVENT_FINISHED;
    }
    return has_ended;
}

saveslot_status device_call(struct device *device, const saveslot_sync_call *call)
{
    checked(device, saveslot_sync_begin(device->sync, call, &device->open_call));
    for (int steps = 0; !read_events(device); steps++) {
        if (steps == MOST_STEPS_FOR_A_CALL)
            violation("a call ends", "%s still waits", device->name);
        saveslot_sync_step(device->sync, SAVESLOT_ALL_WORK);
        this_run.world->now_ms += 1000;
    }
    int32_t id = device->open_call;
    device->open_call = 0;
    if (call->type == SAVESLOT_CALL_SIGN_IN && !device->remains && device->fault == FAULT_NONE)
        run_next_step();
    return saveslot_sync_finish(device->sync, id, NULL);
}

void device_end_step(struct device *device)
{
    device->fault = FAULT_NONE;
    if (device->remains) {
        saveslot_sync_close(device->sync);
        device->folder = device->remains;
        device->remains = NULL;
        device_open(device);
    }
    read_events(device);
    device_notice_account(device);
    device->is_busy = device->is_cut_off = false;
    calling = waiting;
    waiting = NULL;
}

saveslot_sync_state state_of(const struct device *device)
{
    saveslot_sync_state state;
    saveslot_sync_get_state(device->sync, &state);
    return state;
}

enum person person_at(const struct device *device)
{
    return strcmp(state_of(device).player_id, this_run.player_ids[BOB]) == 0 ? BOB : ANN;
}

saveslot_status checked(const struct device *device, saveslot_status status)
{
    if (status == SAVESLOT_INVALID || status == SAVESLOT_FILE_ERROR ||
        status == SAVESLOT_NO_MEMORY || status == SAVESLOT_DAMAGED || status == SAVESLOT_IN_USE)
        violation("a proper call works", "%s got %s: %s", device->name,
                  saveslot_status_name(status), saveslot_sync_problem(device->sync)->detail);
    return status;
}

const char *result_text(const struct device *device, saveslot_status status)
{
    return status == SAVESLOT_OK ? "" : textf(": %s", saveslot_sync_problem(device->sync)->code);
}
