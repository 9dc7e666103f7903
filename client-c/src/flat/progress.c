/* The flat calls for stats, achievements, journals and settings. */
#include "client-c/src/flat/request.h"

static const char *const entry_states[] = {[SAVESLOT_ENTRY_ABSENT] = "absent",
                                           [SAVESLOT_ENTRY_NEW] = "new",
                                           [SAVESLOT_ENTRY_SEEN] = "seen",
                                           NULL};

static const char *name_of(const struct flat_request *request)
{
    return saveslot_flat_text(request, "name");
}

static void update_stat(struct flat_request *request)
{
    static const char *const operations[] = {[SAVESLOT_ADD] = "add",
                                             [SAVESLOT_SET] = "set",
                                             [SAVESLOT_MAX] = "max",
                                             [SAVESLOT_MIN] = "min",
                                             NULL};
    int operation = saveslot_flat_choice(request, "operation", operations);
    if (!saveslot_json_number(request->arguments, "value").text[0])
        saveslot_task_fail(&request->task, SAVESLOT_INVALID, "An update needs a \"value\".");
    (void)FLAT_CALL(request, saveslot_sync_update_stat, name_of(request),
                    saveslot_flat_text(request, "scope"), (saveslot_operation)operation,
                    saveslot_flat_number(request, "value"));
}

static void get_stat(struct flat_request *request)
{
    double value =
        saveslot_sync_stat(request->sync, name_of(request), saveslot_flat_text(request, "scope"));
    saveslot_flat_put(request, "value", saveslot_flat_from_double(value));
}

static void unlock(struct flat_request *request)
{
    (void)FLAT_CALL(request, saveslot_sync_unlock, name_of(request));
}

static void is_unlocked(struct flat_request *request)
{
    saveslot_flat_put(request, "value",
                      json_boolean(saveslot_sync_is_unlocked(request->sync, name_of(request))));
}

static void note(struct flat_request *request)
{
    int state = SAVESLOT_ENTRY_NEW +
                saveslot_flat_choice(request, "state", entry_states + SAVESLOT_ENTRY_NEW);
    (void)FLAT_CALL(request, saveslot_sync_note, saveslot_flat_text(request, "journal"),
                    saveslot_flat_text(request, "entry"), (saveslot_entry_state)state);
}

static void get_entry(struct flat_request *request)
{
    saveslot_entry_state state =
        saveslot_sync_entry(request->sync, saveslot_flat_text(request, "journal"),
                            saveslot_flat_text(request, "entry"));
    saveslot_flat_put(request, "value", json_string(entry_states[state]));
}

static void set_setting(struct flat_request *request)
{
    const char *json = saveslot_flat_json(request, "value");
    (void)FLAT_CALL(request, saveslot_sync_set_setting, name_of(request), json,
                    saveslot_flat_flag(request, "this_device"));
}

static void get_setting(struct flat_request *request)
{
    const char *json = saveslot_sync_setting(request->sync, name_of(request), NULL);
    saveslot_flat_put(request, "value", saveslot_flat_from_json(json));
}

const struct flat_command saveslot_flat_progress_commands[] = {
    {"update_stat", "name:text scope:text operation:text value:number", update_stat},
    {"stat", "name:text scope:text", get_stat},
    {"unlock", "name:text", unlock},
    {"is_unlocked", "name:text", is_unlocked},
    {"note", "journal:text entry:text state:text", note},
    {"entry", "journal:text entry:text", get_entry},
    {"set_setting", "name:text value:any this_device:flag", set_setting},
    {"setting", "name:text", get_setting},
    {0},
};
