/* The public calls for stats, achievements, journals and settings. The game's thread. */
#include "client-c/src/engine/store/view.h"
#include "client-c/src/engine/threads/queue.h"
#include "client-c/src/engine/threads/rounds.h"
#include "common/names.h"

#include <string.h>

enum {
    MAX_SETTING_BYTES = 16 << 10
};

/* A name as the server reads it, without outer spaces; one byte too long if it is any longer. */
struct name {
    char text[SAVESLOT_NAME_MAX_BYTES + 2];
};

static struct name trimmed(const char *text)
{
    struct name name;
    size_t size;
    text = saveslot_line_trim(text ? text : "", &size);
    size = size < sizeof name.text ? size : sizeof name.text - 1;
    memcpy(name.text, text, size);
    name.text[size] = '\0';
    return name;
}

static void check_name(struct task *task, const char *what, const struct name *name)
{
    const char *fault = saveslot_progress_name_fault(name->text, strlen(name->text));
    if (fault)
        saveslot_task_fail(task, SAVESLOT_INVALID, "The %s %s.", what, fault);
}

_Static_assert(UPDATE_ADD == (int)SAVESLOT_ADD && UPDATE_SET == (int)SAVESLOT_SET &&
                   UPDATE_MAX == (int)SAVESLOT_MAX && UPDATE_MIN == (int)SAVESLOT_MIN,
               "an operation is its update's kind");

static struct update made_now(const saveslot_sync *sync, enum update_kind kind, const char *name,
                              const char *part, double value)
{
    return (struct update){kind, name, part, value, .times = 1, .made = saveslot_moment_now(sync)};
}

saveslot_status saveslot_sync_update_stat(saveslot_sync *sync, const char *name, const char *scope,
                                          saveslot_operation operation, double value)
{
    struct task task = saveslot_task_begin_call(sync);
    struct name stat = trimmed(name), part = trimmed(scope);
    check_name(&task, "stat's name", &stat);
    if (*part.text)
        check_name(&task, "scope", &part);
    if ((unsigned)operation > SAVESLOT_MIN)
        saveslot_task_fail(&task, SAVESLOT_INVALID, "That is not a saveslot_operation.");
    if (!(value >= -MAX_EXACT_INTEGER && value <= MAX_EXACT_INTEGER))
        saveslot_task_fail(&task, SAVESLOT_INVALID, "A stat's value must be within 2^53 of zero.");
    if (!failed(&task)) {
        saveslot_queue_update(&task, made_now(sync, (enum update_kind)operation, stat.text,
                                              part.text, saveslot_update_round(value)));
    }
    return saveslot_task_answer(&task);
}

double saveslot_sync_stat(saveslot_sync *sync, const char *name, const char *scope)
{
    saveslot_monitor_enter(sync->shared);
    double value = saveslot_view_stat(sync->view, trimmed(name).text, trimmed(scope).text);
    saveslot_monitor_leave(sync->shared);
    return value;
}

/* Stores an update or a device's setting, and only then shows it in the view. */
static void store_now(struct task *task, struct update update, bool this_device)
{
    saveslot_queue_drain(task);
    saveslot_store_begin(task);
    if (!this_device)
        saveslot_updates_store(task, &(struct queued_update){.update = update});
    else if (saveslot_same_text(update.part, "null"))
        QUERY(task, "DELETE FROM device_settings WHERE name = ?", SQL_TEXT(update.name));
    else
        QUERY(task, "REPLACE INTO device_settings VALUES (?, ?)", SQL_TEXT(update.name),
              SQL_TEXT(update.part));
    if (update.kind == UPDATE_UNLOCK)
        saveslot_view_announce_unlock(task, update.name);
    saveslot_store_commit(task);
    saveslot_view_rebuild(task);
    saveslot_store_leave(task);
    if (!failed(task) && !this_device)
        saveslot_rounds_notify(task->sync);
}

saveslot_status saveslot_sync_unlock(saveslot_sync *sync, const char *achievement)
{
    struct task task = saveslot_task_begin_call(sync);
    struct name id = trimmed(achievement);
    check_name(&task, "achievement's id", &id);
    if (!saveslot_sync_is_unlocked(sync, achievement))
        store_now(&task, made_now(sync, UPDATE_UNLOCK, id.text, "", 0), false);
    return saveslot_task_answer(&task);
}

bool saveslot_sync_is_unlocked(saveslot_sync *sync, const char *achievement)
{
    saveslot_monitor_enter(sync->shared);
    bool is_unlocked = saveslot_view_get(sync->view, "unlocked", trimmed(achievement).text, NULL);
    saveslot_monitor_leave(sync->shared);
    return is_unlocked;
}

saveslot_status saveslot_sync_note(saveslot_sync *sync, const char *journal, const char *entry,
                                   saveslot_entry_state state)
{
    struct task task = saveslot_task_begin_call(sync);
    struct name name = trimmed(journal), part = trimmed(entry);
    check_name(&task, "journal's name", &name);
    check_name(&task, "entry", &part);
    if ((unsigned)state > SAVESLOT_ENTRY_SEEN)
        saveslot_task_fail(&task, SAVESLOT_INVALID, "That is not a saveslot_entry_state.");
    if (state > saveslot_sync_entry(sync, journal, entry))
        saveslot_queue_update(&task, made_now(sync, UPDATE_NOTE, name.text, part.text, state));
    return saveslot_task_answer(&task);
}

saveslot_entry_state saveslot_sync_entry(saveslot_sync *sync, const char *journal,
                                         const char *entry)
{
    saveslot_monitor_enter(sync->shared);
    double state = json_number_value(
        saveslot_view_get(sync->view, "journals", trimmed(journal).text, trimmed(entry).text));
    saveslot_monitor_leave(sync->shared);
    return (saveslot_entry_state)state;
}

/* In the compact form in which it comes back from the server. */
static const char *normal_setting(struct task *task, const char *text)
{
    json_t *json = saveslot_task_parse(task, text, MAX_SETTING_BYTES);
    if (!json || json_is_object(json)) {
        saveslot_task_fail(task, SAVESLOT_INVALID,
                           "A setting is JSON of up to 16 KiB, and not an object. Text needs its "
                           "quotation marks.");
    }
    return saveslot_task_dump(task, json);
}

saveslot_status saveslot_sync_set_setting(saveslot_sync *sync, const char *name, const char *json,
                                          bool this_device)
{
    struct task task = saveslot_task_begin_call(sync);
    saveslot_task_check_name(&task, "setting", name);
    json = normal_setting(&task, json ? json : "null");
    store_now(&task, made_now(sync, UPDATE_SETTING, name, json, 0), this_device);
    return saveslot_task_answer(&task);
}

const char *saveslot_sync_setting(saveslot_sync *sync, const char *name, const char *fallback)
{
    saveslot_monitor_enter(sync->shared);
    json_t *json = saveslot_view_get(sync->view, "device", name, NULL);
    json = json_incref(json ? json : saveslot_view_get(sync->view, "settings", name, NULL));
    json_decref(sync->lent_setting);
    saveslot_monitor_leave(sync->shared);
    sync->lent_setting = json;
    return json_is_string(json) ? json_string_value(json) : fallback;
}
